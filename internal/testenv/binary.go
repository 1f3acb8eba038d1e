package testenv

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// BuildBinary builds namebeta-mcp and returns its path. A benchmark gets the
// profile-guided build of a release. A test gets the plain build, which shares
// the build cache with the test binary.
func BuildBinary(t testing.TB) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "namebeta-mcp")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	profile := "off"
	if _, isBenchmark := t.(*testing.B); isBenchmark {
		profile = "deploy/release/cpu.pprof"
	}
	build := exec.Command("go", "build", "-pgo="+profile, "-o", path, "./cmd/namebeta-mcp")
	build.Dir = FindRoot()
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building the binary: %v\n%s", err, out)
	}
	return path
}
