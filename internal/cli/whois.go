package cli

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v3"

	"namebeta-mcp/internal/app"
	"namebeta-mcp/internal/availability"
	"namebeta-mcp/tools/lookupwhois"
)

func (e *env) newWhoisCommand() *cli.Command {
	return e.newToolCommand(e.runWhois, &cli.Command{
		Name:         "whois",
		Usage:        "Show a name's registration",
		ArgsUsage:    "DOMAIN",
		ArgValidator: requireOneArgument,
		Description: `Shows the registrar, dates, statuses and name servers, from RDAP or WHOIS,
with an estimate of when a lapsing name drops, and any sale listing.
It never shows the registrant's name or contact details.

Examples:
  namebeta-mcp whois google.com
  namebeta-mcp whois https://www.bbc.co.uk/news --json`,
	})
}

func (e *env) runWhois(ctx context.Context, cmd *cli.Command, services *app.Services) error {
	tool := lookupwhois.New(services.Checker)
	out, err := callTool(ctx, tool, lookupwhois.Input{Domain: cmd.Args().First()})
	if err != nil {
		return err
	}
	if err := e.printToolText(cmd, out, tool.Text(out)); err != nil {
		return err
	}
	if out.Status == availability.Taken && out.Reason != "" && !out.HasRecord() {
		return fmt.Errorf("the registry returned no record of %s; try again, or run doctor", out.Domain)
	}
	return nil
}
