package e2e

import (
	"encoding/json/v2"
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"namebeta-mcp/internal/sandbox"
	"namebeta-mcp/internal/sandbox/suite"
	"namebeta-mcp/internal/testenv"
)

// runSandboxTest runs `sandbox test` in directory, and returns its output and exit code.
func runSandboxTest(t *testing.T, directory string, args ...string) (string, int) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), getSharedBinary(t), append([]string{"sandbox", "test"}, args...)...)
	cmd.Dir = directory
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return string(output), cmd.ProcessState.ExitCode()
}

// assertDriverMatchesBaseline fails on an unexpected failure, and on an unexpected pass.
func assertDriverMatchesBaseline(t *testing.T, directory string, command ...string) {
	t.Helper()
	resultsDirectory := t.TempDir()
	jsonPath, junitPath := filepath.Join(resultsDirectory, "results.json"), filepath.Join(resultsDirectory, "new", "junit.xml")
	output, exitCode := runSandboxTest(t, directory,
		append([]string{"--expected-failures", "expected-failures.txt", "--timeout", "1m", "--json", jsonPath, "--junit", junitPath, "--"}, command...)...)
	if exitCode != 0 {
		t.Fatalf("exit code %d:\n%s", exitCode, output)
	}

	var results struct {
		Scenarios suite.Results `json:"scenarios"`
	}
	text, _ := os.ReadFile(jsonPath) // a missing file fails to decode
	if err := json.Unmarshal(text, &results); err != nil || len(results.Scenarios) != len(sandbox.Scenarios) || results.Scenarios.Count(suite.UnexpectedPass) > 0 {
		t.Errorf("the JSON has %d results (%v), expected one per scenario and no unexpected pass:\n%s", len(results.Scenarios), err, output)
	}
	var junit struct {
		Cases []struct{} `xml:"testsuite>testcase"`
	}
	text, _ = os.ReadFile(junitPath)
	if err := xml.Unmarshal(text, &junit); err != nil || len(junit.Cases) != len(sandbox.Scenarios) {
		t.Errorf("the JUnit file has %d cases (%v), expected %d", len(junit.Cases), err, len(sandbox.Scenarios))
	}
}

func TestGoDriverMatchesItsBaseline(t *testing.T) {
	t.Parallel()
	directory, driver := filepath.Join(testenv.FindRoot(), "examples", "sandbox", "go"), filepath.Join(t.TempDir(), "driver")
	runProgram(t, directory, nil, "go", "build", "-o", driver, ".")
	assertDriverMatchesBaseline(t, directory, driver)
}

func TestTypeScriptDriverMatchesItsBaseline(t *testing.T) {
	node, directory := testenv.NewNodeCommand(t), t.TempDir()
	// A copy, as a user makes, with the packages that the other tests use.
	for _, name := range []string{"driver.ts", "oauth.ts", "steps.ts", "package.json", "expected-failures.txt"} {
		if err := os.WriteFile(filepath.Join(directory, name), []byte(readManual(t, "examples/sandbox/typescript/"+name)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink(filepath.Join(node.Dir, "node_modules"), filepath.Join(directory, "node_modules")); err != nil {
		t.Fatal(err)
	}
	assertDriverMatchesBaseline(t, directory, node.Path, "driver.ts")
}

func TestSandboxTestExitCodes(t *testing.T) {
	directory := t.TempDir()
	for name, text := range map[string]string{"baseline.txt": "plain\n", "misspelled.txt": "# known\nplian\n"} {
		if err := os.WriteFile(filepath.Join(directory, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, tt := range []struct {
		args     string
		exitCode int
		output   string
	}{
		{"--scenario plain -- true", 1, "incomplete"},
		{"--scenario plain --expected-failures baseline.txt -- true", 0, "0 passed, 0 failed, 1 failed as expected"},
		{"--scenario plain --scenario slow --expected-failures baseline.txt -- true", 1, "1 of 2 scenarios failed unexpectedly"},
		{"--expected-failures misspelled.txt -- true", 2, `line 2: "plian" is not a scenario`},
		{"--expected-failures missing.txt -- true", 2, "--expected-failures: "},
		{"--scenario nothing -- true", 2, `"nothing" is not one of plain`},
		{"--parallel 0 -- true", 2, "--parallel"},
		{"-- no-such-client", 2, "not found"},
		{"", 2, "usage: "},
	} {
		if output, exitCode := runSandboxTest(t, directory, strings.Fields(tt.args)...); exitCode != tt.exitCode || !strings.Contains(output, tt.output) {
			t.Errorf("sandbox test %s: exit code %d, expected %d and %q:\n%s", tt.args, exitCode, tt.exitCode, tt.output, output)
		}
	}
}

func TestSandboxOnStdioIsSimulatedAndStrict(t *testing.T) {
	cmd := exec.Command(getSharedBinary(t), "sandbox", "--stdio")
	cmd.Env = []string{}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	for expected, domains := range map[string]any{
		"Fictional":                       []string{"shop1.com"},
		"Simulated: ":                     []string{"taken-shop.com"},
		"expected array, received string": `["shop1.com"]`,
	} {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "check_availability", Arguments: map[string]any{"domains": domains}})
		if err != nil {
			t.Fatal(err)
		}
		if text := result.Content[0].(*mcp.TextContent).Text; !strings.Contains(text, expected) {
			t.Errorf("domains %q gave %q, expected %q", domains, text, expected)
		}
	}
}
