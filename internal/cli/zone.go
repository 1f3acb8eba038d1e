package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v3"

	"namebeta-mcp/internal/app"
	"namebeta-mcp/internal/cli/terminal"
	"namebeta-mcp/internal/lookup/zoneindex"
	"namebeta-mcp/internal/lookup/zoneindex/zonesync"
)

func (e *env) newZoneCommand() *cli.Command {
	return &cli.Command{
		Name:  "zone",
		Usage: `Manage the zone index, which answers "taken" with no query`,
		Commands: []*cli.Command{{
			Name:  "import",
			Usage: "Index zone files, plain or gzipped",
			Description: "Each file has one fully qualified record per line, and its SOA first and last, as CZDS and `dig AXFR` write.\n" +
				"A running server starts to use the new index within seconds.",
			ArgsUsage: "FILE...",
			Flags: append([]cli.Flag{&cli.BoolFlag{Name: "force", Usage: "Replace the current index even with a shrunken or expired zone."}},
				e.cfg.ZoneFlags()...),
			Action: e.runZoneImport,
		}, {
			Name:  "sync",
			Usage: "Download and index zones, each at most once in 24 hours",
			Description: `Examples:
  namebeta-mcp zone sync --tlds se,nu,ee
  NAMEBETA_CZDS_PASSWORD=... namebeta-mcp zone sync --czds-user you@example.com --tlds com,net`,
			Flags:  e.cfg.ZoneSyncFlags(),
			Action: e.runZoneSync,
		}, {
			Name:   "list",
			Usage:  "Verify each index, and show its size and age",
			Flags:  append([]cli.Flag{&cli.BoolFlag{Name: "json", Usage: "Print the list as JSON."}}, e.cfg.ZoneFlags()...),
			Action: e.runZoneList,
		}},
	}
}

func (e *env) runZoneImport(ctx context.Context, cmd *cli.Command) error {
	if !cmd.Args().Present() {
		return usageErrorf("usage: %s [options] %s", cmd.FullName(), cmd.ArgsUsage)
	}
	for _, path := range cmd.Args().Slice() {
		if _, err := os.Stat(path); err != nil {
			return app.UsageError{Err: err}
		}
	}
	directory, err := app.GetZoneDirectory(&e.cfg)
	if err != nil {
		return err
	}
	importer, err := zoneindex.OpenImporter(ctx, directory)
	if err != nil {
		return err
	}
	defer importer.Close()
	failureCount := 0
	for _, path := range cmd.Args().Slice() {
		info, err := importZoneFile(ctx, importer, path, cmd.Bool("force"))
		switch {
		case err == nil:
			e.printImport(info)
			continue
		case ctx.Err() != nil:
			return errInterrupted
		case errors.Is(err, zoneindex.ErrRegression):
			err = fmt.Errorf("%w (--force replaces it)", err)
		}
		failureCount++
		e.printToStderr(fmt.Sprintf("%s: %v", path, err))
	}
	if failureCount > 0 {
		return fmt.Errorf("%d of %d files were refused", failureCount, cmd.NArg())
	}
	return nil
}

func importZoneFile(ctx context.Context, importer *zoneindex.Importer, path string, isForced bool) (zoneindex.Info, error) {
	file, err := os.Open(path)
	if err != nil {
		return zoneindex.Info{}, err
	}
	defer file.Close()
	fileInfo, err := file.Stat()
	if err != nil {
		return zoneindex.Info{}, err
	}
	options := zoneindex.ImportOptions{Force: isForced}
	if fileInfo.Mode().IsRegular() { // a pipe's time is that of the import
		options.FallbackTime = fileInfo.ModTime()
	}
	return importer.Import(ctx, file, options)
}

func (e *env) printImport(info zoneindex.Info) {
	fmt.Fprintf(e.stdout, ".%s: imported %s\n", info.Suffix, info.FormatSummary())
	if info.IsExpired(time.Now()) {
		e.printToStderr("." + info.Suffix + ": the zone is over 48 hours old, so its index is not used")
	}
}

func (e *env) runZoneSync(ctx context.Context, _ *cli.Command) error {
	options, err := app.NewZoneSyncOptions(&e.cfg)
	if err != nil {
		return err
	}
	hasFailure := false
	err = zonesync.Sync(ctx, options, func(result zonesync.Result) {
		switch {
		case result.Err != nil:
			hasFailure = true
			e.printToStderr(result.Err.Error())
		case result.Info.NameCount > 0:
			e.printImport(result.Info)
		default:
			fmt.Fprintf(e.stdout, ".%s: already downloaded; the next download is allowed at %s\n", result.Suffix, result.NextDownload.UTC().Format(time.RFC3339))
		}
	})
	switch {
	case ctx.Err() != nil:
		return errInterrupted
	case err == nil && hasFailure:
		return errors.New("some zones were not updated")
	}
	return err
}

// A zoneRow is one entry of `zone list --json`.
type zoneRow struct {
	TLD        string    `json:"tld"`
	Status     string    `json:"status"` // ok, expired or refused
	NameCount  int       `json:"names"`
	SizeBytes  int       `json:"size_bytes"`
	Serial     uint32    `json:"serial"`
	Time       time.Time `json:"zone_time,omitzero"`
	AgeSeconds *int      `json:"age_seconds,omitzero"`
	Error      string    `json:"error,omitzero"`
}

func newZoneRow(state zoneindex.State) zoneRow {
	if state.Err != nil {
		return zoneRow{TLD: state.Suffix, Status: "refused", Error: state.Err.Error()}
	}
	row := zoneRow{TLD: state.Suffix, Status: "ok", NameCount: state.NameCount, SizeBytes: state.SizeBytes, Serial: state.Serial,
		Time: state.Time, AgeSeconds: new(int(time.Since(state.Time).Seconds()))}
	if state.IsExpired(time.Now()) {
		row.Status = "expired"
	}
	return row
}

func (e *env) runZoneList(_ context.Context, cmd *cli.Command) error {
	directory, err := app.GetZoneDirectory(&e.cfg)
	if err != nil {
		return err
	}
	states, err := zoneindex.NewSet(directory, slog.New(slog.DiscardHandler)).List()
	if err != nil {
		return err
	}
	rows := make([]zoneRow, len(states))
	for i, state := range states {
		rows[i] = newZoneRow(state)
	}
	return e.printResult(cmd, map[string][]zoneRow{"zones": rows}, func() error { return e.writeZoneTable(directory, rows) })
}

func (e *env) writeZoneTable(directory string, rows []zoneRow) error {
	if len(rows) == 0 {
		return terminal.WriteLines(e.stdout, "No zone index in "+directory+". See zone import and zone sync.")
	}
	table := terminal.Table{Columns: []terminal.Column{{Title: "TLD"}, {Title: "STATUS"},
		{Title: "NAMES", AlignRight: true}, {Title: "SIZE", AlignRight: true}, {Title: "AGE", AlignRight: true}, {Title: "ZONE TIME"}}}
	var notes []string
	for _, row := range rows {
		cells := []terminal.Cell{{Text: row.TLD}, {Text: row.Status}, {}, {}, {}, {}}
		if row.Error != "" {
			notes = append(notes, row.Error)
		} else {
			cells[2].Text, cells[3].Text = humanize.Comma(int64(row.NameCount)), humanize.Bytes(uint64(row.SizeBytes))
			cells[4].Text, cells[5].Text = fmt.Sprintf("%.1f h", time.Since(row.Time).Hours()), row.Time.Format(time.RFC3339)
		}
		table.Rows = append(table.Rows, cells)
	}
	return e.writeTable(table, notes)
}
