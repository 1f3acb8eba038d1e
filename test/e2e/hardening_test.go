package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"namebeta-mcp/internal/store/sqlite"
	"namebeta-mcp/internal/store/storetest"
	"namebeta-mcp/internal/testenv"
)

func TestStalledLogReaderDoesNotBlockCalls(t *testing.T) {
	t.Parallel()
	env, data, address := newEnvironment(t), "--data="+t.TempDir(), allocateAddress(t)
	key := env.createKey(t, data, "ada", "unlimited")
	cmd := env.newCommand(t, "serve", data, "--listen", address)
	_, err := cmd.StderrPipe() // never read
	storetest.RequireNoError(t, err)
	storetest.RequireNoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // The end of the test's context kills it.
	client := newEndpoint(t, "http://"+address, &http.Transport{})
	testenv.WaitUntil(t, "the server is ready", func() bool { return client.get("/readyz").status == http.StatusOK })

	for range 800 { // Their records are twice the 64 KiB that a pipe holds.
		assertSuccess(t, "a call", client.checkDomain(key, "taken-shop.com"))
	}
}

func TestRefusalsAreSampledInTheLog(t *testing.T) {
	t.Parallel()
	n := newEnvironment(t).startNode(t, "--data="+t.TempDir())
	for range 1000 {
		assertStatusCode(t, "a call without a token", n.checkDomain("", "kettlory.com"), http.StatusUnauthorized)
	}
	n.stop(t)
	if count := strings.Count(n.readOutput(t), `"status":401`); count < 200 || count > 300 {
		t.Errorf("1,000 refusals wrote %d records, expected 200 and one more per second", count)
	}
}

func TestFullRedisAllowsRevocationAndStartup(t *testing.T) {
	t.Parallel()
	env, redis := newEnvironment(t), testenv.StartRedis(t)
	storeFlag := "--redis=" + redis.URL()
	validKey, revokedKey := env.createKey(t, storeFlag, "ada", "5"), env.createKey(t, storeFlag, "bob", "5")
	storetest.RequireNoError(t, redis.Client().ConfigSet(t.Context(), "maxmemory", "1").Err())

	env.runCommand(t, "key", "revoke", storeFlag, revokedKey)
	n := env.startNode(t, storeFlag, "--data="+t.TempDir())

	assertSuccess(t, "a valid key", n.checkDomain(validKey, "kettlory.com"))
	assertStatusCode(t, "a revoked key", n.checkDomain(revokedKey, "kettlory.com"), http.StatusUnauthorized)
	if counters := redis.Client().Keys(t.Context(), "namebeta:counter:*").Val(); len(counters) > 0 {
		t.Errorf("calls added %q to a full Redis", counters)
	}
}

func TestRedisWithoutAppendOnlyFileRequiresStatement(t *testing.T) {
	t.Parallel()
	env, storeFlag := newEnvironment(t), "--redis="+testenv.StartRedis(t, "--appendonly", "no").URL()
	if _, output := env.runFailingCommand(t, "key", "create", storeFlag, "ada"); !strings.Contains(output, "--redis-durable") {
		t.Errorf("key create printed %q, expected it to name --redis-durable", output)
	}
	key := env.runCommand(t, "key", "create", storeFlag, "--redis-durable", "ada")
	assertSuccess(t, "the key", env.startNode(t, storeFlag, "--redis-durable", "--data="+t.TempDir()).checkDomain(key, "kettlory.com"))
}

func TestStoreProblemsShowInMetricAndLog(t *testing.T) {
	t.Parallel()
	env, redis, directory := newEnvironment(t), testenv.StartRedis(t), t.TempDir()
	startNode := func(flags ...string) (assertProblem func(string)) {
		address := allocateAddress(t)
		n, metrics := env.startNode(t, append(flags, "--metrics-listen", address)...), newEndpoint(t, "http://"+address, &http.Transport{})
		if body := metrics.get("/metrics").body; !strings.Contains(body, `namebeta_store_problem{problem="data_lost"} 0`) {
			t.Fatalf("a new server's metrics lack a data_lost of 0:\n%s", body)
		}
		return func(problem string) {
			testenv.WaitUntil(t, "the metric and a warning show "+problem, func() bool {
				return strings.Contains(metrics.get("/metrics").body, `namebeta_store_problem{problem="`+problem+`"} 1`) &&
					strings.Contains(n.readOutput(t), `"level":"WARN","msg":"the store is unhealthy; run doctor","problem":"`+problem)
			})
		}
	}
	assertRedisProblem, assertSQLiteProblem := startNode("--redis="+redis.URL(), "--data="+t.TempDir()), startNode("--data="+directory)

	storetest.RequireNoError(t, redis.Client().ConfigSet(t.Context(), "min-replicas-to-write", "1").Err())
	storetest.RequireNoError(t, os.Chmod(filepath.Join(directory, sqlite.FileName), 0o400))
	assertRedisProblem("read_only")
	assertSQLiteProblem("read_only")

	storetest.RequireNoError(t, redis.Client().ConfigSet(t.Context(), "min-replicas-to-write", "0").Err())
	storetest.RequireNoError(t, redis.Client().FlushAll(t.Context()).Err())
	storetest.RequireNoError(t, os.Remove(filepath.Join(directory, sqlite.FileName)))
	assertRedisProblem("data_lost")
	assertSQLiteProblem("data_lost")
}

func TestRestoreReplacesStoreThatHasLeftoverWAL(t *testing.T) {
	t.Parallel()
	env, directory, backup := newEnvironment(t), t.TempDir(), filepath.Join(t.TempDir(), "backup.db")
	data := "--data=" + directory
	n := env.startNode(t, data)
	earlierKey := env.createKey(t, data, "ada", "5")
	env.runCommand(t, "store", "backup", data, backup)
	laterKey := env.createKey(t, data, "bob", "5")
	if _, output := env.runFailingCommand(t, "store", "restore", data, backup); !strings.Contains(output, "server is using") {
		t.Errorf("restore beside a server printed %q, expected a refusal", output)
	}
	n.kill()
	if readTestFile(t, filepath.Join(directory, sqlite.FileName+"-wal")) == "" {
		t.Fatal("the killed server left no WAL")
	}

	env.runCommand(t, "store", "restore", data, backup)

	n.start(t)
	assertSuccess(t, "a key from before the backup", n.checkDomain(earlierKey, "kettlory.com"))
	assertStatusCode(t, "a key from after the backup", n.checkDomain(laterKey, "kettlory.com"), http.StatusUnauthorized)
	previous, _ := filepath.Glob(filepath.Join(directory, "before-restore-*"))
	if len(previous) != 1 || !strings.Contains(env.runCommand(t, "key", "list", "--data="+previous[0]), "bob") {
		t.Errorf("previous stores = %q, expected one with the later key", previous)
	}
}
