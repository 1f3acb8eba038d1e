package cli

import (
	"context"
	"encoding/csv"
	"encoding/json/v2"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/urfave/cli/v3"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/tools/checkavailability"
)

func TestCheckCrossesAndFiltersNames(t *testing.T) {
	h := newCLIHarness(t, nil)
	for args, expected := range map[string]string{
		"kettlory brewly.net kettlory --tlds com,.io":      "kettlory.com available, kettlory.io available, brewly.net available, brewly.com available, brewly.io available",
		"taken-a.com kettlory.com kettlory":                "taken-a.com taken, kettlory.com available, kettlory.com available",
		"taken-a.com kettlory.com --only-available":        "kettlory.com available",
		"taken-a.com --only-available":                     "",
		"taken-a.com held-a.com --dns-only":                "taken-a.com taken, held-a.com unconfirmed",
		"taken-a.com kettlory --dns-only --only-available": "kettlory.com unconfirmed",
		"taken-a.com kettlory --expiring-within 36500":     "taken-a.com taken",
		"taken-a.com kettlory --expiring-within 0":         "",
	} {
		actual := h.run(strings.Fields("check --json " + args)...)
		if rows := decodeOutput[printedRows](t, actual).String(); rows != expected || actual.code != exitOK {
			t.Errorf("check %s = %q with exit %d, expected %q", args, rows, actual.code, expected)
		}
	}
	h.run("check", "kettlory", "--tlds", "@nope").assertOutput(t, exitUsage, "", `"@nope" is neither`)
	h.run("check", "kettlory", "--dns-only", "--details").assertOutput(t, exitUsage, "", "not both")
}

func TestCheckResumesFromEachFormat(t *testing.T) {
	h := newCLIHarness(t, nil)
	for format, truncatedLine := range map[string]string{"--jsonl": `{"input":"new.com","dom`, "--csv": "new.com,new.com,,available", "--json": ""} {
		saved := h.writeFile("saved", h.run("check", format, "--dns-only", "taken-a.com", "kettlory.com", "=!").stdout+truncatedLine)
		args := []string{"check", "--json", "--resume", saved, "taken-a.com", "kettlory.com", "=!", "new.com"}

		for flag, expected := range map[string]string{
			"--dns-only": "new.com unconfirmed",
			"--fresh":    "kettlory.com available, new.com available",
			"--details":  "taken-a.com taken, kettlory.com available, new.com available",
		} {
			if rows := decodeOutput[printedRows](t, h.run(append(args, flag)...)).String(); rows != expected {
				t.Errorf("resume of %s with %s = %q, expected %q", format, flag, rows, expected)
			}
		}
	}
	h.run("check", "a.com", "--resume", h.writeFile("names", "a.com\n")).assertOutput(t, exitUsage, "", "is not the output of check")
}

func TestCheckAppendsOnlyInTheFormatOfTheResumeFile(t *testing.T) {
	h := newCLIHarness(t, nil)
	formats := []string{"jsonl", "csv", "json"}
	for _, savedFormat := range formats {
		path := h.writeFile("saved", h.run("check", "--"+savedFormat, "taken-a.com").stdout)
		stdout, err := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0)
		if err != nil {
			t.Fatal(err)
		}
		defer stdout.Close()
		for _, format := range formats {
			cmd := &cli.Command{
				Flags:  []cli.Flag{&cli.StringFlag{Name: "resume", Value: path}, &cli.BoolFlag{Name: format, Value: true}},
				Action: func(_ context.Context, cmd *cli.Command) error { return validateAppendFormat(stdout, cmd) },
			}
			if err := cmd.Run(t.Context(), []string{"check"}); (err == nil) != (format == savedFormat && format != "json") {
				t.Errorf("append of %s to %s: error = %v", format, savedFormat, err)
			}
		}
	}
}

func TestCheckDetailsSumsEachNameOnce(t *testing.T) {
	actual := newCLIHarness(t, nil).runWithPriceSources([]*fakePriceSource{{name: "Acme", price: "10.25"}},
		"check", "--csv", "--details", "taken-a.com", "taken-b.com", "taken-b.com", "taken-c.org")

	records, err := csv.NewReader(strings.NewReader(actual.stdout)).ReadAll()
	if err != nil || len(records) != 5 || !strings.HasSuffix(strings.Join(records[1], ","), ",Acme,10.25,USD") {
		t.Errorf("records = %q, %v", records, err)
	}
	if summary := strings.Join(strings.Fields(actual.stderr), " "); !strings.Contains(summary, "Total 3 20.50 USD excludes 1 with no price") {
		t.Errorf("summary = %s", summary)
	}
}

func TestCheckJSONLPrintsOneRowPerLine(t *testing.T) {
	actual := newCLIHarness(t, nil).run("check", "--jsonl", "taken-a.com,taken-b.com")

	for line := range strings.Lines(actual.stdout) {
		var row savedRow
		if err := json.Unmarshal([]byte(line), &row); err != nil || row.Status != availability.Taken || strings.Count(actual.stdout, "\n") != 2 {
			t.Errorf("line %q of %q: %v", line, actual.stdout, err)
		}
	}
	actual.assertOutput(t, exitOK, "taken-b.com", "")
}

// BenchmarkCheckMillionNames measures everything that check --file --csv does besides the lookups.
func BenchmarkCheckMillionNames(b *testing.B) {
	var text strings.Builder
	for i := range maxInputCount {
		fmt.Fprintf(&text, "kettlory%d.com\n", i)
	}
	tlds := tld.NewTable(tld.Options{})
	checker := availability.NewChecker(tlds, availability.Sources{}, availability.Options{})
	pricer := checkavailability.NewPricer(price.NewCatalog(tlds, nil, price.Options{}), price.Query{})
	cmd := &cli.Command{Flags: []cli.Flag{&cli.StringFlag{Name: "file", Value: "-"}, &cli.BoolFlag{Name: "csv", Value: true}}, Action: func(context.Context, *cli.Command) error { return nil }}
	if err := cmd.Run(b.Context(), []string{"check"}); err != nil {
		b.Fatal(err)
	}
	result := availability.Result{Status: availability.Taken, Source: "dns", CheckedAt: time.Now()}
	for b.Loop() {
		e, builder := &env{stdin: strings.NewReader(text.String()), stdout: io.Discard}, newListBuilder(checker)
		if _, err := e.readInputs(cmd, builder, availability.ListOptions{}); err != nil {
			b.Fatal(err)
		}
		output := e.newCheckOutput(cmd, len(builder.inputs), false, func() {})
		var row checkavailability.Row
		for i, name := range builder.names {
			row = pricer.BuildRow(builder.inputs[i], name, result)
			output.addRow(i, &row)
		}
		if err := output.close(); err != nil || output.summary.printedCount != maxInputCount {
			b.Fatalf("printed %d rows: %v", output.summary.printedCount, err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*maxInputCount), "ns/name")
}
