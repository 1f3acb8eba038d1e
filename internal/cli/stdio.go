package cli

import (
	"context"

	"github.com/urfave/cli/v3"

	"namebeta-mcp/internal/app"
	"namebeta-mcp/internal/mcpserver/stdiotransport"
)

func (e *env) newStdioCommand() *cli.Command {
	return &cli.Command{
		Name:        "stdio",
		Usage:       "Serve a local MCP host on standard input and output",
		Description: "There is no auth and no quota. Logs go to standard error.",
		Flags:       e.cfg.ToolFlags(),
		Action: func(ctx context.Context, _ *cli.Command) error {
			services, err := app.NewServices(&e.cfg, e.newLogger())
			if err != nil {
				return err
			}
			defer services.Close()
			defer services.StartRefresh(ctx)()
			return stdiotransport.Serve(ctx, services.Server(), e.stdin, e.stdout)
		},
	}
}
