package redis_test

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"testing"

	goredis "github.com/redis/go-redis/v9"

	"namebeta-mcp/auth"
	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/store"
	"namebeta-mcp/internal/store/redis"
	"namebeta-mcp/internal/store/storetest"
	"namebeta-mcp/internal/testenv"
	"namebeta-mcp/quota"
)

func assertOpenFails(t *testing.T, url, expected string) {
	t.Helper()
	_, err := redis.Open(t.Context(), url, redis.Options{})
	if err == nil || !strings.Contains(err.Error(), expected) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("Open(%s) = %v, expected %q and no password", url, err, expected)
	}
}

func TestOpenRejectsUnsafeServer(t *testing.T) {
	unsafeArgs := []string{"--appendonly", "no", "--maxmemory-policy", "allkeys-lru"}
	for _, forbidden := range []string{"CONFIG", "INFO"} {
		url := testenv.StartRedis(t, append(unsafeArgs, "--rename-command", forbidden, "")...).URL()
		assertOpenFails(t, url, "appendonly yes")
		assertOpenFails(t, url, "maxmemory-policy noeviction")
	}

	server := testenv.StartRedis(t, "--requirepass", "right")
	assertOpenFails(t, "redis://:hunter2@"+server.Addr, "WRONGPASS")
	assertOpenFails(t, "redis://:hunter2%@"+server.Addr, "malformed")

	client := goredis.NewClient(&goredis.Options{Addr: server.Addr, Password: "right"})
	defer client.Close()
	storetest.RequireNoError(t, client.Set(t.Context(), "namebeta:format", "2", 0).Err())
	assertOpenFails(t, "redis://:right@"+server.Addr, `format "2"`)
}

func TestKillAndRestartUnderLoad(t *testing.T) {
	ctx, server := t.Context(), testenv.StartRedis(t)
	db := storetest.OpenRedis(t, server.URL())
	keys := auth.NewKeys(db.Records())
	limiter := quota.NewLimiter(db.Records(), db.Counters(), quota.Options{Defaults: quota.Limits{PerMinute: 3}})
	authenticator := auth.NewAuthenticator(keys, auth.AuthenticatorOptions{Counters: db.Counters(), OnVerified: limiter.Prepare})
	authenticate := func(token string) error {
		_, err := authenticator.AuthenticateRequest(&http.Request{Header: http.Header{"Authorization": {"Bearer " + token}}})
		return err
	}
	assertReserve := func(expected error) {
		t.Helper()
		if _, err := limiter.ReserveQuota(ctx, "alice", 1); (err == nil) != (expected == nil) {
			t.Errorf("ReserveQuota = %v, expected %v", err, expected)
		}
	}
	known, _, err := keys.Create(ctx, "alice", auth.KeyOptions{})
	storetest.RequireNoError(t, err)
	storetest.RequireNoError(t, authenticate(known))
	assertReserve(nil)

	var created []string
	var load sync.WaitGroup
	loadCtx, stop := context.WithCancel(ctx)
	defer stop()
	load.Go(func() {
		for loadCtx.Err() == nil {
			if secret, _, err := keys.Create(ctx, "bob", auth.KeyOptions{}); err == nil {
				created = append(created, secret)
			}
			if authenticate(known+"x") == nil {
				t.Error("an invalid key was accepted")
			}
		}
	})
	testenv.WaitUntil(t, "keys are being created", func() bool { list, _ := keys.List(ctx); return len(list) > 20 })
	server.Kill()
	stop()
	load.Wait()

	storetest.RequireNoError(t, authenticate(known))
	if err := authenticate(created[0]); !nberrors.Is(err, nberrors.Unavailable) {
		t.Errorf("an uncached key returned %v, expected Unavailable", err)
	}
	assertReserve(nil)
	assertReserve(nil)
	assertReserve(nberrors.New(nberrors.QuotaExceeded, ""))

	server.Restart()
	testenv.WaitUntil(t, "Redis has recovered", func() bool { return db.Ping(ctx) == nil })
	for _, secret := range created {
		storetest.RequireNoError(t, authenticate(secret))
	}
}

func TestCopy(t *testing.T) {
	ctx, from, to := t.Context(), storetest.OpenSQLite(t, t.TempDir()), storetest.OpenRedis(t, testenv.StartRedis(t).URL())
	storetest.RequireNoError(t, storetest.Put(ctx, from.Records(), "key", "1"))
	storetest.RequireNoError(t, storetest.Put(ctx, from.Counters(), "usage", "2"))
	for range 2 {
		if records, counters, err := store.Copy(ctx, from, to); records != 1 || counters != 1 || err != nil {
			t.Fatalf("Copy = %d, %d, %v", records, counters, err)
		}
	}
	if storetest.Dump(t, to.Records(), "")["key"] != "1" || storetest.Dump(t, to.Counters(), "")["usage"] != "2" {
		t.Error("the copy lacks the record or the counter")
	}

	storetest.RequireNoError(t, storetest.Put(ctx, from.Records(), "another", "3"))
	storetest.RequireNoError(t, storetest.Put(ctx, to.Records(), "key", "revoked"))
	_, _, err := store.Copy(ctx, from, to)
	if actual := storetest.Dump(t, to.Records(), ""); err == nil || len(actual) != 1 || actual["key"] != "revoked" {
		t.Errorf("Copy over different data = %v, leaving %v", err, actual)
	}
}
