package cli

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/urfave/cli/v3"

	"namebeta-mcp/internal/app"
	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/cli/terminal"
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/tools/compareprices"
)

func (e *env) newPricesCommand() *cli.Command {
	return e.newToolCommand(e.runPrices, &cli.Command{
		Name:         "prices",
		Usage:        "Compare what registrars charge for a name",
		ArgsUsage:    "DOMAIN",
		ArgValidator: requireOneArgument,
		Description: `Ranks registrars by the cost of owning a name, and reports whether it is available.
A taken name is ranked by its renewal price.
The first run waits up to a minute for the price lists. Later runs use the cached lists.

Examples:
  namebeta-mcp prices kettlory.com
  namebeta-mcp prices kettlory.ai --currency EUR --years 5`,
		Flags: []cli.Flag{newCurrencyFlag(), newYearsFlag()},
	})
}

func (e *env) runPrices(ctx context.Context, cmd *cli.Command, services *app.Services) error {
	tool := compareprices.New(priceLoadingChecker{services.Checker, func() { e.refreshPrices(ctx, services.Catalog) }}, services.Catalog)
	out, err := callTool(ctx, tool, compareprices.Input{Domain: cmd.Args().First(), Currency: cmd.String("currency"), Years: cmd.Int("years")})
	if err != nil {
		return err
	}
	if err := e.printToolText(cmd, out, tool.Text(out)); err != nil {
		return err
	}
	switch {
	case ctx.Err() != nil:
		return errInterrupted
	case out.Status == availability.Unknown:
		return fmt.Errorf("the lookup of %s failed; try again, or run doctor", out.Domain)
	}
	return nil
}

// A priceLoadingChecker loads the price catalog concurrently with a check. The tool checks
// after validating its arguments and before comparing, so a usage error downloads nothing
// and a valid call waits for the slowest list.
type priceLoadingChecker struct {
	*availability.Checker
	loadPrices func()
}

func (s priceLoadingChecker) Check(ctx context.Context, n domain.Name, options availability.CheckOptions) availability.Result {
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(s.loadPrices)
	return s.Checker.Check(ctx, n, options)
}

// refreshPrices downloads the missing and stale price lists, and shows which are pending.
func (e *env) refreshPrices(ctx context.Context, catalog *price.Catalog) {
	var bar *terminal.Progress
	catalog.Refresh(ctx, func(pending []string) {
		switch {
		case len(pending) == 0:
			bar.Close()
			return
		case bar == nil:
			e.printToStderr("Fetching prices, for up to a minute: " + strings.Join(pending, ", ") + ".")
			bar = new(terminal.NewProgress(e.stderr, "", len(pending)))
		default:
			bar.Step()
		}
		bar.SetLabel("Waiting for " + pending[0])
	})
}
