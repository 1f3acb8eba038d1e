package suite

import (
	"encoding/xml"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"namebeta-mcp/internal/sandbox/report"
	"namebeta-mcp/internal/testenv"
)

// runShell runs script as the client of one case, whose report has result.
func runShell(t *testing.T, script string, result report.Result, timeout time.Duration) Result {
	t.Helper()
	getReport := func() report.Report { return report.Report{Scenario: "plain", Result: result} }
	results, err := Run(t.Context(), []Case{{"plain", "http://127.0.0.1/mcp", []byte("[1]"), getReport}},
		Options{Command: []string{testenv.FindProgram(t, "sh"), "-c", script, "client"}, Timeout: timeout, Parallelism: 1})
	if err != nil {
		t.Fatal(err)
	}
	return results[0]
}

func TestClientGetsURLScenarioAndSteps(t *testing.T) {
	got := runShell(t, `echo "$1 $MCP_CONFORMANCE_SCENARIO $MCP_SANDBOX_STEPS"`, report.Passed, time.Minute)
	if expected := "http://127.0.0.1/mcp plain [1]\n"; got.Output != expected || got.Outcome != Pass {
		t.Errorf("got %s with the output %q, expected a pass and %q", got.Outcome, got.Output, expected)
	}
}

func TestIncompleteRunOrNonzeroExitIsAFailure(t *testing.T) {
	for script, result := range map[string]report.Result{"true": report.Incomplete, "exit 3": report.Passed} {
		if got := runShell(t, script, result, time.Minute); got.Outcome != Failure {
			t.Errorf("%q with the report %s is %s, expected a failure", script, result, got.Outcome)
		}
	}
}

func TestTimeoutKillsTheClientsDescendants(t *testing.T) {
	fifo := filepath.Join(t.TempDir(), "fifo")
	closed := make(chan error, 1)
	runShell(t, fmt.Sprintf("mkfifo %q", fifo), report.Passed, time.Minute)
	go func() {
		_, err := os.ReadFile(fifo) // returns when the descendant exits
		closed <- err
	}()

	got := runShell(t, fmt.Sprintf("sleep 60 >%q & wait", fifo), report.Passed, time.Second)

	if got.Outcome != Failure || !strings.Contains(got.ClientError, "timeout of 1s") {
		t.Errorf("got %s: %s", got.Outcome, got.ClientError)
	}
	select {
	case err := <-closed:
		if err != nil {
			t.Error(err)
		}
	case <-time.After(20 * time.Second):
		t.Error("the client's child is still running")
	}
}

func TestClientOutputIsBoundedAndStaysText(t *testing.T) {
	result := runShell(t, `yes | head -c 100000; printf '\033[31m]]><a\377'`, report.Failed, time.Minute)
	var table, junit strings.Builder
	results := Results{result}
	for _, err := range []error{results.WriteTable(&table), results.WriteJUnit(&junit), results.WriteJSON(io.Discard)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	var document junitDocument
	if err := xml.Unmarshal([]byte(junit.String()), &document); err != nil || document.Suite.Failures != 1 || document.Suite.Cases[0].Failure == nil {
		t.Errorf("the JUnit document has %d failures (%v), expected 1", document.Suite.Failures, err)
	}
	if len(result.Output) > maxOutputBytes+2 || strings.Contains(table.String(), "\033") || !strings.Contains(table.String(), "]]><a") {
		t.Errorf("%d bytes of output were kept, and the table is %q", len(result.Output), table.String())
	}
}

func TestParseBaseline(t *testing.T) {
	scenarios := []string{"plain", "slow"}
	got, err := ParseBaseline("\uFEFFplain  # a comment\r\n\r\n  slow:headers", scenarios)
	if diff := cmp.Diff(Baseline{"plain": true, "slow:headers": true}, got); err != nil || diff != "" {
		t.Errorf("error %v, diff:\n%s", err, diff)
	}
	for text, expected := range map[string]string{"plain\nclient:": `line 2: "client"`, "slow:nothing": `"nothing" is not the id of a check`} {
		if _, err := ParseBaseline(text, scenarios); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("ParseBaseline(%q) = %v, expected %q", text, err, expected)
		}
	}
}

func TestBaselineCoversOnlyWhatItLists(t *testing.T) {
	passed := Result{Scenario: "plain", Result: report.Passed}
	failed := Result{Scenario: "plain", Result: report.Failed, Checks: []report.Check{
		{ID: report.CheckPKCE, Result: report.Failed}, {ID: report.CheckHeaders, Result: report.NotSeen, Required: true},
	}}
	crashed := failed
	crashed.ClientError = "The client ended with exit status 1."
	for _, tt := range []struct {
		entry    string
		result   Result
		expected Outcome
	}{
		{"slow", passed, Pass},
		{"plain:pkce", passed, UnexpectedPass},
		{"slow", failed, Failure},
		{"plain", failed, ExpectedFailure},
		{"plain:pkce", failed, ExpectedFailure},
		{"plain:headers", failed, Failure},
		{"plain:pkce", crashed, Failure},
		{"plain", crashed, ExpectedFailure},
	} {
		if got := (Baseline{tt.entry: true}).classifyResult(tt.result); got != tt.expected {
			t.Errorf("with the entry %s, %s (%s) is %s, expected %s", tt.entry, tt.result.Result, tt.result.ClientError, got, tt.expected)
		}
	}
}
