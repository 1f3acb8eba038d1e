package cli

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v3"

	"namebeta-mcp/internal/app"
	"namebeta-mcp/internal/config"
)

func (e *env) newVersionCommand() *cli.Command {
	return &cli.Command{
		Name:  "version",
		Usage: "Print the version",
		Action: func(context.Context, *cli.Command) error {
			_, err := fmt.Fprintln(e.stdout, config.Program, app.Version())
			return err
		},
	}
}
