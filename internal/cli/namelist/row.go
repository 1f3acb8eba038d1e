package namelist

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// MaxLineBytes is the maximum size of a line, or of a row that spans lines.
const MaxLineBytes = 1 << 20

const separators = "\t;|," // in order of preference: a rarer character is less likely to be part of a cell

var (
	separatorLinePattern = regexp.MustCompile(`^"?sep=([^"\r\n])`)
	// freeTextPattern matches quoted text and comment lines, in which a separator does not count.
	freeTextPattern = regexp.MustCompile(`"[^"]*"|(^|[\r\n])(?:#|//) [^\r\n]*`)
	// commentPattern matches a comment, a code fence or a sep= line, but not a first cell such as #, #12, #REF! or Lot # 12.
	commentPattern = regexp.MustCompile("^\\s*(?:// |```|\"?sep=|#[#!?/0-9A-Z]*(?:$|[^#!?/0-9A-Z" + separators + `])).*|^([^"` + separators + `]*?) # +\pL.*`)
	// listMarkerPattern matches bullets, check boxes, and numbers such as "3." or "(b)".
	listMarkerPattern = regexp.MustCompile(`^(?:(?:[-*+•·–—☐☑☒✓✔]|\d+\.)\s+|(?:\[[ xX✓✔]?\]|\[\d+\]|\(?(?:\d+|[a-zA-Z])\))\s*)+`)
)

type row struct {
	line  int
	cells []string // without list markers, comments or surrounding space
}

// getCell returns "" if the row has no such column.
func (r row) getCell(column int) string {
	if column < 0 || column >= len(r.cells) {
		return ""
	}
	return r.cells[column]
}

func (r row) listValues() []string {
	return filter(r.cells, func(cell string) bool { return cell != "" })
}

// detectSeparator returns the separator of Excel's sep= line, or else the one that is on the most lines of sample.
func detectSeparator(sample string) rune {
	if match := separatorLinePattern.FindStringSubmatch(sample); match != nil {
		return []rune(match[1])[0]
	}
	lines := strings.FieldsFunc(freeTextPattern.ReplaceAllString(sample, "$1"), func(r rune) bool { return r == '\r' || r == '\n' })
	countLines := func(separator rune) int {
		return len(filter(lines, func(line string) bool { return strings.ContainsRune(line, separator) }))
	}
	return slices.MaxFunc([]rune(separators), func(a, b rune) int { return countLines(a) - countLines(b) })
}

// parseRows calls onRow with each row that is not blank or a comment, up to the first error.
func parseRows(text io.Reader, separator rune, onRow func(row) error) error {
	lines, buffer := bufio.NewScanner(text), bufio.NewReader(nil)
	lines.Buffer(nil, MaxLineBytes)
	lines.Split(scanLine)
	parseCSV := func(record string, isLazy bool) ([]string, error) {
		buffer.Reset(strings.NewReader(record))
		parser := csv.NewReader(buffer)
		parser.Comma, parser.LazyQuotes, parser.TrimLeadingSpace = separator, isLazy, separator != '\t'
		return parser.Read()
	}
	for lineNumber := 1; lines.Scan(); lineNumber++ {
		line, current := strings.TrimPrefix(lines.Text(), "\ufeff"), row{line: lineNumber} // concatenated files repeat the byte-order mark
		if strings.ContainsAny(line, "#`=") || strings.Contains(line, "// ") {
			line = commentPattern.ReplaceAllString(line, "$1")
		}
		var err error
		if quoteCount := strings.Count(line, `"`); quoteCount == 0 {
			current.cells = strings.Split(line, string(separator))
		} else if current.cells, err = parseCSV(line, false); errors.Is(err, csv.ErrQuote) && quoteCount%2 == 1 {
			// A cell spans lines. If it were parsed lazily, an unclosed quote would hide the rows below.
			record := []byte(line)
			for ; quoteCount%2 == 1 && len(record) < MaxLineBytes && lines.Scan(); lineNumber++ {
				record, quoteCount = append(append(record, '\n'), lines.Bytes()...), quoteCount+strings.Count(lines.Text(), `"`)
			}
			if current.cells, err = parseCSV(string(record), false); err != nil {
				return fmt.Errorf("line %d: a quote is not closed", current.line)
			}
		} else if err != nil {
			current.cells, _ = parseCSV(line, true) // as in a title, or 5" disk
		}
		if !cleanCells(current.cells) {
			continue
		}
		if err := onRow(current); err != nil {
			return fmt.Errorf("line %d: %w", current.line, err)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("a line exceeds %d MiB; put each name on a line of its own", MaxLineBytes>>20)
	}
	return lines.Err()
}

// scanLine is a [bufio.SplitFunc] for lines that end in LF, CR or CRLF.
func scanLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if i := bytes.IndexAny(data, "\r\n"); i >= 0 && i+1 < len(data) && data[i] == '\r' && data[i+1] != '\n' {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}

// cleanCells removes list markers, comments and space, and reports whether more than an underline remains.
func cleanCells(cells []string) (hasValues bool) {
	for i, cell := range cells {
		if cell = strings.TrimSpace(cell); strings.ContainsAny(cell, " \t)]") {
			cell, _, _ = strings.Cut(cell[len(listMarkerPattern.FindString(cell)):], " # ")
		}
		cells[i], hasValues = strings.TrimSpace(cell), hasValues || strings.TrimLeft(cell, "-=_*+~: ") != ""
	}
	return hasValues
}
