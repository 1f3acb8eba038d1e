package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"sync"
	"time"

	"github.com/urfave/cli/v3"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/cli/reorder"
	"namebeta-mcp/internal/cli/terminal"
	"namebeta-mcp/tools/checkavailability"
)

const (
	flushInterval     = 100 * time.Millisecond
	outputBufferBytes = 64 << 10
)

// A checkOutput filters, encodes, orders and prints the rows of check, and draws its progress bar.
type checkOutput struct {
	isSelected func(*checkavailability.Row) bool
	summary    checkSummary
	progress   *terminal.Progress // nil if none is drawn
	onError    func()
	done       chan struct{} // stops the periodic flush

	mu     sync.Mutex // excludes the periodic flush
	format rowFormat
	order  *reorder.Buffer // nil if rows are printed as they complete
	stdout *bufio.Writer
	label  string
	err    error // the first failure to print
}

// newCheckOutput returns the output for rowCount rows. It calls onError if printing fails.
func (e *env) newCheckOutput(cmd *cli.Command, rowCount int, hasDetails bool, onError func()) *checkOutput {
	o := &checkOutput{
		isSelected: newRowFilter(cmd), summary: newCheckSummary(), onError: onError, done: make(chan struct{}),
		stdout: bufio.NewWriterSize(e.stdout, outputBufferBytes), label: "Checking",
	}
	isAppending, endsWithinLine := inspectAppendTarget(e.stdout, cmd.String("resume"))
	if endsWithinLine {
		o.err = o.stdout.WriteByte('\n')
	}
	isTable := isTableOutput(cmd)
	switch {
	case cmd.Bool("jsonl"):
		o.format = &jsonlFormat{lineWriter{o.stdout}}
	case cmd.Bool("json"):
		o.format = &jsonFormat{stdout: o.stdout}
	case cmd.Bool("csv"):
		o.format = newCSVFormat(o.stdout, !isAppending)
	default:
		o.format = newTableFormat(e, hasDetails, &o.summary, o.eraseProgress)
	}
	if !cmd.Bool("jsonl") {
		o.order = reorder.NewBuffer(rowCount, o.format.writeRecord)
	}
	// Rows that stream to the terminal would overwrite the bar.
	if rowCount > checkavailability.MaxDomains && terminal.IsTerminal(e.stderr) && (isTable || !terminal.IsTerminal(e.stdout)) {
		o.progress = new(terminal.NewProgress(e.stderr, o.label, rowCount))
	}
	go o.runFlushLoop()
	return o
}

func isTableOutput(cmd *cli.Command) bool {
	return !cmd.Bool("jsonl") && !cmd.Bool("json") && !cmd.Bool("csv")
}

// newRowFilter returns the predicate of --only-available or --expiring-within.
func newRowFilter(cmd *cli.Command) func(*checkavailability.Row) bool {
	switch {
	case cmd.IsSet("expiring-within"):
		limit := time.Now().AddDate(0, 0, cmd.Int("expiring-within"))
		return func(row *checkavailability.Row) bool {
			record := row.Registration
			return record != nil && (record.DropWindow != nil || !record.Expires.IsZero() && !record.Expires.After(limit))
		}
	case cmd.Bool("only-available"):
		return func(row *checkavailability.Row) bool {
			return row.Status == availability.Available || row.Reason == availability.DNSOnly
		}
	}
	return func(*checkavailability.Row) bool { return true }
}

// addRow prints the row of the input at index, if it is selected. It does not retain row.
func (o *checkOutput) addRow(index int, row *checkavailability.Row) {
	o.mu.Lock()
	defer o.mu.Unlock()
	var record []byte
	isSelected := o.isSelected(row)
	if o.summary.addRow(row, isSelected); isSelected && o.err == nil {
		record, o.err = o.format.encodeRow(row)
	}
	switch {
	case o.err != nil:
		o.onError()
	case o.order != nil:
		o.err = o.order.Put(index, record)
	default:
		o.err = o.format.writeRecord(record)
	}
}

// setEstimate labels the progress bar with the time that the slowest registry host needs.
func (o *checkOutput) setEstimate(host string, duration time.Duration) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.label = "Checking"; duration >= time.Second {
		o.label = fmt.Sprintf("About %v left at %s", duration.Round(time.Second), host)
	}
}

func (o *checkOutput) runFlushLoop() {
	for ticks := time.Tick(flushInterval); ; {
		select {
		case <-o.done:
			return
		case <-ticks:
			o.mu.Lock()
			if o.err = cmp.Or(o.err, o.stdout.Flush()); o.progress != nil {
				o.progress.SetLabel(o.label)
				o.progress.SetStepCount(o.summary.rowCount)
			}
			o.mu.Unlock()
		}
	}
}

func (o *checkOutput) eraseProgress() {
	if o.progress != nil {
		o.progress.Erase()
	}
}

// close prints the rows that wait for an unchecked one, and the end of the format.
func (o *checkOutput) close() error {
	o.done <- struct{}{}
	if o.progress != nil {
		o.progress.Close()
	}
	if o.order != nil {
		o.err = cmp.Or(o.err, o.order.Close())
	}
	return cmp.Or(o.err, o.format.writeFooter(), o.stdout.Flush())
}
