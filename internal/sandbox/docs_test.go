package sandbox

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"namebeta-mcp/internal/sandbox/report"
	"namebeta-mcp/internal/sandbox/simulator"
	"namebeta-mcp/internal/testenv"
)

func formatTable[T any](header string, rows []T, cells func(T) string) string {
	lines := []string{"| " + header + " |", "|" + strings.Repeat("---|", strings.Count(header, "|")+1)}
	for _, row := range rows {
		lines = append(lines, "| "+cells(row)+" |")
	}
	return strings.Join(lines, "\n") + "\n"
}

func formatCheckIDs(ids []report.CheckID) string {
	var names []string
	for _, id := range ids {
		names = append(names, "`"+string(id)+"`")
	}
	return strings.Join(names, ", ")
}

func TestDocsAreCurrent(t *testing.T) {
	const path, origin = "../../docs/sandbox.md", "http://127.0.0.1:8080"
	formatCells := func(name, text string) string { return "`" + name + "` | " + text }
	var examples []string
	for _, r := range ListErrorExamples(origin, "") {
		examples = append(examples, fmt.Sprintf("# %s: HTTP %d, %s\n%s\n", r.Reason, r.Format.Status, r.DescribeErrorField(), r.Curl))
	}
	sections := map[string]string{
		"example": "```sh\n" + BuildExample(origin, "").Curl + "\n```\n",
		"errors":  "```sh\n" + strings.Join(examples, "\n") + "```\n",
		"names":   formatTable("Prefix | Behavior", simulator.Prefixes, func(f simulator.PrefixBehavior) string { return formatCells(string(f.Prefix), f.Text) }),
		"tokens":  formatTable("Token | Response", Tokens, func(t Token) string { return formatCells(t.Value, t.Text) }),
		"scenarios": formatTable("Scenario | Behavior | Required checks", Scenarios, func(s *Scenario) string {
			return formatCells(s.Name, s.Text+" | "+formatCheckIDs(s.RequiredChecks))
		}),
		"tools": formatTable("Tool | Behavior", diagnosticTools, func(t diagnosticTool) string { return formatCells(t.Name, t.Text) }),
		"checks": formatTable("`id` | The client | Level | Clause", report.NewRecorder("", "", nil).Report().Checks, func(c report.Check) string {
			return formatCells(string(c.ID), fmt.Sprintf("%s | %s | [%s](%s)", c.Title, c.Level, c.Clause, c.URL))
		}),
	}

	manual, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range sections {
		start, end := "<!-- generated: "+name+" -->\n", "<!-- end -->"
		section := regexp.MustCompile("(?s)" + start + ".*?" + end)
		if !section.Match(manual) {
			t.Errorf("%s has no section for the %s", path, name)
		}
		manual = section.ReplaceAllLiteral(manual, []byte(start+text+end))
	}
	testenv.AssertGolden(t, path, manual)
}
