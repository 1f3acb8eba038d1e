package e2e

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"namebeta-mcp/internal/store/sqlite"
	"namebeta-mcp/internal/testenv"
)

// storeContents holds one record of each type.
type storeContents struct {
	validKey, exhaustedKey, revokedKey string // keys
	clientID                           string // an OAuth registration
	keyList                            string // the output of key list
}

func fillStore(t *testing.T, env *environment, n *node, store string) storeContents {
	t.Helper()
	avoidUTCMidnight()
	h := storeContents{
		validKey:     env.createKey(t, store, "ada", "unlimited"),
		exhaustedKey: env.createKey(t, store, "bob", "1"),
		revokedKey:   env.createKey(t, store, "cy", "unlimited"),
	}
	assertSuccess(t, "the one call of a quota", n.checkDomain(h.exhaustedKey, "kettlory.com"))
	env.runCommand(t, "key", "revoke", store, h.revokedKey)
	h.clientID = registerClient(t, n)
	h.keyList = env.runCommand(t, "key", "list", store)
	return h
}

// assertPresent starts a server on another store, and expects it to hold the same.
func (h storeContents) assertPresent(t *testing.T, env *environment, store string) {
	t.Helper()
	n := env.startNode(t, store)
	if got := env.runCommand(t, "key", "list", store); got != h.keyList {
		t.Errorf("key list gives\n%s\nwant\n%s", got, h.keyList)
	}
	assertSuccess(t, "a good key", n.checkDomain(h.validKey, "kettlory.com"))
	assertStatusCode(t, "a spent quota", n.checkDomain(h.exhaustedKey, "kettlory.com"), http.StatusTooManyRequests)
	assertStatusCode(t, "a revoked key", n.checkDomain(h.revokedKey, "kettlory.com"), http.StatusUnauthorized)
	assertStatusCode(t, "the registered host's consent page", n.get(buildConsentPath(h.clientID, strings.Repeat("v", 43))), http.StatusOK)
}

func TestBackupUnderLoadRestoresAllRecords(t *testing.T) {
	t.Parallel()
	env, data := newEnvironment(t), "--data="+t.TempDir()
	n := env.startNode(t, data)
	loadKey := env.createKey(t, data, "dee", "1000000")
	h := fillStore(t, env, n, data)
	load := startLoad(t, 4, func() httpResponse { return n.checkDomain(loadKey, "taken-shop.com") })
	time.Sleep(2 * time.Second) // usage reaches the file each second
	load.waitForOutcome(t, 20, "answered")

	restored := t.TempDir()
	env.runCommand(t, "store", "backup", data, filepath.Join(restored, sqlite.FileName))

	load.waitForOutcome(t, 20, "answered")
	load.assertOnlyOutcomes(t, "calls during the backup", "answered")
	n.kill()
	h.assertPresent(t, env, "--data="+restored)
}

func TestStoreIsCopiedIntoRedis(t *testing.T) {
	t.Parallel()
	env, data, redis := newEnvironment(t), "--data="+t.TempDir(), "--redis="+testenv.StartRedis(t).URL()
	n := env.startNode(t, data)
	h := fillStore(t, env, n, data)
	n.stop(t)

	env.runCommand(t, "store", "copy", data, redis)

	h.assertPresent(t, env, redis)
}
