package cli

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"namebeta-mcp/internal/sandbox/simulator"
)

type printedRows struct {
	Results []struct{ Input, Domain, Status string }
}

func (p printedRows) String() string {
	var rows []string
	for _, r := range p.Results {
		rows = append(rows, r.Domain+" "+r.Status)
	}
	return strings.Join(rows, ", ")
}

func TestCheckPrintsATable(t *testing.T) {
	actual := newCLIHarness(t, nil).run("check", "help", "taken-shop.io", "held-shop.com", "https://例えば.com/x", "\x1b[!")

	const expected = `DOMAIN         STATUS     SOURCE  NOTES
help.com       available  rdap
taken-shop.io  taken      dns
held-shop.com  taken      rdap    phase: hold
例えば.com     available  rdap    for "https://例えば.com/x"; xn--r8j3dr99h.com
"\x1b[!"       invalid    rules   no name is left after cleaning
`
	actual.assertOutput(t, exitOK, expected, "")
}

func TestCheckPrintsEveryRowWhenSomeFail(t *testing.T) {
	actual := newCLIHarness(t, nil).run("check", "--json", "garbled-shop.com", "kettlory.io")

	actual.assertOutput(t, exitFailed, "registry_unreadable", "1 of 2 lookups failed")
	if rows := decodeOutput[printedRows](t, actual).String(); rows != "garbled-shop.com unknown, kettlory.io available" {
		t.Errorf("rows = %s", rows)
	}
}

func TestCheckCSVHoldsNoFormula(t *testing.T) {
	actual := newCLIHarness(t, nil).run("check", "--csv", "=taken-shop.com")

	records, err := csv.NewReader(strings.NewReader(actual.stdout)).ReadAll()
	if err != nil || len(records) != 2 || !slices.Equal(records[1][:4], []string{"'=taken-shop.com", "taken-shop.com", "", "taken"}) {
		t.Errorf("records = %q, %v", records, err)
	}
}

func TestCheckReadsItsOwnCSV(t *testing.T) {
	h := newCLIHarness(t, nil)
	h.stdin = strings.NewReader(h.run("check", "--csv", "ann@taken-shop.com", "bücher.de").stdout)

	actual := h.run("check", "--json", "--file", "-")

	if rows := decodeOutput[printedRows](t, actual).String(); rows != "taken-shop.com taken, xn--bcher-kva.de available" {
		t.Errorf("rows = %s", rows)
	}
}

func TestCheckReadsASpreadsheetAfterItsArguments(t *testing.T) {
	h := newCLIHarness(t, nil)
	path := h.writeFile("names.csv", "Spring\x1b launch;\r\nOld;New\r\ntaken-shop.com;kettlory.io\r\n")

	h.run("check", "--file", path).assertOutput(t, exitUsage, "", "--column")
	actual := h.run("check", "first.com", "--file", path, "--column", "new", "--json")

	actual.assertOutput(t, exitOK, "results", `Note: line 1: skipped "Spring\x1b launch"`)
	if rows := decodeOutput[printedRows](t, actual).String(); rows != "first.com available, kettlory.io available" {
		t.Errorf("rows = %s", rows)
	}
}

func TestCheckPreservesTheOrderOfALongList(t *testing.T) {
	var names []string
	for i := range 100 {
		names = append(names, fmt.Sprintf("%s%d.com", []string{"free-", "taken-"}[i%2], i))
	}

	actual := newCLIHarness(t, nil).run(append([]string{"check", "--json"}, names...)...)

	actual.assertOutput(t, exitOK, "results", "100 names: 50 available, 50 taken.")
	for i, row := range decodeOutput[printedRows](t, actual).Results {
		if row.Domain != names[i] {
			t.Fatalf("row %d is %s, expected %s", i, row.Domain, names[i])
		}
	}
}

func TestInterruptPrintsCompletedRows(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	h := newCLIHarness(t, func(q simulator.Query) simulator.Fault {
		if q.Name == "timeout-last.com" {
			interrupt()
		}
		return simulator.Fault{}
	})
	// The DNS screening window is smaller than this, so some names are done before the last starts.
	args := []string{"check", "--json"}
	for i := range 600 {
		args = append(args, fmt.Sprintf("taken-%d.com", i))
	}

	actual := h.runWithContext(ctx, append(args, "timeout-last.com")...)

	printed := decodeOutput[printedRows](t, actual)
	actual.assertOutput(t, exitFailed, "taken", fmt.Sprintf("interrupted: %d of 601 names were not checked", 601-len(printed.Results)))
	if strings.Contains(printed.String(), "unknown") {
		t.Errorf("an unchecked name has a row: %s", printed)
	}
}

func TestInterruptAbandonsReadOfStdin(t *testing.T) {
	h := newCLIHarness(t, nil)
	r, w := io.Pipe()
	defer w.Close()
	h.stdin = r
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()

	h.runWithContext(ctx, "check", "--file", "-").assertOutput(t, exitFailed, "", "interrupted")
}

func TestCheckJSONOmitsFieldsThatDoNotApply(t *testing.T) {
	actual := newCLIHarness(t, nil).run("check", "--json", "taken-shop.com")

	row := decodeOutput[struct{ Results []map[string]any }](t, actual).Results[0]
	expected := []string{"checked_at", "domain", "input", "source", "status"}
	if fields := slices.Sorted(maps.Keys(row)); !slices.Equal(fields, expected) {
		t.Errorf("fields = %q, expected %q", fields, expected)
	}
}
