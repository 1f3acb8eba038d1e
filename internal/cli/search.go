package cli

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/urfave/cli/v3"

	"namebeta-mcp/internal/app"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/tools/searchdomains"
)

func (e *env) newSearchCommand() *cli.Command {
	return e.newToolCommand(e.runSearch, &cli.Command{
		Name:      "search",
		Usage:     "Find available domains for a name or phrase",
		ArgsUsage: "NAME...",
		Description: `Tries a name under popular suffixes, as a domain hack, and with common affixes.
Several words make one name; --names takes up to 100. DNS screens up to 1,000
candidates, and registries confirm the best. Available names come first.

Examples:
  namebeta-mcp search kettlory
  namebeta-mcp search blue kettle --tlds com,io,co.uk --max-price 20 --only-available
  namebeta-mcp search --names kettlory,brewly,steepwise --tlds @tech --max-renewal 30 --currency EUR`,
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "names", Config: cli.StringConfig{TrimSpace: true}, Usage: "More `NAMES` to try, best first, separated by commas."},
			&cli.StringSliceFlag{Name: "tlds", Config: cli.StringConfig{TrimSpace: true}, DefaultText: tld.PresetPopular,
				Usage: "`SUFFIXES` to try, separated by commas. Presets: " + strings.Join(tld.Presets, ", ") + "."},
			&cli.StringSliceFlag{Name: "label-prefixes", DefaultText: "common ones",
				Usage: "`WORDS` to put before each name, separated by commas. \"\" means none."},
			&cli.StringSliceFlag{Name: "label-suffixes", DefaultText: "common ones",
				Usage: "`WORDS` to put after each name, separated by commas. \"\" means none."},
			newPriceLimitFlag("max-price", "the first year"),
			newPriceLimitFlag("max-renewal", "each later year"),
			newCurrencyFlag(),
			&cli.IntFlag{Name: "limit", Value: searchdomains.MaxRows, Config: cli.IntegerConfig{Base: 10}, Validator: newRangeValidator(searchdomains.MaxRows),
				Usage: "Stop at `N` available names, from 1 to 60."},
			&cli.BoolFlag{Name: "only-available", Usage: "Omit names that are not available."},
		},
	})
}

func (e *env) runSearch(ctx context.Context, cmd *cli.Command, services *app.Services) error {
	if !cmd.Args().Present() && !cmd.IsSet("names") {
		return usageErrorf("specify a name or a phrase to search for")
	}
	in := searchdomains.Input{
		Name:          strings.Join(cmd.Args().Slice(), " "),
		Names:         cmd.StringSlice("names"),
		TLDs:          cmd.StringSlice("tlds"),
		MaxPrice:      cmd.Float("max-price"),
		MaxRenewal:    cmd.Float("max-renewal"),
		Currency:      cmd.String("currency"),
		OnlyAvailable: cmd.Bool("only-available"),
		Limit:         cmd.Int("limit"),
	}
	if cmd.IsSet("label-prefixes") {
		in.LabelPrefixes = cmd.StringSlice("label-prefixes")
	}
	if cmd.IsSet("label-suffixes") {
		in.LabelSuffixes = cmd.StringSlice("label-suffixes")
	}

	stop := startBackgroundRefresh(ctx, services.Catalog)
	out, err := callTool(ctx, searchdomains.New(services.TLDs, services.Checker, services.Catalog), in)
	pendingSources := stop()
	if err != nil {
		return err
	}
	if err := e.printResult(cmd, out, func() error { return e.writeRows(out.Results, out.FormatNotes()...) }); err != nil {
		return err
	}
	if len(pendingSources) > 0 {
		e.printToStderr("Note: did not wait for the price lists of " + strings.Join(pendingSources, ", ") + ". The prices command waits, and caches them for later searches.")
	}
	switch {
	case ctx.Err() != nil:
		return errInterrupted
	case out.FailedCount > 0:
		return fmt.Errorf("%d of %d lookups failed; try again, or run doctor", out.FailedCount, out.Checked)
	}
	return nil
}

// startBackgroundRefresh refreshes catalog until stop is called. Stop returns the sources
// whose downloads were still pending.
func startBackgroundRefresh(ctx context.Context, catalog *price.Catalog) (stop func() (pendingSources []string)) {
	ctx, cancel := context.WithCancel(ctx)
	var (
		wg             sync.WaitGroup
		pendingSources []string
	)
	wg.Go(func() {
		catalog.Refresh(ctx, func(pending []string) {
			if ctx.Err() == nil {
				pendingSources = pending
			}
		})
	})
	return func() []string {
		cancel()
		wg.Wait()
		return pendingSources
	}
}
