package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/cli/terminal"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/tools/checkavailability"
)

var statusStyles = map[availability.Status]terminal.Style{
	availability.Available:   terminal.StyleSuccess,
	availability.Unconfirmed: terminal.StyleWarning,
	availability.Unknown:     terminal.StyleError,
	availability.Invalid:     terminal.StyleError,
	availability.Reserved:    terminal.StyleFaint,
	availability.Taken:       terminal.StyleFaint,
}

var rowColumns = []terminal.Column{
	{Title: "DOMAIN"}, {Title: "STATUS"}, {Title: "SOURCE"},
	{Title: "FIRST YEAR", AlignRight: true}, {Title: "RENEWAL", AlignRight: true}, {Title: "REGISTRAR"}, {Title: "NOTES"},
}

// writeRows prints rows as a table, with notes beneath.
func (e *env) writeRows(rows []checkavailability.Row, notes ...string) error {
	table := terminal.Table{Columns: rowColumns}
	for i := range rows {
		table.Rows = append(table.Rows, buildTableRow(&rows[i]))
	}
	return e.writeTable(table, append(formatPriceNotes(rows), notes...))
}

// formatPriceNotes returns the currency and the credits of the prices in rows.
func formatPriceNotes(rows []checkavailability.Row) []string {
	notes := checkavailability.FormatPriceNotes(rows)
	if i := slices.IndexFunc(rows, func(r checkavailability.Row) bool { return r.Price != nil }); i >= 0 {
		notes = slices.Insert(notes, 0, fmt.Sprintf("List prices in %s a year, unless marked as a quote. A premium name costs more.", rows[i].Price.Currency))
	}
	return notes
}

func buildTableRow(r *checkavailability.Row) []terminal.Cell {
	domain, notes := cmp.Or(r.Unicode, r.Domain), r.FormatNotes()
	if r.Unicode != "" {
		notes = slices.Insert(notes, 0, r.Domain)
	}
	switch is := func(s string) bool { return strings.EqualFold(s, domain) || strings.EqualFold(s, r.Domain) }; {
	case r.Status == availability.Invalid:
		// A long input would push every row's status off the screen.
		domain = fmt.Sprintf("%.40q", r.Input)
	case !is(r.Input) && !is(r.Input+".com"):
		notes = slices.Insert(notes, 0, "for "+r.QuoteInput())
	}
	var register, renew, registrar string
	if p := r.Price; p != nil {
		register, renew, registrar = p.Register.String(), p.Renew.String(), p.Registrar
		if p.Kind == price.KindQuote {
			notes = append(notes, "quote")
		}
		if p.MinYears > 1 {
			notes = append(notes, fmt.Sprintf("%d years at least", p.MinYears))
		}
	}
	return []terminal.Cell{
		{Text: domain}, {Text: string(r.Status), Style: statusStyles[r.Status]}, {Text: string(r.Source)},
		{Text: register}, {Text: renew}, {Text: registrar}, {Text: strings.Join(notes, "; ")},
	}
}
