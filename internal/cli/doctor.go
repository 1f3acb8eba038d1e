package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/urfave/cli/v3"

	"namebeta-mcp/internal/app"
	"namebeta-mcp/internal/cli/doctor"
	"namebeta-mcp/internal/cli/terminal"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/store"
)

var severityStyles = map[doctor.Severity]terminal.Style{doctor.OK: terminal.StyleSuccess, doctor.Warning: terminal.StyleWarning, doctor.Failed: terminal.StyleError}

func (e *env) newDoctorCommand() *cli.Command {
	return &cli.Command{
		Name:  "doctor",
		Usage: "Check each upstream and the store, and suggest fixes",
		Description: `Checks DNS, a sample of registries, IANA's files, each price source, the zone indexes and the store.
Run it with the server's flags and environment variables. It takes up to a minute.

Examples:
  namebeta-mcp doctor
  namebeta-mcp doctor --redis redis://localhost:6379 --json

Exits 1 if a check failed. A warning means that there is a fallback.`,
		Flags:  append([]cli.Flag{&cli.BoolFlag{Name: "json", Usage: "Print the report as JSON."}}, e.cfg.DoctorFlags()...),
		Action: e.withServices(e.runDoctor),
	}
}

func (e *env) runDoctor(ctx context.Context, cmd *cli.Command, services *app.Services) error {
	checks := doctor.NewChecks(doctor.Dependencies{
		TLDs: services.TLDs, DNS: services.DNS, RDAP: services.Sources.RDAP, WHOIS: services.Sources.WHOIS, Catalog: services.Catalog,
		Zones: services.Sources.Zones,
		HTTP:  services.HTTP, IANAOrigin: tld.IANAOrigin, Storage: e.cfg.Storage, Budgets: services.Budgets,
		OpenStore: func(ctx context.Context, log *slog.Logger) (store.Backend, error) {
			return app.OpenStore(ctx, e.cfg.Storage, false, log)
		},
	})
	bar := terminal.NewProgress(e.stderr, "Checking, for up to a minute", len(checks))
	report := doctor.Run(ctx, checks, bar.Step)
	bar.Close()
	if ctx.Err() != nil {
		return errInterrupted // canceled checks would be reported as failures
	}
	if err := e.printResult(cmd, report, func() error { return e.writeReport(report) }); err != nil {
		return err
	}
	if !report.Healthy {
		return errors.New("some checks failed")
	}
	return nil
}

// writeReport numbers the fixes beneath the table, since many rows often share one.
func (e *env) writeReport(report doctor.Report) error {
	table := terminal.Table{Columns: []terminal.Column{{Title: "CHECK"}, {Title: "RESULT"}, {Title: "FIX"}, {Title: "DETAIL"}}}
	var fixes, notes []string
	for _, f := range report.Findings {
		reference := ""
		if f.Fix != "" {
			if !slices.Contains(fixes, f.Fix) {
				fixes = append(fixes, f.Fix)
				notes = append(notes, fmt.Sprintf("[%d] %s", len(fixes), f.Fix))
			}
			reference = fmt.Sprintf("[%d]", slices.Index(fixes, f.Fix)+1)
		}
		table.Rows = append(table.Rows, []terminal.Cell{{Text: f.Check}, {Text: string(f.Severity), Style: severityStyles[f.Severity]}, {Text: reference}, {Text: f.Detail}})
	}
	return e.writeTable(table, notes)
}
