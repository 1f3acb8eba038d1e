package terminal

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/fatih/color"
	"github.com/rivo/uniseg"
)

// A Style is a text attribute, applied when color is enabled. The zero Style is plain.
type Style color.Attribute

// The styles.
const (
	StyleSuccess = Style(color.FgGreen)
	StyleWarning = Style(color.FgYellow)
	StyleError   = Style(color.FgRed)
	StyleFaint   = Style(color.Faint)
	styleBold    = Style(color.Bold)
)

// A Cell is one entry of a [Table].
type Cell struct {
	Text  string
	Style Style
}

// A Column describes one column of a [Table].
type Column struct {
	Title      string
	AlignRight bool // for numbers
}

// A Table aligns cells by their display width. Each row has a cell for every column.
type Table struct {
	Columns []Column
	Rows    [][]Cell
}

const columnGap = 2

// Write writes the table without its empty columns. It uses color if w is standard output,
// that is a terminal, and NO_COLOR is not set.
func (t Table) Write(w io.Writer) error {
	if w == os.Stdout && !color.NoColor {
		return t.write(color.Output, func(s Style, text string) string { return color.New(color.Attribute(s)).Sprint(text) })
	}
	return t.write(w, func(_ Style, text string) string { return text })
}

func (t Table) write(w io.Writer, applyStyle func(Style, string) string) error {
	if len(t.Rows) == 0 {
		return nil
	}
	header, widths := make([]Cell, len(t.Columns)), make([]int, len(t.Columns))
	for i, column := range t.Columns {
		for _, row := range t.Rows {
			widths[i] = max(widths[i], uniseg.StringWidth(SanitizeText(row[i].Text)))
		}
		if widths[i] > 0 {
			header[i], widths[i] = Cell{column.Title, styleBold}, max(widths[i], uniseg.StringWidth(column.Title))
		}
	}
	out := bufio.NewWriter(w)
	for _, row := range slices.Concat([][]Cell{header}, t.Rows) {
		pendingSpaces := 0 // written only before text, which avoids trailing spaces
		for i, cell := range row {
			if widths[i] == 0 {
				continue
			}
			text := SanitizeText(cell.Text)
			padding := widths[i] - uniseg.StringWidth(text)
			if t.Columns[i].AlignRight {
				pendingSpaces, padding = pendingSpaces+padding, 0
			}
			if text != "" {
				if cell.Style != 0 {
					text = applyStyle(cell.Style, text)
				}
				fmt.Fprint(out, strings.Repeat(" ", pendingSpaces), text)
				pendingSpaces = 0
			}
			pendingSpaces += padding + columnGap
		}
		fmt.Fprintln(out)
	}
	return out.Flush()
}
