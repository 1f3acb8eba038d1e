package cli

import (
	"context"
	"strings"

	"github.com/urfave/cli/v3"

	"namebeta-mcp/internal/app"
	"namebeta-mcp/internal/cli/terminal"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/tools/listtldprices"
)

func (e *env) newTLDsCommand() *cli.Command {
	return e.newToolCommand(e.runTLDs, &cli.Command{
		Name:      "tlds",
		Usage:     "Compare TLDs by price",
		ArgsUsage: "[TLD...]",
		Description: `Ranks the given suffixes, or all that have a price, by their best list price. It checks no name.
The first run waits up to a minute for the price lists. Later runs use the cached lists.

Examples:
  namebeta-mcp tlds com io co.uk --currency EUR
  namebeta-mcp tlds --sort renew --limit 20
  namebeta-mcp tlds @tech --max-renewal 30`,
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "tlds", Usage: "A comma-separated `LIST` of suffixes or presets, in addition to the arguments."},
			&cli.StringFlag{Name: "sort", Value: "total", Usage: "Rank by `KEY`: total, register (the first year) or renew."},
			newPriceLimitFlag("max-price", "the first year"),
			newPriceLimitFlag("max-renewal", "each later year"),
			newCurrencyFlag(),
			newYearsFlag(),
			&cli.IntFlag{Name: "limit", Value: listtldprices.MaxLimit, DefaultText: "all", Config: cli.IntegerConfig{Base: 10},
				Validator: newRangeValidator(listtldprices.MaxLimit), Usage: "Show the `N` cheapest."},
		},
	})
}

func (e *env) runTLDs(ctx context.Context, cmd *cli.Command, services *app.Services) error {
	input := listtldprices.Input{
		Sort: price.SortKey(cmd.String("sort")), MaxPrice: cmd.Float("max-price"), MaxRenewal: cmd.Float("max-renewal"),
		Currency: cmd.String("currency"), Years: cmd.Int("years"), Limit: cmd.Int("limit"),
	}
	for _, argument := range append(cmd.Args().Slice(), cmd.StringSlice("tlds")...) {
		input.TLDs = append(input.TLDs, strings.Fields(strings.ReplaceAll(argument, ",", " "))...)
	}
	tool := listtldprices.New(services.TLDs, services.Catalog)
	// Run follows validation, so a usage error downloads nothing.
	listPrices := tool.Run
	tool.Run = func(ctx context.Context, input listtldprices.Input) (listtldprices.Output, error) {
		if e.refreshPrices(ctx, services.Catalog); ctx.Err() != nil {
			return listtldprices.Output{}, ctx.Err()
		}
		return listPrices(ctx, input)
	}
	out, err := callTool(ctx, tool, input)
	if err != nil {
		return err
	}
	return e.printResult(cmd, out, func() error { return e.writeTable(buildTLDTable(out.Results), out.FormatNotes()) })
}

func buildTLDTable(rows []listtldprices.Row) terminal.Table {
	table := terminal.Table{Columns: []terminal.Column{
		{Title: "TLD"}, {Title: "FIRST YEAR", AlignRight: true}, {Title: "RENEWAL", AlignRight: true}, {Title: "TOTAL", AlignRight: true},
		{Title: "REGISTRAR"}, {Title: "NOTES"},
	}}
	for _, row := range rows {
		table.Rows = append(table.Rows, []terminal.Cell{
			{Text: "." + row.TLD}, {Text: row.Register.String()}, {Text: row.Renew.String()}, {Text: row.Total.String()},
			{Text: row.Registrar}, {Text: strings.Join(row.FormatNotes(), "; ")},
		})
	}
	return table
}
