// Package testenv finds what tests need from the machine. A test that lacks a
// program skips with a message, except in CI, where it fails.
package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// FindRoot returns the top directory of the repository.
func FindRoot() string {
	return filepath.Dir(findModuleFile())
}

// findModuleFile runs the go command, because -trimpath removes the directory from runtime.Caller.
var findModuleFile = sync.OnceValue(func() string {
	output, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		panic(fmt.Errorf("run go env GOMOD: %w", err))
	}
	return strings.TrimSpace(string(output))
})

// FindProgram returns the path of a program on PATH.
func FindProgram(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		skipOrFailInCI(t, name+" is not on PATH")
	}
	return path
}

// FindSystemFile returns path, which a system package installs.
func FindSystemFile(t testing.TB, path string) string {
	t.Helper()
	if _, err := os.Stat(path); err != nil {
		skipOrFailInCI(t, path+" is not installed")
	}
	return path
}

// NewNodeCommand returns a command that runs Node in the directory of the test scripts and
// their packages. CHROMIUM is set for it where there is a browser.
func NewNodeCommand(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	dir := filepath.Join(FindRoot(), "test", "e2e", "testdata", "node")
	if _, err := os.Stat(filepath.Join(dir, "node_modules")); err != nil {
		skipOrFailInCI(t, "the Node packages are missing: run npm ci in "+dir+", with Node 26 or later")
	}
	node := FindProgram(t, "node")
	if exec.Command(node, "-e", "process.exit(parseInt(process.versions.node) >= 26 ? 0 : 1)").Run() != nil {
		skipOrFailInCI(t, "node is older than 26")
	}
	cmd := exec.CommandContext(t.Context(), node, args...)
	cmd.Dir = dir
	if chromium, err := exec.LookPath("chromium"); err == nil {
		cmd.Env = append(cmd.Environ(), "CHROMIUM="+chromium)
	}
	return cmd
}

// FindSharedFile returns the path of a file in the directory of third-party recordings,
// which lies beside the repository and is not part of it. A missing
// directory skips the test outside CI; a missing file always fails it.
func FindSharedFile(t testing.TB, path string) string {
	t.Helper()
	directory := filepath.Join(FindRoot(), "..", "shared")
	if _, err := os.Stat(directory); err != nil {
		skipOrFailInCI(t, "the directory ../shared is absent")
	}
	file := filepath.Join(directory, path)
	if _, err := os.Stat(file); err != nil {
		t.Fatalf("find ../shared/%s: %v", path, err)
	}
	return file
}

// AssertGolden fails if the file at path differs from got. With UPDATE_GOLDEN=1 it
// rewrites the file instead.
func AssertGolden(t testing.TB, path string, got []byte) {
	t.Helper()
	if os.Getenv("UPDATE_GOLDEN") != "" {
		if err := os.WriteFile(path, got, 0o600); err != nil {
			t.Fatal(err)
		}
		return
	}
	expected, err := os.ReadFile(path)
	if err != nil {
		t.Fatalf("%v; UPDATE_GOLDEN=1 writes it", err)
	}
	if diff := cmp.Diff(string(expected), string(got)); diff != "" {
		t.Errorf("%s is out of date; UPDATE_GOLDEN=1 rewrites it (-file +now):\n%s", path, diff)
	}
}

func skipOrFailInCI(t testing.TB, message string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(message)
	}
	t.Skip(message)
}
