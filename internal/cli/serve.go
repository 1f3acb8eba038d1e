package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v3"

	"namebeta-mcp/internal/app"
	"namebeta-mcp/internal/cli/terminal"
)

// ownerKeyFile receives the owner's key when standard output is not a terminal.
const ownerKeyFile = "owner.key"

func (e *env) newServeCommand() *cli.Command {
	return &cli.Command{
		Name:  "serve",
		Usage: "Run the hosted endpoint, POST /mcp",
		Description: "Callers need an access key or an OAuth sign-in; authentication cannot be disabled.\n" +
			"The first run creates the owner's key. Logs go to standard error, as JSON.",
		Flags: e.cfg.ServeFlags(),
		Action: func(ctx context.Context, _ *cli.Command) error {
			log := e.newLogger()
			var notifier app.StartupNotifier = logNotifier{e, log}
			if terminal.IsTerminal(e.stdout) {
				notifier = terminalNotifier{e}
			}
			return app.Serve(ctx, &e.cfg, notifier, log)
		},
	}
}

// A terminalNotifier prints the owner's key and the endpoint for an interactive user.
type terminalNotifier struct{ *env }

func (n terminalNotifier) OwnerKey(mcpURL, secret string) error {
	_, err := fmt.Fprintf(n.stdout, `
This line connects Claude Code. It holds the owner's access key, which won't be shown again:

  claude mcp add --transport http namebeta %s --header "Authorization: Bearer %s"

`, mcpURL, secret)
	return err
}

func (n terminalNotifier) Ready(mcpURL string) {
	fmt.Fprintf(n.stdout, "Serving %s. Its home page explains how to connect other hosts. Ctrl-C stops it.\n", mcpURL)
}

// A logNotifier writes the owner's key to a private file, since others may read the logs.
type logNotifier struct {
	*env
	log *slog.Logger
}

func (n logNotifier) OwnerKey(_, secret string) error {
	dir, err := n.cfg.Storage.DataDir()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	path := filepath.Join(dir, ownerKeyFile)
	// A file from an earlier attempt would keep its permissions.
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.WriteFile(path, []byte(secret+"\n"), 0o600); err != nil {
		return err
	}
	n.log.Warn("created the owner's access key; read it, then delete the file", "path", path)
	return nil
}

func (logNotifier) Ready(string) {} // app.Serve logs readiness
