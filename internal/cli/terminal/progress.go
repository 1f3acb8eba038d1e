package terminal

import (
	"io"
	"os"

	"github.com/fatih/color"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// IsTerminal reports whether w is a terminal.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// A Progress is a bar that is drawn only on a terminal, and erased by Close.
type Progress struct{ bar *progressbar.ProgressBar }

// NewProgress starts a bar with the given number of steps.
func NewProgress(w io.Writer, label string, steps int) Progress {
	visible := IsTerminal(w)
	if w == os.Stderr {
		w = color.Error // translates ANSI codes for a legacy Windows console
	}
	return Progress{progressbar.NewOptions(steps,
		progressbar.OptionSetWriter(w),
		progressbar.OptionSetVisibility(visible),
		progressbar.OptionUseANSICodes(true), // to erase the whole line, including any ^C on it
		progressbar.OptionSetDescription(label),
		progressbar.OptionSetWidth(24),
		progressbar.OptionShowCount(),
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionSetPredictTime(false),
		progressbar.OptionSetElapsedTime(false),
		progressbar.OptionClearOnFinish(),
	)}
}

// Step counts one step. Rendering errors are ignored.
func (p Progress) Step() { _ = p.bar.Add(1) }

// SetStepCount sets the number of completed steps.
func (p Progress) SetStepCount(count int) { _ = p.bar.Set(count) }

// Erase erases the bar until its next change.
func (p Progress) Erase() { _ = p.bar.Clear() }

// SetLabel replaces the text before the bar.
func (p Progress) SetLabel(label string) { p.bar.Describe(label) }

// Close erases the bar.
func (p Progress) Close() { _ = p.bar.Finish() }
