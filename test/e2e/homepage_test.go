package e2e

import "testing"

func TestHomepageInBrowser(t *testing.T) {
	env, store := newEnvironment(t), "--data="+t.TempDir()
	key := env.createKey(t, store, "visitor", "10")
	runBrowserScript(t, "homepage.mjs", env.startNode(t, store).origin, key)
}
