package listtldprices

import (
	"fmt"
	"strings"

	"golang.org/x/net/idna"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
	"namebeta-mcp/tools/internal/pricing"
)

// Output is the tool's result.
type Output struct {
	Currency      money.Currency    `json:"currency"`
	Years         int               `json:"years"`
	Sort          price.SortKey     `json:"sort"`
	Results       []Row             `json:"results" jsonschema:"Each suffix's best list price, cheapest first, before tax where that is known"`
	Matched       int               `json:"matched" jsonschema:"How many suffixes have a price within the limits; results may be fewer"`
	OverPrice     int               `json:"over_price,omitzero" jsonschema:"How many suffixes exceed max_price or max_renewal"`
	Unpriced      []string          `json:"unpriced,omitempty" jsonschema:"Requested suffixes, in Unicode, for which no source has a price"`
	Skipped       []Skipped         `json:"skipped,omitempty" jsonschema:"Requested suffixes that do not exist or are closed to the public"`
	Missing       []pricing.Missing `json:"missing,omitempty" jsonschema:"Each price list that is not loaded"`
	PricesLoading bool              `json:"prices_loading,omitzero" jsonschema:"Some price lists are still loading"`
}

// A Row is the best offer for one suffix.
type Row struct {
	TLD         string       `json:"tld" jsonschema:"The ASCII suffix, without a leading dot"`
	Unicode     string       `json:"unicode,omitempty" jsonschema:"The Unicode form of an internationalized suffix"`
	Registrar   string       `json:"registrar"`
	Register    money.Amount `json:"register" jsonschema:"Price per year of the first term"`
	Renew       money.Amount `json:"renew" jsonschema:"Price per year after the first term"`
	Total       money.Amount `json:"total" jsonschema:"register times min_years, plus renew for each further year"`
	MinYears    int          `json:"min_years" jsonschema:"Length of the first term"`
	Restriction string       `json:"restriction,omitempty" jsonschema:"Who may register under this suffix"`
	Attribution string       `json:"attribution,omitempty" jsonschema:"The credit that the source's licence requires"`
}

// Skipped is a requested suffix under which no name can be registered.
type Skipped struct {
	TLD    string              `json:"tld"`
	Reason availability.Reason `json:"reason"`
}

func (c candidate) formatUnicode() string {
	unicode, _ := idna.ToUnicode(c.suffix) // domain.ParseSuffix has validated it
	return unicode
}

func newRow(c candidate, query *price.Query) Row {
	row := Row{
		TLD: c.suffix, Registrar: c.offer.Registrar, Register: c.offer.Register, Renew: c.offer.Renew,
		Total: query.ComputeTotal(c.offer), MinYears: c.offer.MinYears, Restriction: c.policy.Restriction, Attribution: c.offer.Attribution,
	}
	if unicode := c.formatUnicode(); unicode != c.suffix {
		row.Unicode = unicode
	}
	return row
}

// FormatNotes describes the row's fields other than its suffix, registrar and amounts.
func (r *Row) FormatNotes() []string {
	var notes []string
	if r.Unicode != "" {
		notes = append(notes, r.Unicode)
	}
	if r.MinYears > 1 {
		notes = append(notes, pricing.FormatYears(r.MinYears)+" at least")
	}
	if r.Restriction != "" {
		notes = append(notes, "restricted: "+r.Restriction)
	}
	return notes
}

// FormatNotes describes the fields other than Results.
func (o *Output) FormatNotes() []string {
	notes := []string{fmt.Sprintf("Showing %d of %d suffixes, lowest %s first.", len(o.Results), o.Matched, sortDescriptions[o.Sort])}
	if len(o.Results) > 0 {
		notes = append(notes, fmt.Sprintf("List prices in %s a year, before tax where that is known; totals cover %s. A premium name costs more.",
			o.Currency, pricing.FormatYears(o.Years)))
	}
	if o.OverPrice > 0 {
		notes = append(notes, fmt.Sprintf("Left out for their price: %d.", o.OverPrice))
	}
	if len(o.Unpriced) > 0 {
		notes = append(notes, "No known price: ."+strings.Join(o.Unpriced, ", .")+".")
	}
	for _, skipped := range o.Skipped {
		notes = append(notes, fmt.Sprintf("Skipped %.80q: %s.", skipped.TLD, skipped.Reason.Explain()))
	}
	for _, missing := range o.Missing {
		notes = append(notes, fmt.Sprintf("Missing %s: %s.", missing.Source, missing.Reason))
	}
	attributions := make([]string, len(o.Results))
	for i := range o.Results {
		attributions[i] = o.Results[i].Attribution
	}
	return append(notes, pricing.FormatSourceNotes(attributions, o.PricesLoading)...)
}

var sortDescriptions = map[price.SortKey]string{price.SortByTotal: "total", price.SortByRegister: "first year", price.SortByRenew: "renewal"}

func formatText(output Output) string {
	var lines []string
	for _, row := range output.Results {
		prices := fmt.Sprintf(".%s: %s, renews at %s, total %s at %s", row.TLD, row.Register, row.Renew, row.Total, row.Registrar)
		lines = append(lines, strings.Join(append([]string{prices}, row.FormatNotes()...), "; "))
	}
	return strings.Join(append(lines, output.FormatNotes()...), "\n")
}
