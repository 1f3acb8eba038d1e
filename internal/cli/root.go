// Package cli parses the command line, runs a command and determines the exit code. Each
// command has its own file, and is listed in newRootCommand.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"time"

	"github.com/urfave/cli/v3"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/app"
	"namebeta-mcp/internal/cli/logging"
	"namebeta-mcp/internal/config"
)

// The exit codes.
const (
	exitOK     = 0
	exitFailed = 1
	exitUsage  = 2
)

// logFlushTimeout is how long an exit waits for a stalled log reader.
const logFlushTimeout = time.Second

// An env holds the configuration and standard streams that every command uses.
type env struct {
	cfg    config.Config
	stdin  io.Reader
	stdout io.Writer
	stderr io.Writer

	// logWriter buffers the logs for stderr.
	logWriter *logging.Writer

	// parsed is set once the flags and variables have all been accepted.
	parsed bool
}

// usageErrorf reports an error in the arguments, flags or environment variables.
func usageErrorf(format string, args ...any) error {
	return app.UsageError{Err: fmt.Errorf(format, args...)}
}

// Run runs the command in args, which start with the program's name, and
// returns the exit code. Canceling ctx interrupts the command.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	e := &env{stdin: stdin, stdout: stdout, stderr: stderr, logWriter: logging.NewWriter(stderr)}
	err := e.newRootCommand().Run(ctx, args)
	e.logWriter.Flush(logFlushTimeout)
	if err == nil {
		return exitOK
	}
	fmt.Fprintf(stderr, "%s: %v\n", config.Program, err)
	_, isUsageError := errors.AsType[app.UsageError](err)
	if !e.parsed || isUsageError || nberrors.Is(err, nberrors.InvalidDomain) {
		return exitUsage
	}
	return exitFailed
}

func (e *env) newRootCommand() *cli.Command {
	root := &cli.Command{
		Name:  config.Program,
		Usage: "is a domain available, and where does it cost least?",
		Description: "An MCP server, and the same tools on the command line.\n" +
			"Each configuration flag is also an environment variable: --public-url is NAMEBETA_PUBLIC_URL.",
		Version:   app.Version(),
		Reader:    e.stdin,
		Writer:    e.stdout,
		ErrWriter: e.stderr,
		Commands: []*cli.Command{
			e.newServeCommand(),
			e.newStdioCommand(),
			e.newSandboxCommand(),
			e.newCheckCommand(),
			e.newPricesCommand(),
			e.newTLDsCommand(),
			e.newSearchCommand(),
			e.newWhoisCommand(),
			e.newDNSCommand(),
			e.newDoctorCommand(),
			e.newKeyCommand(),
			e.newAccountCommand(),
			e.newInviteCommand(),
			e.newStoreCommand(),
			e.newZoneCommand(),
			e.newVersionCommand(),
		},
		EnableShellCompletion:           true,
		ConfigureShellCompletionCommand: func(c *cli.Command) { c.Hidden = false },
		ExitErrHandler:                  func(context.Context, *cli.Command, error) {}, // Run determines the exit code
	}
	_ = root.Walk(e.installUsageChecks) // which never fails
	return root
}

// installUsageChecks makes an invalid flag, an unexpected argument or an unknown command a
// usage error of cmd.
func (e *env) installUsageChecks(cmd *cli.Command) error {
	cmd.OnUsageError = func(_ context.Context, cmd *cli.Command, err error, _ bool) error {
		return usageErrorf("%w\nSee %s --help.", err, cmd.FullName())
	}
	action := cmd.Action
	cmd.Action = func(ctx context.Context, cmd *cli.Command) error {
		switch arg := cmd.Args().First(); {
		case action == nil && arg == "":
			_ = cli.ShowSubcommandHelp(cmd) // the usage error below takes precedence
			return usageErrorf("a command is required")
		case action == nil:
			if suggestion := cli.SuggestCommand(cmd.Commands, arg); suggestion != "" {
				return usageErrorf("%q is not a command; did you mean %s?", arg, suggestion)
			}
			return usageErrorf("%q is not a command; see %s --help", arg, cmd.FullName())
		case cmd.ArgsUsage == "" && cmd.Args().Present():
			return usageErrorf("%s takes no arguments", cmd.FullName())
		}
		e.parsed = true
		return action(ctx, cmd)
	}
	return nil
}

// requireOneArgument is the ArgValidator of a command that takes exactly one argument.
func requireOneArgument(_ context.Context, cmd *cli.Command) error {
	if cmd.NArg() != 1 {
		return usageErrorf("usage: %s [options] %s", cmd.FullName(), cmd.ArgsUsage)
	}
	return nil
}

// newLogger returns a logger that writes JSON lines to standard error. It also sets the default
// logger, which the OAuth library uses, to the error level: that library's warnings quote
// unauthenticated requests.
func (e *env) newLogger() *slog.Logger {
	newAtLevel := func(level slog.Level) *slog.Logger {
		return slog.New(logging.NewSampler(slog.NewJSONHandler(e.logWriter, &slog.HandlerOptions{Level: level})))
	}
	slog.SetDefault(newAtLevel(slog.LevelError))
	return newAtLevel(e.cfg.LogLevel)
}
