//go:build unix

package httpserver

import (
	"math"
	"syscall"
)

// getDescriptorLimit returns the soft limit, which the Go runtime has raised to the hard one.
func getDescriptorLimit() uint64 {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxUint64
	}
	return uint64(limit.Cur) //nolint:unconvert // It is signed on FreeBSD.
}
