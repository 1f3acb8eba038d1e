package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v3"

	"namebeta-mcp/internal/app"
	"namebeta-mcp/internal/cli/terminal"
	"namebeta-mcp/internal/lookup/dns"
	"namebeta-mcp/tools/lookupdns"
)

func (e *env) newDNSCommand() *cli.Command {
	return e.newToolCommand(e.runDNS, &cli.Command{
		Name:         "dns",
		Usage:        "Show a host's DNS records",
		ArgsUsage:    "HOST",
		ArgValidator: requireOneArgument,
		Description: `Shows the public DNS records of any host. A name with none may still be registered.

Examples:
  namebeta-mcp dns google.com
  namebeta-mcp dns _dmarc.google.com --types txt`,
		Flags: []cli.Flag{&cli.StringSliceFlag{Name: "types", Config: cli.StringConfig{TrimSpace: true}, DefaultText: "all",
			Usage: "Record `TYPES`, separated by commas: " + strings.Join(dns.Types, ", ") + "."}},
	})
}

func (e *env) runDNS(ctx context.Context, cmd *cli.Command, services *app.Services) error {
	in := lookupdns.Input{Domain: cmd.Args().First()}
	for _, t := range cmd.StringSlice("types") {
		if !slices.Contains(dns.Types, strings.ToUpper(t)) {
			return usageErrorf("--types: %q is not one of %s", t, strings.Join(dns.Types, ", "))
		}
		in.Types = append(in.Types, strings.ToUpper(t))
	}
	out, err := callTool(ctx, lookupdns.New(services.TLDs, services.DNS, lookupdns.Options{}), in)
	if err != nil {
		return err
	}
	table := terminal.Table{Columns: []terminal.Column{{Title: "NAME"}, {Title: "TYPE"}, {Title: "TTL", AlignRight: true}, {Title: "VALUE"}}}
	for _, r := range out.Records {
		table.Rows = append(table.Rows, []terminal.Cell{{Text: r.Name}, {Text: r.Type}, {Text: strconv.FormatUint(uint64(r.TTL), 10)}, {Text: r.Value}})
	}
	if err := e.printResult(cmd, out, func() error { return e.writeTable(table, out.FormatNotes()) }); err != nil {
		return err
	}
	if len(out.Failed) > 0 {
		return fmt.Errorf("the lookup failed for %s", strings.Join(out.Failed, ", "))
	}
	return nil
}
