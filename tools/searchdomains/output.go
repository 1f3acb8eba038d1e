package searchdomains

import (
	"cmp"
	"slices"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/tools/checkavailability"
)

// Output is the tool's result.
type Output struct {
	Results      []checkavailability.Row `json:"results" jsonschema:"At most limit rows: available names first, then in rank order."`
	Checked      int                     `json:"checked" jsonschema:"How many candidates were screened."`
	NotConfirmed int                     `json:"not_confirmed" jsonschema:"How many of them were absent from DNS, and left unconfirmed by a registry."`
	Unavailable  int                     `json:"unavailable,omitzero" jsonschema:"How many of them are taken or reserved, whether or not in results."`

	Failed           []string `json:"failed,omitempty" jsonschema:"The first 60 candidates whose lookup failed, whatever the filters. They may or may not be available."`
	FailedCount      int      `json:"failed_count,omitzero"`
	Unconfirmed      []string `json:"unconfirmed,omitempty" jsonschema:"The first 60 unconfirmed names that are not in results."`
	UnconfirmedCount int      `json:"unconfirmed_count,omitzero"`
	Unpriced         []string `json:"unpriced,omitempty" jsonschema:"The first 60 available names left out because no price is known to compare with the limits."`
	UnpricedCount    int      `json:"unpriced_count,omitzero"`

	OverPrice   int       `json:"over_price,omitzero" jsonschema:"How many candidates were left out for exceeding max_price or max_renewal."`
	NotScreened int       `json:"not_screened,omitzero" jsonschema:"How many requested candidates exceeded the 1,000 of one call, or its deadline."`
	Skipped     []Skipped `json:"skipped,omitempty" jsonschema:"Suffixes that were requested and not searched."`
	Invalid     []string  `json:"invalid,omitempty" jsonschema:"Inputs that form no domain name."`
}

// Skipped is a suffix that can't be searched.
type Skipped struct {
	TLD    string              `json:"tld"`
	Reason availability.Reason `json:"reason"`
}

func (s *search) buildOutput(pricer *checkavailability.Pricer, onlyAvailable bool) Output {
	out := Output{Checked: len(s.candidates), OverPrice: s.overPriceCount, NotScreened: s.overflowCount, Skipped: s.skipped, Invalid: s.invalidInputs}
	// The stable sort preserves the rank order.
	slices.SortStableFunc(s.candidates, func(a, b candidate) int {
		return cmp.Compare(slices.Index(availability.Statuses, a.result.Status), slices.Index(availability.Statuses, b.result.Status))
	})
	for _, c := range s.candidates {
		switch {
		case c.result.Status == "":
			out.Checked--
			out.NotScreened++
		case c.result.Reason == availability.DNSOnly:
			out.NotConfirmed++
		default:
			row := pricer.BuildRow(c.name.Unicode(), c.name, c.result)
			out.addRow(row, len(out.Results) < s.limit && (row.Status == availability.Available || !onlyAvailable), hasPriceLimit(s.query))
		}
	}
	return out
}

// addRow counts row. It appends row to Results if isShown is true and its price passes the limits.
func (out *Output) addRow(row checkavailability.Row, isShown, hasPriceLimit bool) {
	switch {
	case row.PriceMatch == price.OverLimit: // a premium name, or a list that loaded during the lookup
		out.OverPrice++
		return
	case row.Status == availability.Available && hasPriceLimit && row.PriceMatch == price.Unpriced:
		appendBounded(&out.Unpriced, &out.UnpricedCount, row.Domain)
		return
	case row.Status == availability.Unknown:
		appendBounded(&out.Failed, &out.FailedCount, row.Domain)
	case row.Status == availability.Unconfirmed && !isShown:
		appendBounded(&out.Unconfirmed, &out.UnconfirmedCount, row.Domain)
	case row.Status == availability.Taken, row.Status == availability.Reserved:
		out.Unavailable++
	}
	if isShown {
		out.Results = append(out.Results, row)
	}
}

// appendBounded increments count, and appends name to names unless it holds MaxRows.
func appendBounded(names *[]string, count *int, name string) {
	if *count++; len(*names) < MaxRows {
		*names = append(*names, name)
	}
}
