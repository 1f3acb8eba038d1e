package cli

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"namebeta-mcp/internal/app"
	"namebeta-mcp/internal/cli/terminal"
	"namebeta-mcp/internal/mcpserver"
	"namebeta-mcp/internal/mcpserver/schema"
)

var errInterrupted = errors.New("interrupted")

type serviceAction func(context.Context, *cli.Command, *app.Services) error

// newToolCommand completes cmd, a command that calls an MCP tool, with --json, the
// configuration flags and run as its action.
func (e *env) newToolCommand(run serviceAction, cmd *cli.Command) *cli.Command {
	jsonFlag := &cli.BoolFlag{Name: "json", Usage: "Print the result as JSON, exactly as the MCP tool returns it."}
	cmd.Flags = slices.Concat(cmd.Flags, []cli.Flag{jsonFlag}, e.cfg.ToolFlags())
	cmd.HideHelpCommand = true // "help" is a valid domain label
	cmd.Action = e.withServices(run)
	return cmd
}

// withServices returns an action that builds the services, calls run and closes them. The
// command prints its own errors, so logs are discarded unless the level is debug.
func (e *env) withServices(run serviceAction) cli.ActionFunc {
	return func(ctx context.Context, cmd *cli.Command) error {
		log := slog.New(slog.DiscardHandler)
		if e.cfg.LogLevel <= slog.LevelDebug {
			log = e.newLogger()
		}
		services, err := app.NewServices(&e.cfg, log)
		if err != nil {
			return err
		}
		defer services.Close()
		return run(ctx, cmd, services)
	}
}

// callTool calls tool, and converts a validation failure to a usage error.
func callTool[In, Out any](ctx context.Context, tool *mcpserver.Tool[In, Out], in In) (Out, error) {
	out, err := tool.Call(ctx, in)
	if err != nil && ctx.Err() != nil {
		return out, errInterrupted
	}
	if argumentErr, ok := errors.AsType[*mcpserver.ArgumentError](err); ok {
		return out, usageErrorf("%s", formatViolations(argumentErr.Violations))
	}
	return out, err
}

// formatViolations returns one "path: message" line per violation.
func formatViolations(violations []schema.Violation) string {
	lines := make([]string, len(violations))
	for i, violation := range violations {
		lines[i] = terminal.SanitizeText(cmp.Or(violation.Path, "arguments") + ": " + violation.Message)
	}
	return strings.Join(lines, "\n")
}
