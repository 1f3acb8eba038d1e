package suite

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"namebeta-mcp/internal/sandbox/report"
)

// An Outcome compares a case's result with the baseline.
type Outcome string

// The outcomes. A case passes if its report is [report.Passed] and its client exited with status 0.
const (
	Pass            Outcome = "pass"
	Failure         Outcome = "failure"
	ExpectedFailure Outcome = "expected_failure"
	UnexpectedPass  Outcome = "unexpected_pass"
)

// A Result is the report on one case, and what the client's process did.
type Result struct {
	Outcome Outcome `json:"outcome"`
	Seconds float64 `json:"seconds"`

	// ClientError is empty if the client exited with status 0.
	ClientError string `json:"client_error,omitempty"`

	// Output is the end of the client's standard output and standard error.
	Output string `json:"output"`

	report.Report
}

// listReasons returns one line for each reason that the case did not pass.
func (r Result) listReasons() []string {
	var reasons []string
	if r.ClientError != "" {
		reasons = append(reasons, r.ClientError)
	}
	if r.Requests == 0 {
		return append(reasons, "The client sent no request to its URL.")
	}
	for _, c := range r.ListCauses() {
		reasons = append(reasons, fmt.Sprintf("%s %s: %s (%s: %s)", c.ID, strings.ReplaceAll(string(c.Result), "_", " "), c.Detail, c.Level, c.Clause))
	}
	return reasons
}

// Results are the results of a suite.
type Results []Result

// Count returns how many results have outcome.
func (rs Results) Count(outcome Outcome) int {
	count := 0
	for _, r := range rs {
		if r.Outcome == outcome {
			count++
		}
	}
	return count
}

var outcomeLabels = map[Outcome]string{Pass: "ok", Failure: "FAIL", ExpectedFailure: "expected failure", UnexpectedPass: "ok; remove it from the baseline"}

// WriteTable writes a row for each result, and then the reasons for each unexpected failure.
func (rs Results) WriteTable(w io.Writer) error {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SCENARIO\tRESULT\tTIME\tOUTCOME")
	for _, r := range rs {
		fmt.Fprintf(table, "%s\t%s\t%.1f s\t%s\n", r.Scenario, r.Result, r.Seconds, outcomeLabels[r.Outcome])
	}
	_ = table.Flush() // a strings.Builder never fails
	for _, r := range rs {
		if r.Outcome != Failure {
			continue
		}
		fmt.Fprintf(&text, "\n%s\n  %s\n", r.Scenario, strings.Join(r.listReasons(), "\n  "))
		const maxLines = 3
		lines := strings.FieldsFunc(r.Output, func(c rune) bool { return c == '\n' || c == '\r' })
		for _, line := range lines[max(0, len(lines)-maxLines):] {
			fmt.Fprintf(&text, "  output: %.200q\n", line)
		}
	}
	fmt.Fprintf(&text, "\n%d passed, %d failed, %d failed as expected\n", rs.Count(Pass)+rs.Count(UnexpectedPass), rs.Count(Failure), rs.Count(ExpectedFailure))
	_, err := io.WriteString(w, text.String())
	return err
}

// WriteJSON writes an object whose member "scenarios" holds the results.
func (rs Results) WriteJSON(w io.Writer) error {
	return json.MarshalWrite(w, struct {
		Scenarios Results `json:"scenarios"`
	}{rs}, jsontext.WithIndent("  "))
}
