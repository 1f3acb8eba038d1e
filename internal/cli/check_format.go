package cli

import (
	"bufio"
	"cmp"
	"encoding/json/jsontext"
	"slices"
	"strconv"
	"strings"
	"time"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/cli/terminal"
	"namebeta-mcp/tools/checkavailability"
)

// A rowFormat prints rows in two steps, between which only the encoded record is retained.
type rowFormat interface {
	// encodeRow returns a record that is valid until the next call.
	encodeRow(row *checkavailability.Row) ([]byte, error)
	writeRecord(record []byte) error
	writeFooter() error
}

// A lineWriter prints records that are complete lines.
type lineWriter struct{ stdout *bufio.Writer }

func (w lineWriter) writeRecord(record []byte) error {
	_, err := w.stdout.Write(record)
	return err
}

func (lineWriter) writeFooter() error { return nil }

type jsonlFormat struct{ lineWriter }

func (*jsonlFormat) encodeRow(row *checkavailability.Row) ([]byte, error) {
	record, err := terminal.EncodeJSON(row)
	return append(record, '\n'), err
}

// A jsonFormat prints a [checkavailability.Output] as [terminal.WriteJSON] would.
type jsonFormat struct {
	stdout  *bufio.Writer
	hasRows bool
}

const jsonRowIndent = "    "

func (*jsonFormat) encodeRow(row *checkavailability.Row) ([]byte, error) {
	return terminal.EncodeJSON(row, jsontext.WithIndent("  "), jsontext.WithIndentPrefix(jsonRowIndent))
}

func (f *jsonFormat) writeRecord(record []byte) error {
	prefix := ",\n" + jsonRowIndent
	if !f.hasRows {
		prefix, f.hasRows = "{\n  \"results\": [\n"+jsonRowIndent, true
	}
	_, err := f.stdout.Write(append(append(f.stdout.AvailableBuffer(), prefix...), record...))
	return err
}

func (f *jsonFormat) writeFooter() error {
	if !f.hasRows {
		return terminal.WriteJSON(f.stdout, checkavailability.Output{})
	}
	_, err := f.stdout.WriteString("\n  ]\n}\n")
	return err
}

// csvColumns are in the order of csvFormat.encodeRow. A new column goes last.
var csvColumns = []string{
	"input", "domain", "unicode", "status", "source", "checked_at", "reason", "phase", "restriction",
	"registrar", "register", "renew", "currency", "min_years", "kind", "premium", "lower_bound",
	"aftermarket", "marketplace", "aftermarket_url", "asking_price", "asking_currency",
	"current_registrar", "created", "expires", "drop_earliest", "drop_latest",
	"renewal_registrar", "renewal_price", "renewal_currency",
}

type csvFormat struct {
	lineWriter
	encoder terminal.CSVEncoder
	fields  []string
}

func newCSVFormat(stdout *bufio.Writer, hasHeader bool) *csvFormat {
	f := &csvFormat{lineWriter: lineWriter{stdout}, fields: slices.Clone(csvColumns)}
	if hasHeader {
		_ = f.writeRecord(f.encoder.EncodeRecord(f.fields)) // stdout returns the error again at its next write
	}
	return f
}

func (f *csvFormat) encodeRow(r *checkavailability.Row) ([]byte, error) {
	clear(f.fields)
	setFields := func(firstColumn string, values ...string) {
		copy(f.fields[slices.Index(csvColumns, firstColumn):], values)
	}
	setFields("input", r.Input, r.Domain, r.Unicode, string(r.Status), string(r.Source), r.CheckedAt.Format(time.RFC3339),
		string(r.Reason), string(r.Phase), r.Restriction)
	if p := r.Price; p != nil {
		setFields("registrar", p.Registrar, p.Register.String(), p.Renew.String(), string(p.Currency), strconv.Itoa(p.MinYears), string(p.Kind))
	}
	if r.Price != nil || r.Premium {
		setFields("premium", strconv.FormatBool(r.Premium), strconv.FormatBool(r.Price != nil && r.Price.LowerBound))
	}
	if listing := r.Aftermarket; listing != nil {
		setFields("aftermarket", string(listing.Status), listing.Marketplace, listing.URL)
		if listing.Price != 0 {
			setFields("asking_price", strconv.FormatFloat(listing.Price, 'f', -1, 64), listing.Currency)
		}
	}
	if record := r.Registration; record != nil {
		setFields("current_registrar", record.Registrar, formatDate(record.Created), formatDate(record.Expires))
		if window := record.DropWindow; window != nil {
			setFields("drop_earliest", formatDate(window.Earliest), formatDate(window.Latest))
		}
		if p := record.RenewalPrice; p != nil {
			setFields("renewal_registrar", p.Registrar, p.Renew.String(), string(p.Currency))
		}
	}
	return f.encoder.EncodeRecord(f.fields), nil
}

func formatDate(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.DateOnly)
}

// maxTableRows bounds the rows that are retained for alignment. A longer list is printed as several tables.
const maxTableRows = 1000

// A tableFormat's record is the row's cells, separated by tabs.
type tableFormat struct {
	env           *env
	table         terminal.Table
	hasDetails    bool
	summary       *checkSummary
	eraseProgress func()
}

func newTableFormat(e *env, hasDetails bool, summary *checkSummary, eraseProgress func()) *tableFormat {
	columns := rowColumns
	if hasDetails {
		columns = slices.Insert(slices.Clone(columns), detailsColumnIndex, terminal.Column{Title: "CURRENT REGISTRAR"}, terminal.Column{Title: "EXPIRES"})
	}
	return &tableFormat{e, terminal.Table{Columns: columns}, hasDetails, summary, eraseProgress}
}

// Indexes in rowColumns.
const (
	statusColumnIndex    = 1
	detailsColumnIndex   = 3
	renewalColumnIndex   = 4
	registrarColumnIndex = 5
)

func (f *tableFormat) encodeRow(row *checkavailability.Row) ([]byte, error) {
	// The registration has columns of its own, so it is omitted from the notes.
	basicRow, record := *row, cmp.Or(row.Registration, &checkavailability.Registration{})
	basicRow.Registration = nil
	var texts []string
	for _, cell := range buildTableRow(&basicRow) {
		texts = append(texts, cell.Text)
	}
	if p := record.RenewalPrice; p != nil {
		texts[renewalColumnIndex], texts[registrarColumnIndex] = p.Renew.String(), p.Registrar
	}
	if notes := &texts[len(texts)-1]; record.DropWindow != nil {
		*notes = strings.TrimPrefix(*notes+"; drops "+record.DropWindow.String(), "; ")
	} else if record.IsExpired() {
		*notes = strings.TrimPrefix(*notes+"; expired", "; ")
	}
	if f.hasDetails {
		texts = slices.Insert(texts, detailsColumnIndex, record.Registrar, formatDate(record.Expires))
	}
	for i, text := range texts {
		texts[i] = terminal.SanitizeText(text) // which replaces tabs
	}
	return []byte(strings.Join(texts, "\t")), nil
}

func (f *tableFormat) writeRecord(record []byte) (err error) {
	if len(f.table.Rows) == maxTableRows {
		f.eraseProgress()
		err, f.table.Rows = f.table.Write(f.env.stdout), nil
	}
	cells := make([]terminal.Cell, 0, len(f.table.Columns))
	for text := range strings.SplitSeq(string(record), "\t") {
		cells = append(cells, terminal.Cell{Text: text})
	}
	cells[statusColumnIndex].Style = statusStyles[availability.Status(cells[statusColumnIndex].Text)]
	f.table.Rows = append(f.table.Rows, cells)
	return err
}

func (f *tableFormat) writeFooter() error {
	return f.env.writeTable(f.table, formatPriceNotes(f.summary.pricedRows))
}
