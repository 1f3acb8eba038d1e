package price

import (
	"cmp"
	"errors"
	"strings"

	"namebeta-mcp/internal/price/money"
)

const (
	// DefaultYears is the term over which offers are ranked. It is long enough
	// that a first-year discount does not outweigh a high renewal price.
	DefaultYears = 3

	// MaxYears is the maximum registration term.
	MaxYears = 10
)

// A Basis is the transaction with which a total starts.
type Basis string

// The bases.
const (
	BasisRegister Basis = "register" // a new registration, then renewals
	BasisRenew    Basis = "renew"    // renewals only, as the holder of a name pays
)

// A SortKey is the amount by which offers are ranked.
type SortKey string

// The sort keys.
const (
	SortByTotal    SortKey = "total"
	SortByRegister SortKey = "register"
	SortByRenew    SortKey = "renew"
)

// A Query filters and ranks offers.
type Query struct {
	Currency money.Currency // empty means USD
	Years    int            // zero means DefaultYears
	Basis    Basis          // empty means BasisRegister
	Sort     SortKey        // empty means SortByTotal

	// MaxRegister and MaxRenew limit the yearly prices, in Currency. Zero means no limit.
	MaxRegister, MaxRenew float64
}

func (q *Query) getCurrency() money.Currency { return cmp.Or(q.Currency, money.USD) }

// ComputeTotal returns the cost of offer for q.Years. A new registration pays for
// the whole minimum term, even if that is longer.
func (q *Query) ComputeTotal(offer *Offer) money.Amount {
	years := cmp.Or(q.Years, DefaultYears)
	if q.Basis == BasisRenew {
		return offer.Renew.Multiply(years)
	}
	return offer.Register.Multiply(offer.MinYears).Add(offer.Renew.Multiply(max(0, years-offer.MinYears)))
}

// CompareAmounts orders two offers by q.Sort, then by total, then by renewal price.
func (q *Query) CompareAmounts(x, y *Offer) int {
	order := 0
	switch q.Sort {
	case SortByRegister:
		order = x.Register.Compare(y.Register)
	case SortByRenew:
		order = x.Renew.Compare(y.Renew)
	}
	return cmp.Or(order, q.ComputeTotal(x).Compare(q.ComputeTotal(y)), x.Renew.Compare(y.Renew))
}

// compareOffers is a total order on the offers for one name.
func (q *Query) compareOffers(x, y *Offer) int {
	return cmp.Or(q.CompareAmounts(x, y), strings.Compare(x.Registrar, y.Registrar))
}

func (q *Query) isWithinLimits(offer *Offer) bool {
	return (q.MaxRegister == 0 || offer.Register.Float64() <= q.MaxRegister) &&
		(q.MaxRenew == 0 || offer.Renew.Float64() <= q.MaxRenew)
}

// A Match is the outcome of a search for the best offer.
type Match int

// The outcomes.
const (
	Unpriced  Match = iota // there is no offer
	OverLimit              // every offer exceeds a limit of the Query
	Matched
)

// selectBestOffer returns the first-ranked offer within the limits. It is nil unless the outcome is Matched.
func (q *Query) selectBestOffer(offers []*Offer) (best *Offer, _ Match) {
	for _, offer := range offers {
		if q.isWithinLimits(offer) && (best == nil || q.compareOffers(offer, best) < 0) {
			best = offer
		}
	}
	switch {
	case best != nil:
		return best, Matched
	case len(offers) > 0:
		return nil, OverLimit
	}
	return nil, Unpriced
}

// ErrNoRate means that the exchange rates do not include a currency.
var ErrNoRate = errors.New("no exchange rate")

// CheckCurrency returns ErrNoRate if exchange rates are loaded and do not include currency.
func (c *Catalog) CheckCurrency(currency money.Currency) error {
	if rates := c.newOfferBuilder(currency).rates; rates != nil && !rates.Rates.Has(currency) {
		return ErrNoRate
	}
	return nil
}
