package checkavailability

import (
	"fmt"
	"slices"
	"strings"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
	"namebeta-mcp/tools/internal/pricing"
)

// Prices provides the loaded prices without blocking, as [price.Catalog] does.
type Prices interface {
	FindBestOffer(suffix string, query price.Query) (*price.Offer, price.Match)
	FindQuotedOffer(suffix string, quote *price.RegistrarQuote, query price.Query) (*price.Offer, price.Match)
	CheckCurrency(currency money.Currency) error
	IsLoading() bool
}

// A Price is one registrar's yearly prices.
type Price struct {
	Registrar   string         `json:"registrar"`
	Register    money.Amount   `json:"register" jsonschema:"For each year of the first term."`
	Renew       money.Amount   `json:"renew" jsonschema:"For each later year."`
	Currency    money.Currency `json:"currency"`
	MinYears    int            `json:"min_years"`
	Kind        price.Kind     `json:"kind" jsonschema:"list: the suffix's price, which a premium name would exceed. quote: this name's."`
	Premium     bool           `json:"premium" jsonschema:"The amounts are a registrar's quote for a premium name."`
	LowerBound  bool           `json:"lower_bound,omitzero" jsonschema:"The name is likely reserved or premium, so it costs at least this."`
	Attribution string         `json:"attribution,omitempty" jsonschema:"The credit that the source's licence requires."`
}

// newPrice returns nil if offer is nil.
func newPrice(offer *price.Offer) *Price {
	if offer == nil {
		return nil
	}
	return &Price{
		Registrar: offer.Registrar, Register: offer.Register, Renew: offer.Renew, Currency: offer.Register.Currency(),
		MinYears: offer.MinYears, Kind: offer.Kind, Premium: offer.Tier == price.TierPremium, Attribution: offer.Attribution,
	}
}

// A Pricer sets the prices of rows. It reads each suffix's list price once, so it
// serves one call. It is not safe for concurrent use.
type Pricer struct {
	prices     Prices
	query      price.Query
	isLoading  bool
	listPrices map[string]listPrice // by suffix
}

type listPrice struct {
	price *Price
	match price.Match
}

// NewPricer returns a Pricer that selects the offer that query ranks first.
func NewPricer(prices Prices, query price.Query) *Pricer {
	return &Pricer{prices, query, prices.IsLoading(), map[string]listPrice{}}
}

// BuildRow returns the row for input, which was parsed as name.
func (p *Pricer) BuildRow(input string, name domain.Name, result availability.Result) Row {
	row := newRow(input, name, result)
	p.setPrice(&row, name.Suffix(), &result)
	p.setDetails(&row, name.Suffix(), &result)
	return row
}

// setPrice sets the price fields of row, if its name may be registered.
func (p *Pricer) setPrice(row *Row, suffix string, result *availability.Result) {
	isLowerBound := result.Reason.IsLikelyPremium()
	if result.Status != availability.Available && !isLowerBound {
		return
	}
	if result.Quote != nil {
		offer, match := p.prices.FindQuotedOffer(suffix, result.Quote, p.query)
		row.Price, row.PriceMatch, row.Premium = newPrice(offer), match, result.Quote.Tier == price.TierPremium
	} else {
		list := p.getListPrice(suffix)
		row.Price, row.PriceMatch = list.price, list.match
	}
	if isLowerBound && row.Price != nil && row.Price.Kind == price.KindList {
		row.Price = new(*row.Price)
		row.Price.LowerBound = true
	}
	row.PricesLoading = p.isLoading && !row.Premium
}

func (p *Pricer) getListPrice(suffix string) listPrice {
	list, ok := p.listPrices[suffix]
	if !ok {
		offer, match := p.prices.FindBestOffer(suffix, p.query)
		list = listPrice{newPrice(offer), match}
		p.listPrices[suffix] = list
	}
	return list
}

// String returns a phrase such as "70.00 USD a year at Acme, renews at 80.50, 2 years at least".
func (p *Price) String() string {
	text := p.Register.String() + " " + string(p.Currency) + " a year at " + p.Registrar + ", renews at " + p.Renew.String()
	if p.MinYears > 1 {
		text += fmt.Sprintf(", %d years at least", p.MinYears)
	}
	return text
}

// appendPriceNotes appends what distinguishes the row's price from a list price.
func (r *Row) appendPriceNotes(notes []string) []string {
	switch {
	case r.Premium && r.Price == nil:
		return append(notes, "premium, so list prices don't apply")
	case r.Premium:
		return append(notes, "premium")
	case r.Price != nil && r.Price.LowerBound:
		return append(notes, "the list price is a lower bound")
	}
	return notes
}

// writeListPrices writes each suffix's list price once. A quote is on its row's line.
func writeListPrices(b *strings.Builder, rows []Row) {
	var writtenSuffixes []string
	for i := range rows {
		_, suffix, _ := strings.Cut(rows[i].Domain, ".")
		if rowPrice := rows[i].Price; rowPrice != nil && rowPrice.Kind == price.KindList && !slices.Contains(writtenSuffixes, suffix) {
			writtenSuffixes = append(writtenSuffixes, suffix)
			b.WriteString("." + suffix + " list price: " + rowPrice.String() + "\n")
		}
	}
	for _, note := range FormatPriceNotes(rows) {
		b.WriteString(note + "\n")
	}
	if len(writtenSuffixes) > 0 {
		b.WriteString("A premium name costs more than the list price. ")
	}
}

// FormatPriceNotes returns the credits that the prices of rows require, and whether lists are loading.
func FormatPriceNotes(rows []Row) []string {
	var attributions []string
	isLoading := false
	for i := range rows {
		if rows[i].Price != nil {
			attributions = append(attributions, rows[i].Price.Attribution)
		}
		if registration := rows[i].Registration; registration != nil && registration.RenewalPrice != nil {
			attributions = append(attributions, registration.RenewalPrice.Attribution)
		}
		isLoading = isLoading || rows[i].PricesLoading
	}
	return pricing.FormatSourceNotes(attributions, isLoading)
}
