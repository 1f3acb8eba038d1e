// Package namelist streams the names in a plain list or a spreadsheet's CSV.
//
// row.go splits the input into rows, layout.go finds the header and the column of names in
// the first rows, and this file extracts the names. Whatever is skipped is reported in a
// note, unless it is blank, a comment or a header. Letter case never affects the result.
package namelist

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"namebeta-mcp/internal/domain"
)

const (
	sampleBytes = 64 << 10 // from which the layout is detected
	checkAdvice = "to check it, write it with its TLD"
)

// otherFormatPattern matches binary data, PDF, RTF, JSON and markup.
var otherFormatPattern = regexp.MustCompile(`^\s*(?:\{|\[\s*["{\[]|<(?:[!?]|\w+[ >])|%PDF|BZh\d1AY)|\x00`)

// Options configure [Read].
type Options struct {
	// Column is a heading or a number from 1. Empty means that the column is detected.
	Column string
	// Encoding is a WHATWG encoding label. Empty means UTF-8. A byte-order mark overrides it.
	Encoding string
	// Parse must fail under a TLD that does not exist, which distinguishes a name from a price or a date.
	Parse func(string) (domain.Name, error)
	// OnName receives each name as the file spells it, valid or not. An error stops the read.
	OnName func(string) error
	// OnNote receives what was skipped or assumed.
	OnNote func(string)
}

type reader struct {
	Options
	layout
	hasNames bool
}

// Read reports the names in source, in order. Its memory does not grow with the size of source.
func Read(source io.Reader, options Options) error {
	encoding, err := htmlindex.Get(cmp.Or(options.Encoding, "UTF-8"))
	if err != nil {
		return fmt.Errorf("--encoding %.40q is not known; examples are windows-1252, windows-1251, shift_jis and gbk", options.Encoding)
	}
	text := bufio.NewReaderSize(transform.NewReader(source, unicode.BOMOverride(encoding.NewDecoder())), sampleBytes)
	sample, err := text.Peek(sampleBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	} else if otherFormatPattern.Match(sample) {
		return errors.New(`the file is not a plain list or CSV; unpack a compressed file (gunzip -c FILE), and save a workbook (.xlsx, .ods) as "CSV UTF-8" or a document as plain text`)
	}
	separator, rows := detectSeparator(string(sample)), []row(nil)
	_ = parseRows(bytes.NewReader(sample), separator, func(row row) error { // an error recurs below, or is due to truncation
		rows = append(rows, row)
		return nil
	})
	if len(sample) == sampleBytes && len(rows) > 1 {
		rows = rows[:len(rows)-1] // it may be incomplete
	}
	r := reader{Options: options, suffixColumn: -1}
	if err := r.detectLayout(rows); err != nil {
		return err
	}
	if err := parseRows(text, separator, r.readRow); err != nil || r.hasNames {
		return err
	}
	return errors.New("the file contains no names")
}

func (r *reader) noteSkipped(row row, text, reason string) {
	r.OnNote(fmt.Sprintf("line %d: skipped %.60q, %s", row.line, cmp.Or(text, strings.Join(row.listValues(), ", ")), reason))
}

func (r *reader) readRow(row row) error {
	switch cell := row.getCell(r.column); {
	case row.line == r.header.line, slices.Equal(row.cells, r.header.cells): // concatenated files repeat the header
	case row.line <= r.lastTitleLine:
		if !matchesTerm(domainHeadings, strings.Join(row.cells, "")) {
			r.noteSkipped(row, "", "as a title or heading; "+checkAdvice)
		}
	case r.isTable && cell == "":
		r.noteSkipped(row, "", fmt.Sprintf("which is empty in column %d", r.column+1))
	case r.isTable:
		return r.readCell(row, strings.Clone(cell)) // so that the caller does not retain the whole line
	default:
		return forEach(row.cells, func(cell string) error { return r.readCell(row, cell) })
	}
	return nil
}

// readCell reads the names in cell. Its words form one name, unless one of them is a dotted name.
func (r *reader) readCell(row row, cell string) error {
	if strings.Contains(cell, ".") && !strings.ContainsFunc(cell, isDelimiter) {
		return r.emitName(cell) // the common case needs no classification
	}
	tokens, kind, suffixes := splitTokens(cell), r.classifyCell(cell), r.suffixes
	if suffix := row.getCell(r.suffixColumn); suffix != "" {
		suffixes = []string{suffix}
	}
	switch {
	case cell == "":
	case strings.Contains(cell, "\n"):
		return forEach(strings.Split(cell, "\n"), func(line string) error { return r.readCell(row, strings.TrimSpace(line)) })
	case kind&(kindName|kindLink) != 0:
		isRemark := func(token string) bool { return r.classifyCell(token)&(kindName|kind) == 0 }
		if remarks := filter(tokens, isRemark); len(remarks) > 0 {
			r.noteSkipped(row, strings.Join(remarks, " "), "as a remark on the name")
		}
		return forEach(slices.DeleteFunc(tokens, isRemark), r.emitName)
	case len(tokens) > 1 && r.countKind(tokens, kindName) > 0:
		return fmt.Errorf("%.60q could be one name, or a name after other words; remove the spaces or the words", cell)
	case kind == 0, strings.HasSuffix(cell, ":"), r.isTable && matchesTerm(totalLabels, cell),
		len(suffixes) == 0 && (r.isDottedColumn && kind != kindWord || matchesTerm(domainHeadings, cell)):
		r.noteSkipped(row, cell, "as text other than a name, such as a heading or totals; "+checkAdvice)
	case len(suffixes) == 0 || strings.ContainsAny(cell, dots):
		return r.emitName(cell)
	case len(splitTokens(suffixes[0])) > 1 || strings.Contains(suffixes[0], "/"):
		return fmt.Errorf("%.60q is not one TLD; give each its own row", suffixes[0])
	default:
		return forEach(suffixes, func(suffix string) error { return r.emitName(cell + "." + strings.TrimPrefix(suffix, ".")) })
	}
	return nil
}

func forEach(items []string, visit func(string) error) (err error) {
	for i := 0; i < len(items) && err == nil; i++ {
		err = visit(items[i])
	}
	return err
}

// emitName rejects a name that has lost letters, since cleaning would turn it into another name.
func (r *reader) emitName(name string) error {
	if strings.ContainsRune(name, utf8.RuneError) {
		return fmt.Errorf(`%.60q is not valid %s; specify its encoding, as in --encoding windows-1252, or save the file as "CSV UTF-8"`, name, cmp.Or(r.Encoding, "UTF-8"))
	}
	// Excel writes ? for a letter that its code page lacks. A trailing one is punctuation.
	if label, _, _ := strings.Cut(strings.TrimRight(name, "?"), "."); strings.Contains(label, "?") {
		return fmt.Errorf(`%.60q has a question mark, perhaps for a lost letter; remove it, or save the file as "CSV UTF-8"`, name)
	}
	r.hasNames = true
	return r.OnName(name)
}
