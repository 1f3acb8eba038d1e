package checkavailability

import (
	"time"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/tools/lookupwhois"
)

// A Registration is the record of a taken name, and the cost of keeping it.
type Registration struct {
	lookupwhois.Record
	RenewalPrice *Price `json:"renewal_price,omitempty" jsonschema:"The list price with the lowest yearly renewal, at any registrar. A premium name renews at more."`
}

// setDetails sets the fields of row that the argument "details" requests, if result has them.
func (p *Pricer) setDetails(row *Row, suffix string, result *availability.Result) {
	if !result.HasDetails {
		return
	}
	offer, _ := p.prices.FindBestOffer(suffix, price.Query{Currency: p.query.Currency, Basis: price.BasisRenew, Sort: price.SortByRenew})
	row.Registration = &Registration{Record: lookupwhois.NewRecord(*result), RenewalPrice: newPrice(offer)}
	row.Aftermarket, row.PricesLoading = result.Listing, p.isLoading
}

// appendDetailNotes appends a note for each main field of the row's Registration.
func (r *Row) appendDetailNotes(notes []string) []string {
	registration := r.Registration
	if registration == nil {
		return notes
	}
	if registration.Registrar != "" {
		notes = append(notes, "registrar: "+registration.Registrar)
	}
	switch {
	case registration.IsExpired():
		notes = append(notes, "expired on "+registration.Expires.Format(time.DateOnly))
	case !registration.Expires.IsZero():
		notes = append(notes, "expires on "+registration.Expires.Format(time.DateOnly))
	default:
		notes = append(notes, "expiry date not known")
	}
	if registration.DropWindow != nil {
		notes = append(notes, "drops "+registration.DropWindow.String())
	}
	if renewal := registration.RenewalPrice; renewal != nil {
		notes = append(notes, "lowest list price to renew: "+renewal.Renew.String()+" "+string(renewal.Currency)+" a year at "+renewal.Registrar)
	}
	return notes
}
