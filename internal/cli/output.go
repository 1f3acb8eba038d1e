package cli

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"namebeta-mcp/internal/cli/terminal"
)

// printResult prints result as JSON if --json is set, and otherwise calls printText.
func (e *env) printResult(cmd *cli.Command, result any, printText func() error) error {
	if cmd.Bool("json") {
		return terminal.WriteJSON(e.stdout, result)
	}
	return printText()
}

// printToolText prints result as JSON if --json is set, and otherwise the tool's text.
func (e *env) printToolText(cmd *cli.Command, result any, text string) error {
	return e.printResult(cmd, result, func() error { return terminal.WriteLines(e.stdout, strings.Split(text, "\n")...) })
}

// printToStderr writes diagnostics, which must stay out of piped output.
func (e *env) printToStderr(lines ...string) {
	_ = terminal.WriteLines(e.stderr, lines...) // a failure to write to stderr cannot be reported
}

// writeTable prints table, then notes after a blank line.
func (e *env) writeTable(table terminal.Table, notes []string) error {
	if err := table.Write(e.stdout); err != nil {
		return err
	}
	if len(table.Rows) > 0 && len(notes) > 0 {
		notes = slices.Insert(notes, 0, "")
	}
	return terminal.WriteLines(e.stdout, notes...)
}
