package terminal

import (
	"encoding/csv"
	"encoding/json/v2"
	"strings"
	"testing"
)

const controlCharacters = "a\x1b[2J\u009b\u202e\x7f\r\n\tb"

func newTestTable(rows ...[]Cell) Table {
	return Table{Columns: []Column{{Title: "NAME"}, {Title: "UNUSED"}, {Title: "COST", AlignRight: true}, {Title: "NOTE"}}, Rows: rows}
}

func TestTableAlignsByDisplayWidth(t *testing.T) {
	table := newTestTable(
		[]Cell{{Text: "例え.jp", Style: StyleSuccess}, {}, {Text: "9.86"}, {Text: "wide"}},
		[]Cell{{Text: "bu\u0308cher.de"}, {}, {Text: "120.00"}, {}},
		[]Cell{{Text: "a.io"}, {}, {}, {Text: "bell\a"}},
	)
	expected := "NAME         COST  NOTE\n" +
		"例え.jp      9.86  wide\n" +
		"bu\u0308cher.de  120.00\n" +
		"a.io               bell\ufffd\n"
	var actual strings.Builder
	if err := table.Write(&actual); err != nil || actual.String() != expected {
		t.Errorf("Write = %v:\n%s\nwant:\n%s", err, &actual, expected)
	}
}

func TestStyleDoesNotAffectAlignment(t *testing.T) {
	table := newTestTable([]Cell{{Text: "a.io", Style: StyleSuccess}, {}, {Text: "1"}, {}})
	var actual strings.Builder
	err := table.write(&actual, func(_ Style, text string) string { return "<" + text + ">" })
	if expected := "<NAME>  <COST>\n<a.io>     1\n"; err != nil || actual.String() != expected {
		t.Errorf("write = %q, %v; expected %q", &actual, err, expected)
	}
}

func TestLinesHoldNoControlCharacters(t *testing.T) {
	var actual strings.Builder
	if err := WriteLines(&actual, controlCharacters, "\xff"); err != nil || actual.String() != "a�[2J������b\n�\n" {
		t.Errorf("WriteLines = %q, %v", &actual, err)
	}
}

func TestJSONEscapesControlCharactersAndKeepsTheValue(t *testing.T) {
	var text strings.Builder
	if err := WriteJSON(&text, controlCharacters); err != nil {
		t.Fatal(err)
	}
	if strings.ContainsFunc(strings.TrimSpace(text.String()), isControlRune) {
		t.Errorf("WriteJSON = %q", &text)
	}
	var actual string
	if err := json.Unmarshal([]byte(text.String()), &actual); err != nil || actual != controlCharacters {
		t.Errorf("read back %q, %v", actual, err)
	}
}

func TestCSVHoldsNoFormulas(t *testing.T) {
	for field, expected := range map[string]string{
		"=1+1":       "'=1+1",
		"+1":         "'+1",
		"-a.com":     "'-a.com",
		"@SUM(A1)":   "'@SUM(A1)",
		"＝1":         "'＝1",
		"a; =1":      "a; '=1",
		"\t=1":       "�=1",
		`a;=1;"=2`:   `a;'=1;"'=2`,
		"ann@a-b.io": "ann@a-b.io",
		"12.50":      "12.50",
	} {
		line := new(CSVEncoder).EncodeRecord([]string{field})
		if actual, err := csv.NewReader(strings.NewReader(string(line))).Read(); err != nil || actual[0] != expected {
			t.Errorf("EncodeRecord(%q) = %q, %v; expected %q", field, actual, err, expected)
		}
	}
}

func TestProgressWritesNothingToNonTerminal(t *testing.T) {
	var actual strings.Builder
	bar := NewProgress(&actual, "Checking", 2)
	bar.Step()
	bar.SetLabel("Waiting")
	bar.Close()
	if actual.Len() > 0 {
		t.Errorf("wrote %q", &actual)
	}
}
