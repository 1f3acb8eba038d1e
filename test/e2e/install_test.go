package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"namebeta-mcp/internal/testenv"
)

// This tests what is committed, so it also finds a needed file that git lacks.
func TestInstalledFromACloneRunsWithoutIt(t *testing.T) {
	if _, err := os.Stat(filepath.Join(testenv.FindRoot(), ".git")); err != nil {
		t.Skip("this is no git checkout")
	}
	clone, bin := filepath.Join(t.TempDir(), "clone"), t.TempDir()
	runProgram(t, bin, nil, "git", "clone", "--quiet", "--depth=1", "file://"+testenv.FindRoot(), clone)
	runProgram(t, clone, []string{"GOBIN=" + bin}, "go", "install", "./cmd/namebeta-mcp")
	if err := os.RemoveAll(clone); err != nil {
		t.Fatal(err)
	}
	env := newEnvironment(t)
	env.binary = filepath.Join(bin, "namebeta-mcp")

	if out := env.runCommand(t, "check", "kettlory.com"); !strings.Contains(out, "available") {
		t.Errorf("check printed %q, expected available", out)
	}
	// With no settings, both commands find the same store under HOME.
	n := env.startNode(t)
	assertSuccess(t, "a call", n.checkDomain(env.runCommand(t, "key", "create", "ada"), "kettlory.com"))
	assertStatusCode(t, "the homepage", n.get("/"), http.StatusOK)
}

// runProgram runs a program that must succeed, with more variables, and returns its output.
func runProgram(t *testing.T, dir string, env []string, name string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.FindProgram(t, name), args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", name, args, err, out)
	}
	return string(out)
}
