//go:build unix

package cli

import (
	"os"
	"os/signal"
	"strings"
	"syscall"
	"testing"

	"namebeta-mcp/internal/sandbox/simulator"
)

func TestHangupPrintsCompletedRows(t *testing.T) {
	if signal.Ignored(syscall.SIGHUP) {
		t.Skip("SIGHUP is ignored, as under nohup")
	}
	// A late signal must not terminate the test process.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	h := newCLIHarness(t, func(q simulator.Query) simulator.Fault {
		if q.Name == "timeout-a.com" {
			_ = syscall.Kill(os.Getpid(), syscall.SIGHUP) // a failure shows in the result
		}
		return simulator.Fault{}
	})

	actual := h.run("check", "--csv", "timeout-a.com", "!")

	actual.assertOutput(t, exitFailed, "invalid", "interrupted: 1 of 2 names")
	if strings.Contains(actual.stdout, "timeout-a.com") {
		t.Errorf("an unchecked name has a row: %s", actual.stdout)
	}
}
