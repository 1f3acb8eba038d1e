//go:build unix

package suite

import (
	"os/exec"
	"syscall"
)

// isolateProcess makes cmd start a process group, and returns a function that kills the group.
// A launcher such as npx or go run would otherwise leave the client itself running.
func isolateProcess(cmd *exec.Cmd) (killDescendants func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return func() { _ = cmd.Cancel() } // fails if the group is already empty
}
