package doctor_test

import (
	"errors"
	"os"
	"testing"

	"namebeta-mcp/auth"
	"namebeta-mcp/internal/cli/doctor"
	"namebeta-mcp/internal/store"
	"namebeta-mcp/internal/store/sqlite"
	"namebeta-mcp/internal/store/storetest"
	"namebeta-mcp/internal/testenv"
)

func createKey(t *testing.T, backend store.Backend) {
	t.Helper()
	_, _, err := auth.NewKeys(backend.Records()).Create(t.Context(), "ada", auth.KeyOptions{})
	storetest.RequireNoError(t, err)
}

func assertDataLost(t *testing.T, backend store.Backend) {
	t.Helper()
	if err := backend.CheckHealth(t.Context()); !errors.Is(err, store.ErrDataLost) {
		t.Errorf("CheckHealth = %v, expected %v", err, store.ErrDataLost)
	}
}

func TestRedisProblemsAreReported(t *testing.T) {
	deps, server := newHealthyDependencies(t), testenv.StartRedis(t)
	deps.Storage.Redis = server.URL()
	db := storetest.OpenRedis(t, server.URL())
	createKey(t, db)
	runCommand := func(args ...any) { storetest.RequireNoError(t, server.Client().Do(t.Context(), args...).Err()) }

	runCommand("CONFIG", "SET", "maxmemory", 1)
	assertFinding(t, runChecks(t, deps), "Store", doctor.Failed, "is full")
	runCommand("CONFIG", "SET", "maxmemory", 0)

	master := testenv.StartRedis(t)
	master.Kill()
	runCommand("REPLICAOF", "127.0.0.1", master.Addr[len("127.0.0.1:"):])
	assertFinding(t, runChecks(t, deps), "Store", doctor.Failed, "read-only")
	runCommand("REPLICAOF", "NO", "ONE")
	assertFinding(t, runChecks(t, deps), "Store", doctor.OK, "Redis responded")

	runCommand("FLUSHALL")
	assertFinding(t, runChecks(t, deps), "Store", doctor.Warning, "flushed")
	assertDataLost(t, db)
	assertFinding(t, runChecks(t, deps), "Store", doctor.Failed, "flushed")
}

func TestDeletedDataDirectoryIsReported(t *testing.T) {
	deps := newHealthyDependencies(t)
	db, err := sqlite.Open(t.Context(), deps.Storage.Data, sqlite.Options{Exclusive: true})
	storetest.RequireNoError(t, err)
	storetest.RequireNoError(t, os.RemoveAll(deps.Storage.Data))

	assertDataLost(t, db)
	assertFinding(t, runChecks(t, deps), "Store", doctor.Failed, "deleted")

	storetest.RequireNoError(t, db.Close())
	db, err = sqlite.Open(t.Context(), deps.Storage.Data, sqlite.Options{Exclusive: true})
	storetest.RequireNoError(t, err)
	defer db.Close()
	createKey(t, db)
	assertFinding(t, runChecks(t, deps), "Store", doctor.OK, "SQLite")
}
