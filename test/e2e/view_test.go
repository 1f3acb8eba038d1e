package e2e

import (
	"net/http"
	"os/exec"
	"testing"

	"namebeta-mcp/internal/testenv"
)

func TestViewInTheOfficialHostBridge(t *testing.T) {
	addr := allocateAddress(t)
	sandbox := startProcess(t, exec.CommandContext(t.Context(), getSharedBinary(t), "sandbox", "--listen", addr))
	site := newEndpoint(t, "http://"+addr, &http.Transport{})
	sandbox.waitUntilReady(t, site)
	runBrowserScript(t, "view.mjs", site.origin+"/mcp")
}

// runBrowserScript runs a script of browser tests, adding a directory for screenshots
// to its arguments. The -artifacts flag of go test keeps that directory.
func runBrowserScript(t *testing.T, args ...string) {
	t.Helper()
	testenv.FindProgram(t, "chromium")
	if out, err := testenv.NewNodeCommand(t, append(args, t.ArtifactDir())...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", args[0], err, out)
	}
}
