package cli

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v3"

	"namebeta-mcp/internal/sandbox"
)

const sandboxBanner = `The sandbox is at %[1]s/mcp. Its registries and prices are simulated. Ctrl-C stops it.

Check three names:

  %[2]s

Or connect a client. OAuth consent is automatic:

  claude mcp add --transport http namebeta-sandbox %[1]s/mcp

The prefixes taken-, held-, premium- and flaky- simulate those states. Other names are available.
The report on the command above:      %[3]s
The report on your client:            %[1]s/report
Scenarios, and every error on demand: %[1]s/

`

func (e *env) newSandboxCommand() *cli.Command {
	return &cli.Command{
		Name:  "sandbox",
		Usage: "Run the server on simulated registries, to try it or to test a client",
		Description: "It needs no network and stores nothing. Its home page lists its names, tokens and scenarios.\n" +
			"Anyone who can reach it may sign in. Logs go to standard error, as JSON.",
		Flags: append(e.cfg.SandboxFlags(),
			&cli.BoolFlag{Name: "stdio", Local: true, Usage: "Serve the simulated tools on standard input and output, with no scenarios."}),
		Commands: []*cli.Command{e.newSandboxTestCommand()},
		Action: func(ctx context.Context, cmd *cli.Command) error {
			if cmd.Bool("stdio") {
				return sandbox.ServeStdio(ctx, e.stdin, e.stdout, e.newLogger())
			}
			return sandbox.Serve(ctx, &e.cfg, func(origin string) {
				example := sandbox.BuildExample(origin, "")
				fmt.Fprintf(e.stdout, sandboxBanner, origin, example.Curl, example.ReportURL)
			}, e.newLogger())
		},
	}
}
