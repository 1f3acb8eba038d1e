//go:build !unix

package suite

import "os/exec"

// isolateProcess does nothing: without process groups, a timeout kills only the client's own process.
func isolateProcess(*exec.Cmd) (killDescendants func()) { return func() {} }
