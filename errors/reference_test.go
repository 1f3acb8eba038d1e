package errors_test

import (
	"bytes"
	"fmt"
	"strconv"
	"testing"
	"text/template"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/testenv"
)

// TestReference generates docs/errors.md from the catalogue, and fails on drift.
func TestReference(t *testing.T) {
	var groups struct{ Requests, Methods, Tools []nberrors.Entry }
	for _, e := range nberrors.Catalogue() {
		switch {
		case e.Modern.InResult():
			groups.Tools = append(groups.Tools, e)
		case e.Legacy.Status == 200:
			groups.Methods = append(groups.Methods, e)
		default:
			groups.Requests = append(groups.Requests, e)
		}
	}
	page := template.Must(template.New("errors.md.tmpl").
		Funcs(template.FuncMap{"formatWire": formatWire}).
		ParseFiles("testdata/errors.md.tmpl"))
	var text bytes.Buffer
	if err := page.Execute(&text, groups); err != nil {
		t.Fatal(err)
	}
	testenv.AssertGolden(t, "../docs/errors.md", text.Bytes())
}

func formatWire(f nberrors.WireFormat) string {
	switch {
	case f == nberrors.WireFormat{}:
		return "none"
	case f.InResult():
		return strconv.Itoa(f.Status) + ", `isError`"
	}
	return fmt.Sprintf("%d, `%d`", f.Status, f.Code)
}
