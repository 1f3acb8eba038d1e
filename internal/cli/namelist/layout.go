package namelist

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxTitleRows bounds the number of rows above the first name.
const maxTitleRows = 30

// A layout locates the names in a file.
type layout struct {
	header         row      // zero unless it has several cells and a known heading
	lastTitleLine  int      // the rows up to it are titles or a header
	isTable        bool     // one column has the names; otherwise every cell does
	column         int      // of the names in a table
	isDottedColumn bool     // most of its text is dotted names
	suffixColumn   int      // completes names that have no dot, or -1
	suffixes       []string // the TLDs that are headings, with which such names are crossed
}

type column struct {
	index   int
	heading string
	cells   []string // that are not empty
}

// detectLayout sets r.layout from the first rows of a file.
func (r *reader) detectLayout(rows []row) error {
	// A list has only dotted names side by side, or is one line of names. Any other row with several cells makes a table.
	r.isTable = r.Column != "" || slices.ContainsFunc(rows, func(row row) bool {
		count := len(row.listValues())
		return count > 1 && r.countKind(row.cells, kindName) < count && (len(rows) > 1 || r.countKind(row.cells, kindName|kindWord) < count)
	})
	top := rows[:min(len(rows), maxTitleRows)]
	if i := slices.IndexFunc(top, r.startsWithName); i >= 0 {
		top = top[:i]
	}
	skipCount := slices.IndexFunc(top, r.isHeader) + 1
	if skipCount > 0 {
		r.header, r.suffixes = rows[skipCount-1], r.listSuffixHeadings(rows[skipCount-1])
	} else if skipCount = r.countTitles(rows, len(top)); r.hasColumnHeading() {
		return fmt.Errorf("no column is headed %.60q; give --column a heading or a number from 1", r.Column)
	}
	if skipCount > 0 {
		r.lastTitleLine, rows = rows[skipCount-1].line, rows[skipCount:]
	}
	switch {
	case len(rows) == 0:
	case r.isTable:
		return r.selectColumn(rows)
	case r.countKind(rows[0].cells, kindWord) == 1 && !strings.Contains(rows[0].cells[0], ".") && r.isDotted(rows[1:]):
		r.OnNote(fmt.Sprintf("line %d: read %.60q as a name; if it is a heading, give it to --column", rows[0].line, rows[0].listValues()[0]))
	}
	return nil
}

func (r *reader) hasColumnHeading() bool { return strings.Trim(r.Column, "0123456789") != "" }

// startsWithName reports whether row is below the titles. "acme.com portfolio" may be one of them.
func (r *reader) startsWithName(row row) bool {
	return r.classifyCell(row.cells[0]) == kindName && !slices.ContainsFunc(splitTokens(row.cells[0]), isNameHeading)
}

// isDotted reports whether most of rows have a dotted name.
func (r *reader) isDotted(rows []row) bool {
	return 2*len(filter(rows, func(row row) bool { return r.countKind(row.cells, kindName|kindLink) > 0 })) > len(rows)
}

func (r *reader) isHeader(row row) bool {
	if r.hasColumnHeading() {
		return slices.ContainsFunc(row.cells, func(cell string) bool { return strings.EqualFold(cell, r.Column) })
	}
	isKnown := slices.ContainsFunc(row.cells, isNameHeading) || len(r.listSuffixHeadings(row)) > 1
	return isKnown && len(row.listValues()) > 1 && r.countKind(row.cells, kindName|kindLink) == 0
}

// listSuffixHeadings returns the TLDs in header. Many headings, such as "ID" or "Link", are
// TLDs too, so one without a dot counts only if it is short and "com" is among them.
func (r *reader) listSuffixHeadings(header row) []string {
	hasCom := slices.ContainsFunc(header.cells, func(cell string) bool { return strings.EqualFold(cell, "com") })
	return filter(header.listValues(), func(cell string) bool {
		return r.classifyCell(cell) == kindSuffix || hasCom && (len(cell) <= len("com") || strings.Contains(cell, ".")) && r.isSuffix(cell)
	})
}

// countTitles returns the number of titles, single headings and unknown headers among the first limit rows.
func (r *reader) countTitles(rows []row, limit int) (count int) {
	for i, row := range rows[:limit] {
		values, below := row.listValues(), rows[i+1:]
		tokens, isAboveNames := splitTokens(strings.Join(values, " ")), r.isDotted(below)
		isSetApart := len(values) == 1 && len(below) > 0 && below[0].line > row.line+1 &&
			(len(rows) == 2 || len(below) > 1 && below[1].line == below[0].line+1) // unlike a double-spaced list
		switch {
		case len(below) > 1 && isNameHeading(strings.Join(below[0].cells, "")) && r.isDotted(below[1:]): // it is counted with that heading
		case r.countKind(values, kindName|kindLink) > 0, len(values) > 1 && r.countKind(values, kindNumber|kindSuffix) > 0:
			return count
		case len(values) == 1 && (isNameHeading(values[0]) || i == 0 && slices.ContainsFunc(tokens, isNameHeading)), len(tokens) > 1 && (isAboveNames || isSetApart):
			count = i + 1
		case len(tokens) == 1:
			return count // a word that is no known heading may be a name
		}
	}
	return count
}

// selectColumn applies the first rule that any column matches, and fails unless exactly one does.
func (r *reader) selectColumn(rows []row) error {
	var columns []column
	for _, row := range rows {
		for i, cell := range row.cells {
			if i == len(columns) {
				columns = append(columns, column{index: i, heading: r.header.getCell(i)})
			}
			if cell != "" && !slices.Contains(r.suffixes, columns[i].heading) {
				columns[i].cells = append(columns[i].cells, cell)
			}
		}
	}
	r.suffixColumn = slices.IndexFunc(columns, func(c column) bool {
		return matchesTerm(suffixHeadings, c.heading) || r.countKind(c.cells, kindSuffix) == len(rows)
	})
	hasText := func(c column) bool { return r.countKind(c.cells, kindName|kindLink|kindText) > 0 }
	isDotted := func(c column) bool { return 2*r.countKind(c.cells, kindName) > r.countKind(c.cells, kindName|kindText) }
	// A first row of only text may be an unknown header, such as "Owner,Price".
	acceptsWords := len(r.suffixes) > 0 || r.header.line == 0 && r.countKind(rows[0].cells, kindNumber|kindLink|kindSuffix) > 0
	hasDottedColumn := slices.ContainsFunc(columns, isDotted)
	rules := []func(column) bool{
		func(c column) bool { return matchesTerm(domainHeadings, c.heading) && hasText(c) },
		func(c column) bool { return isNameHeading(c.heading) && isDotted(c) },
		func(c column) bool {
			return isNameHeading(c.heading) && hasText(c) || hasDottedColumn && r.countKind(c.cells, kindName) > 0
		},
		func(c column) bool { return acceptsWords && r.countKind(c.cells, kindName|kindText) > 0 },
	}
	if r.Column != "" {
		rules = []func(column) bool{func(c column) bool {
			return r.Column == strconv.Itoa(c.index+1) || strings.EqualFold(c.heading, r.Column)
		}}
	}
	for i, rule := range rules {
		matches := slices.CompactFunc(filter(columns, rule), func(a, b column) bool { return slices.EqualFunc(a.cells, b.cells, r.isSameName) })
		if len(matches) > 1 {
			return fmt.Errorf("more than one column could hold the names; give --column %s", formatColumns(matches))
		} else if len(matches) == 1 {
			if r.column, r.isDottedColumn = matches[0].index, isDotted(matches[0]); i > 0 && len(columns) > 1 && len(r.suffixes) == 0 {
				r.OnNote("read only column " + formatColumns(matches) + "; --column selects another")
			}
			return nil
		}
	}
	return fmt.Errorf("no column looks like domain names; give --column %s", formatColumns(columns))
}

// formatColumns lists the first few columns, each by its number and its heading or first values.
func formatColumns(columns []column) string {
	var texts []string
	for _, c := range columns[:min(len(columns), 6)] {
		texts = append(texts, fmt.Sprintf("%d (%.30q)", c.index+1, cmp.Or(c.heading, strings.Join(c.cells, ", "))))
	}
	return strings.Join(texts, " or ")
}
