// Package terminal writes tables, JSON, CSV and progress bars. It neutralizes control
// characters and spreadsheet formulas in its input.
package terminal

import (
	"bytes"
	"encoding/csv"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

// isControlRune reports whether r changes a terminal's state or text layout instead of being displayed.
func isControlRune(r rune) bool {
	return r < ' ' || r > '~' && (unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp))
}

// SanitizeText returns one line of text, with U+FFFD for each control character and invalid byte.
func SanitizeText(text string) string {
	isPrintableASCII := true
	for i := range len(text) {
		isPrintableASCII = isPrintableASCII && ' ' <= text[i] && text[i] <= '~'
	}
	if isPrintableASCII {
		return text // several times faster than strings.Map
	}
	return strings.Map(func(r rune) rune {
		if isControlRune(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// WriteLines writes each line through [SanitizeText].
func WriteLines(w io.Writer, lines ...string) error {
	for _, line := range lines {
		if _, err := fmt.Fprintln(w, SanitizeText(line)); err != nil {
			return err
		}
	}
	return nil
}

// WriteJSON writes v indented, through [EncodeJSON].
func WriteJSON(w io.Writer, v any) error {
	encoded, err := EncodeJSON(v, jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	_, err = w.Write(append(encoded, '\n'))
	return err
}

// EncodeJSON encodes v, and escapes the control characters that JSON allows unescaped.
func EncodeJSON(v any, options ...json.Options) ([]byte, error) {
	encoded, err := json.Marshal(v, append(options, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))...)
	needsEscape := func(r rune) bool { return r != '\n' && isControlRune(r) }
	if err != nil || !bytes.ContainsFunc(encoded, needsEscape) {
		return encoded, err
	}
	var escaped []byte
	for _, r := range string(encoded) {
		if needsEscape(r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		} else {
			escaped = utf8.AppendRune(escaped, r)
		}
	}
	return escaped, nil
}

// A CSVEncoder encodes records so that a spreadsheet evaluates no formula. The zero value is ready for use.
type CSVEncoder struct {
	buffer bytes.Buffer
	writer *csv.Writer
}

// EncodeRecord returns one line, which is valid until the next call. It modifies record.
func (e *CSVEncoder) EncodeRecord(record []string) []byte {
	if e.writer == nil {
		e.writer = csv.NewWriter(&e.buffer)
	}
	for i, field := range record {
		if field != "" {
			record[i] = escapeFormula(SanitizeText(field))
		}
	}
	e.buffer.Reset()
	_ = e.writer.Write(record) // a bytes.Buffer cannot fail
	e.writer.Flush()
	return e.buffer.Bytes()
}

// escapeFormula inserts an apostrophe before any character that could start a formula. In
// many locales Excel splits at semicolons, so a cell may also start after one.
func escapeFormula(field string) string {
	if first, _ := utf8.DecodeRuneInString(field); (unicode.IsLetter(first) || unicode.IsDigit(first)) && !strings.Contains(field, ";") {
		return field
	}
	var b strings.Builder
	atStart := true
	for _, r := range field {
		if atStart && strings.ContainsRune("=+-@＝＋－＠", r) {
			b.WriteByte('\'')
		}
		atStart = r == ';' || atStart && (r == '"' || unicode.IsSpace(r))
		b.WriteRune(r)
	}
	return b.String()
}
