package e2e

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"namebeta-mcp/auth"
	"namebeta-mcp/internal/store/redis"
	"namebeta-mcp/internal/store/storetest"
	"namebeta-mcp/internal/testenv"
)

// A keyWriter creates keys continuously, revokes every other one, and records what was acknowledged.
type keyWriter struct {
	keys *auth.Keys
	stop func()

	mu             sync.Mutex
	valid, revoked []string
}

func startKeyWriter(t *testing.T, keys *auth.Keys) *keyWriter {
	ctx, cancel := context.WithCancel(t.Context())
	var wg sync.WaitGroup
	w := &keyWriter{keys: keys, stop: func() { cancel(); wg.Wait() }}
	t.Cleanup(w.stop)
	for i := range 4 {
		wg.Go(func() {
			for ctx.Err() == nil {
				w.writeKey(ctx, i%2 == 0)
				time.Sleep(5 * time.Millisecond)
			}
		})
	}
	return w
}

func (w *keyWriter) writeKey(ctx context.Context, revoke bool) {
	secret, _, err := w.keys.Create(ctx, "bob", auth.KeyOptions{})
	list := &w.valid
	if err == nil && revoke {
		list, err = &w.revoked, w.keys.Revoke(ctx, secret)
	}
	if err == nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		*list = append(*list, secret)
	}
}

func (w *keyWriter) waitForWrites(t *testing.T) {
	t.Helper()
	count := func() int {
		w.mu.Lock()
		defer w.mu.Unlock()
		return len(w.revoked)
	}
	target := count() + 20
	testenv.WaitUntil(t, "20 more revocations are acknowledged", func() bool { return count() >= target })
}

func TestSentinelFailoverUnderLoad(t *testing.T) {
	t.Parallel()
	for name, startFailover := range map[string]func(*testing.T, *testenv.SentinelCluster){
		// Without WAIT, this loses the writes that the master acknowledges while its replicas are disconnected.
		"crash": func(t *testing.T, cluster *testenv.SentinelCluster) {
			master := cluster.Servers[0]
			for _, replica := range cluster.Servers[1:] {
				replica.Signal(syscall.SIGSTOP)
				defer replica.Signal(syscall.SIGCONT)
			}
			storetest.RequireNoError(t, master.Client().ClientKillByFilter(t.Context(), "TYPE", "replica").Err())
			size := master.Client().DBSize(t.Context()).Val()
			testenv.WaitUntil(t, "the master has an unreplicated key", func() bool { return master.Client().DBSize(t.Context()).Val() > size })
			master.Kill()
			cluster.Sentinels[0].Kill()
		},
		"hang": func(_ *testing.T, cluster *testenv.SentinelCluster) { cluster.Servers[0].Signal(syscall.SIGSTOP) },
		// The old master keeps accepting writes after its replica is promoted.
		"planned": func(t *testing.T, cluster *testenv.SentinelCluster) {
			testenv.WaitUntil(t, "the failover starts", func() bool {
				return cluster.Sentinels[1].Client().Do(t.Context(), "SENTINEL", "FAILOVER", testenv.MasterName).Err() == nil
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			assertFailoverIsSafe(t, startFailover)
		})
	}
}

func assertFailoverIsSafe(t *testing.T, startFailover func(*testing.T, *testenv.SentinelCluster)) {
	env, cluster := newEnvironment(t), testenv.StartSentinelCluster(t)
	if _, output := env.runFailingCommand(t, "key", "list", "--redis="+cluster.URL()); !strings.Contains(output, "certificate") {
		t.Errorf("without --redis-ca, key list printed %q; expected a certificate error", output)
	}
	env.Env = slices.Concat(env.Env, []string{"NAMEBETA_REDIS_CA=" + cluster.PEMFile, "NAMEBETA_REDIS_CERT=" + cluster.PEMFile})
	storeFlag := "--redis=" + cluster.URL()
	validKey, revokedKey := env.createKey(t, storeFlag, "ada", "unlimited"), env.createKey(t, storeFlag, "cy", "unlimited")
	env.runCommand(t, "key", "revoke", storeFlag, revokedKey)
	n := env.startNode(t, storeFlag, "--data", t.TempDir())
	db, err := redis.Open(t.Context(), cluster.URL(), redis.Options{TLS: redis.TLSFiles{CA: cluster.PEMFile, Certificate: cluster.PEMFile}})
	storetest.RequireNoError(t, err)
	defer db.Close()

	writer := startKeyWriter(t, auth.NewKeys(db.Records()))
	validLoad := startLoad(t, 2, func() httpResponse { return n.checkDomain(validKey, "taken-shop.com") })
	revokedLoad := startLoad(t, 1, func() httpResponse { return n.checkDomain(revokedKey, "taken-shop.com") })
	validLoad.waitForOutcome(t, 20, "answered")
	writer.waitForWrites(t)

	startFailover(t, cluster)
	testenv.WaitUntil(t, "a replica is promoted", func() bool { return slices.Contains(cluster.Servers[1:], cluster.GetMaster()) })
	writer.waitForWrites(t)
	writer.stop()
	n.waitUntilReady(t, n.endpoint)

	validLoad.assertOnlyOutcomes(t, "a valid key", "answered")
	revokedLoad.stop()
	if count := revokedLoad.outcomes["answered"]; count > 0 {
		t.Errorf("a revoked key was accepted %d times", count)
	}
	t.Logf("%d keys and %d revocations were acknowledged; a revoked key got %v", len(writer.valid), len(writer.revoked), revokedLoad.outcomes)
	for _, secret := range slices.Concat(writer.valid, writer.revoked) {
		_, err := writer.keys.Identify(t.Context(), secret)
		if isRevoked := slices.Contains(writer.revoked, secret); auth.IsTokenRejected(err) != isRevoked || !isRevoked && err != nil {
			t.Errorf("after the failover, Identify = %v for a key with revoked = %v", err, isRevoked)
		}
	}
	assertSuccess(t, "a key created after the failover", n.checkDomain(env.createKey(t, storeFlag, "dee", "5"), "taken-shop.com"))
	assertStatusCode(t, "a key revoked after the failover", n.checkDomain(writer.revoked[len(writer.revoked)-1], "taken-shop.com"), http.StatusUnauthorized)
}
