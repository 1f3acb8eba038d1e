// Namebeta-mcp reports whether a domain is available and where it costs least, as an MCP
// server and on the command line.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"namebeta-mcp/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal cancels ctx; a second terminates the process.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Run(ctx, os.Args, os.Stdin, os.Stdout, os.Stderr))
}
