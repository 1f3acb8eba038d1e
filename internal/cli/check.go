package cli

import (
	"context"
	"fmt"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/urfave/cli/v3"

	"namebeta-mcp/internal/app"
	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
	"namebeta-mcp/tools/checkavailability"
)

const (
	maxExpiryDays = 36_500
	// maxStreamPriceWait is how long --jsonl delays its first row for price lists that are not cached yet.
	maxStreamPriceWait = 500 * time.Millisecond
)

// checkFlagConflicts are the pairs of flags that contradict each other.
var checkFlagConflicts = [][2]string{
	{"json", "csv"}, {"json", "jsonl"}, {"jsonl", "csv"},
	{"dns-only", "details"}, {"dns-only", "expiring-within"}, {"only-available", "expiring-within"},
}

func (e *env) newCheckCommand() *cli.Command {
	return e.newToolCommand(e.runCheck, &cli.Command{
		Name:      "check",
		Usage:     "Check whether names are available",
		ArgsUsage: "NAME...",
		Description: `Checks up to a million names, URLs or e-mail addresses. A name with no dot means .com.
Only the status "available" confirms availability. The first run waits up to 3 seconds for price lists.
An interrupted run prints its completed rows.

Examples:
  namebeta-mcp check kettlory.com kettlory.io bücher.de
  namebeta-mcp check kettlory brewly --tlds @tech --only-available
  namebeta-mcp check --file portfolio.csv --expiring-within 90
  namebeta-mcp check --file names.txt --jsonl --resume results.jsonl >> results.jsonl

Exits 0 on success, 1 if any lookup failed, and 2 for a usage error.`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "file", Aliases: []string{"f"}, TakesFile: true,
				Usage: "Also check the names in `PATH`, a plain list or a CSV; - is standard input."},
			&cli.StringFlag{Name: "column", Usage: "The file's column of names, by its `HEADING` or its number from 1."},
			&cli.StringFlag{Name: "encoding", DefaultText: "UTF-8", Usage: "The `NAME` of the file's encoding, such as windows-1252."},
			&cli.StringSliceFlag{Name: "tlds", Config: cli.StringConfig{TrimSpace: true},
				Usage: "Check each name under these `SUFFIXES`, separated by commas. Presets: " + strings.Join(tld.Presets, ", ") + "."},
			&cli.StringFlag{Name: "resume", TakesFile: true, Usage: "Skip the names that `FILE`, the JSONL, CSV or JSON of an earlier run, has answered."},
			&cli.BoolFlag{Name: "dns-only", Usage: "Query no registry. A name that DNS does not have is unconfirmed."},
			&cli.BoolFlag{Name: "only-available", Usage: "Print only the available names or, with --dns-only, the unconfirmed ones."},
			&cli.BoolFlag{Name: "details", Usage: "Add each taken name's registrar, expiry date and lowest renewal price."},
			&cli.IntFlag{Name: "expiring-within", HideDefault: true, Config: cli.IntegerConfig{Base: 10}, Validator: validateExpiryDays,
				Usage: "Print only the names that have expired, or will within `DAYS`. Implies --details."},
			&cli.BoolFlag{Name: "fresh", Usage: "Bypass the cache and the zone index."},
			newCurrencyFlag(),
			&cli.BoolFlag{Name: "csv", Usage: "Print the rows as CSV."},
			&cli.BoolFlag{Name: "jsonl", Usage: "Print each row as a line of JSON, as soon as it is decided."},
		},
	})
}

func validateExpiryDays(days int) error {
	if days < 0 || days > maxExpiryDays {
		return fmt.Errorf("it must be from 0 to %d", maxExpiryDays)
	}
	return nil
}

// runCheck reads the names (check_input.go), checks them, and streams the rows (check_output.go).
func (e *env) runCheck(ctx context.Context, cmd *cli.Command, services *app.Services) error {
	for _, pair := range checkFlagConflicts {
		if isEnabled := func(flag string) bool { return cmd.IsSet(flag) && cmd.Value(flag) != false }; isEnabled(pair[0]) && isEnabled(pair[1]) {
			return usageErrorf("specify --%s or --%s, not both", pair[0], pair[1])
		}
	}
	if err := validateAppendFormat(e.stdout, cmd); err != nil {
		return err
	}
	options := availability.ListOptions{DNSOnly: cmd.Bool("dns-only")}
	options.Fresh, options.Details = cmd.Bool("fresh"), cmd.Bool("details") || cmd.IsSet("expiring-within")
	list, err := e.loadCheckList(ctx, cmd, services, options)
	if err != nil {
		return err
	}
	ctx, stop := cancelOnHangup(ctx)
	defer stop()
	getPricer, waitForPrices, err := startPricer(ctx, cmd, services, list.names)
	if err != nil {
		return err
	}
	defer waitForPrices()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	output := e.newCheckOutput(cmd, len(list.inputs), options.Details, cancel)
	if output.progress != nil {
		options.OnEstimate = output.setEstimate
	}
	for _, i := range list.invalidIndexes {
		output.addRow(int(i), new(buildInvalidRow(services, list.inputs[i])))
	}
	var row checkavailability.Row
	services.Checker.CheckList(ctx, list.names, options, func(nameIndex int, result availability.Result) {
		for i := list.lastInputIndexes[nameIndex]; i >= 0; i = list.previousInputIndexes[i] {
			row = getPricer(result.Status != availability.Taken || result.HasDetails).BuildRow(list.inputs[i], list.names[nameIndex], result)
			output.addRow(int(i), &row)
		}
		if row.Registration != nil && output.isSelected(&row) {
			output.summary.addRenewal(row.Registration) // once, even if the list repeats the name
		}
	})
	if err := output.close(); err != nil {
		return err
	}
	return e.finishCheck(cmd, &output.summary, len(list.inputs))
}

// finishCheck prints the notes on a run, and returns the error that determines its exit code.
func (e *env) finishCheck(cmd *cli.Command, summary *checkSummary, inputCount int) error {
	if cmd.Bool("csv") {
		e.printToStderr(checkavailability.FormatPriceNotes(summary.pricedRows)...)
	}
	summaryWriter := e.stderr
	if isTableOutput(cmd) {
		summaryWriter = e.stdout
	}
	if err := summary.writeRenewals(summaryWriter); err != nil {
		return err
	}
	if slices.ContainsFunc(summary.pricedRows, func(row checkavailability.Row) bool { return row.PricesLoading }) {
		e.printToStderr("To fetch the remaining price lists, run namebeta-mcp tlds or namebeta-mcp prices.")
	}
	if uncheckedCount := inputCount - summary.rowCount; uncheckedCount > 0 {
		return fmt.Errorf("%w: %d of %d names were not checked; --resume continues from saved JSONL, CSV or JSON", errInterrupted, uncheckedCount, inputCount)
	}
	if summary.rowCount > checkavailability.MaxDomains || summary.printedCount < summary.rowCount {
		e.printToStderr(summary.formatCounts())
	}
	if summary.noExpiryCount > 0 && cmd.IsSet("expiring-within") {
		e.printToStderr(fmt.Sprintf("Note: omitted %s with no known expiry date; use --details instead.", formatNameCount(summary.noExpiryCount)))
	}
	if summary.failedCount > 0 {
		return fmt.Errorf("%d of %d lookups failed; try again, or run doctor", summary.failedCount, summary.rowCount)
	}
	return nil
}

// cancelOnHangup makes SIGHUP cancel ctx until stop is called, unless it is ignored, as under nohup.
// A closing terminal may send it twice, so a second one does not terminate the process.
func cancelOnHangup(ctx context.Context) (_ context.Context, stop func()) {
	if signal.Ignored(syscall.SIGHUP) {
		return context.WithCancel(ctx)
	}
	return signal.NotifyContext(ctx, syscall.SIGHUP)
}

// startPricer loads the price lists during the lookups. getPricer, which is not safe for concurrent
// use, blocks if needsPrice until they are loaded, or for --jsonl at most until maxStreamPriceWait has elapsed.
func startPricer(ctx context.Context, cmd *cli.Command, services *app.Services, names []domain.Name) (getPricer func(needsPrice bool) *checkavailability.Pricer, wait func(), err error) {
	query := price.Query{Currency: money.USD}
	newPricer := func() *checkavailability.Pricer { return checkavailability.NewPricer(services.Catalog, query) }
	initialPricer := newPricer()
	if cmd.Bool("dns-only") && !cmd.IsSet("currency") {
		return func(bool) *checkavailability.Pricer { return initialPricer }, func() {}, nil // no row will have a price
	}
	waitForQuery, err := startPriceLoad(ctx, cmd, services.Catalog)
	if err != nil {
		return nil, nil, err
	}
	// An invalid currency must fail before any output, and a price list may show that a suffix has gone on sale.
	if cmd.IsSet("currency") || slices.ContainsFunc(names, func(name domain.Name) bool {
		return services.Checker.ClassifySuffix(name.Suffix()) == availability.NotOnSale
	}) {
		if query, err = waitForQuery(); err != nil {
			return nil, nil, err
		}
	}
	loaded := make(chan struct{})
	go func() {
		defer close(loaded)
		_, _ = waitForQuery() // it fails only for a currency other than the default
	}()
	timeout := make(chan struct{})
	if cmd.Bool("jsonl") {
		time.AfterFunc(maxStreamPriceWait, func() { close(timeout) })
	}
	var pricer *checkavailability.Pricer
	return func(needsPrice bool) *checkavailability.Pricer {
		if !needsPrice {
			return initialPricer
		}
		if pricer == nil {
			select {
			case <-loaded:
				pricer = newPricer()
			case <-timeout:
				return newPricer() // a Pricer retains the prices that it has read
			}
		}
		return pricer
	}, func() { <-loaded }, nil
}
