package price

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/price/money"
)

// Kind is the scope of a price.
type Kind string

// The price kinds.
const (
	KindList  Kind = "list"  // any standard name under the suffix
	KindQuote Kind = "quote" // the queried name
)

// Tax is whether a price includes sales tax or VAT.
type Tax string

// The tax states.
const (
	TaxExcluded Tax = "excluded"
	TaxIncluded Tax = "included" // in an Offer, only if the rate is unknown
	TaxUnknown  Tax = "unknown"
)

// Fee is whether a price includes the ICANN fee.
type Fee string

// The ICANN fee states.
const (
	FeeIncluded Fee = "included" // in the registrar's price
	FeeAdded    Fee = "added"    // by buildOffer, because the registrar charges it separately
	FeeExcluded Fee = "excluded" // the registrar charges it separately, and the source gives no amount
	FeeNone     Fee = "none"     // country-code TLDs have no ICANN fee
	FeeUnknown  Fee = "unknown"
)

// Amounts are a registrar's prices in one currency. Register and Renew are per
// year. Transfer is the total charge, and may be absent.
type Amounts struct {
	Register, Renew, Transfer money.Amount
}

// An Offer is one registrar's prices for a name.
type Offer struct {
	Registrar   string
	URL         string
	Origin      string
	Attribution string
	AsOf        time.Time
	Kind        Kind

	// Amounts are in the requested currency, without OriginalVATPercent, and with the
	// ICANN fee if Fee is FeeAdded. Register includes a year's share of OriginalSetup.
	Amounts
	RatesAsOf time.Time // the reference date of the exchange rates; zero if Amounts were not converted

	Original           Amounts // in the source's currency, as the source states them for a year
	OriginalSetup      money.Amount
	OriginalVATPercent money.Decimal // the tax that Original and OriginalSetup include

	MinYears     int
	Tax          Tax
	Fee          Fee
	HasPromotion bool // the source marks Register as a promotion
	Indirect     bool // a third party published the prices
	Tier         Tier // TierUnknown unless this registrar classified the name

	registrarKey string // NormalizeRegistrar(Registrar)
	precedence   precedence
	expiresAt    time.Time
}

// getEarlier returns the earlier of current and deadline, or current if deadline is zero.
func getEarlier(current, deadline time.Time) time.Time {
	if !deadline.IsZero() && deadline.Before(current) {
		return deadline
	}
	return current
}

// An offerBuilder converts the rows of one suffix to offers in one currency.
type offerBuilder struct {
	policy   *tld.Entry
	currency money.Currency
	rates    *snapshot // nil if absent or expired
	now      time.Time
}

var (
	errIncompletePrices = errors.New("registration or renewal price is missing or invalid")
	errRatesUnavailable = errors.New("exchange rates are unavailable")
)

// newOfferBuilder returns a builder with the current rates. The caller sets its policy.
func (c *Catalog) newOfferBuilder(currency money.Currency) offerBuilder {
	builder := offerBuilder{currency: currency, now: getWallTime()}
	if c.rates != nil {
		builder.rates, _ = c.rates.getSnapshot(builder.now) // buildOffer reports errRatesUnavailable
	}
	return builder
}

// buildOffer validates row and applies its promotion, fees, tax and the exchange rate.
func (b offerBuilder) buildOffer(source *Source, row Row, fetchedAt time.Time) (*Offer, error) {
	offer := &Offer{
		Registrar: source.Registrar, URL: source.URLTemplate, Origin: source.Origin, Attribution: source.Attribution,
		AsOf:       row.getTimestamp(fetchedAt),
		Kind:       KindList,
		MinYears:   max(1, row.MinYears, b.policy.MinYears),
		Tax:        cmp.Or(row.Tax, source.Tax, TaxUnknown),
		Fee:        b.getFeeState(source, row),
		Indirect:   source.Indirect,
		precedence: precedenceList,
	}
	offer.expiresAt = offer.AsOf.Add(maxPriceAge)
	if source.OperatorRows != nil {
		offer.precedence, offer.expiresAt = precedenceOperator, b.now.Add(maxPriceAge)
	} else if source.Indirect {
		offer.precedence = precedenceIndirect
	}
	switch {
	case !row.hasPrices() || offer.MinYears > MaxYears:
		return nil, errIncompletePrices
	case !b.now.Before(offer.expiresAt):
		return nil, newExpiredError("price", offer.AsOf)
	case row.TermAmbiguous && offer.MinYears > 1:
		return nil, fmt.Errorf("price is ambiguous: it may cover 1 year or the minimum term of %d years", offer.MinYears)
	}

	if !row.Promo.IsZero() && (row.PromoEnds.IsZero() || b.now.Before(row.PromoEnds)) {
		row.Register, offer.HasPromotion = row.Promo, true
		offer.expiresAt = getEarlier(offer.expiresAt, row.PromoEnds)
	}
	if offer.Tax == TaxIncluded && !row.VATPercent.IsZero() {
		offer.Tax, offer.OriginalVATPercent = TaxExcluded, row.VATPercent
	}
	if err := b.setAmounts(offer, row); err != nil {
		return nil, err
	}
	return offer, nil
}

func (b offerBuilder) getFeeState(source *Source, row Row) Fee {
	switch {
	case !row.Fee.IsZero():
		return FeeAdded
	case !b.policy.Generic:
		return FeeNone
	case source.FeeIncluded:
		return FeeIncluded
	}
	return cmp.Or(row.FeeState, FeeUnknown)
}

// computeFirstTermPrice returns the mean yearly price over offer.MinYears. A promotion, or a price with a stated
// term, covers only the row's term. If the registry requires a longer one, the other years cost the renewal price.
func computeFirstTermPrice(row Row, offer *Offer) money.Decimal {
	coveredYears := max(1, row.MinYears)
	if coveredYears == offer.MinYears || row.MinYears == 0 && !offer.HasPromotion {
		return row.Register
	}
	return row.Register.Multiply(coveredYears).Add(row.Renew.Multiply(offer.MinYears - coveredYears)).DivideByYears(offer.MinYears)
}

// setAmounts sets the original and the comparable amounts of offer.
func (b offerBuilder) setAmounts(offer *Offer, row Row) error {
	var rates money.Rates
	if row.Currency != b.currency {
		if b.rates == nil {
			return fmt.Errorf("cannot convert from %s: %w", row.Currency, errRatesUnavailable)
		}
		if rates = b.rates.Rates; !rates.Has(row.Currency) {
			return fmt.Errorf("cannot convert from %s: %w", row.Currency, ErrNoRate)
		}
		offer.RatesAsOf, offer.expiresAt = b.rates.AsOf, getEarlier(offer.expiresAt, b.rates.ExpiresAt)
	}
	fee := row.Fee.ToAmount(row.Currency)
	convertPrice := func(value, surcharge money.Decimal) (original, converted money.Amount) {
		if original = value.ToAmount(row.Currency); !original.IsZero() {
			net := original
			if !surcharge.IsZero() || !offer.OriginalVATPercent.IsZero() {
				net = value.Add(surcharge).RemoveTax(offer.OriginalVATPercent).ToAmount(row.Currency)
			}
			converted = rates.Convert(net.Add(fee), b.currency)
		}
		return original, converted
	}
	offer.OriginalSetup = row.Setup.ToAmount(row.Currency)
	offer.Original.Register = row.Register.ToAmount(row.Currency)
	_, offer.Register = convertPrice(computeFirstTermPrice(row, offer), row.Setup.DivideByYears(offer.MinYears))
	offer.Original.Renew, offer.Renew = convertPrice(row.Renew, money.Decimal{})
	offer.Original.Transfer, offer.Transfer = convertPrice(row.Transfer, money.Decimal{})
	if offer.Register.IsZero() || offer.Renew.IsZero() {
		return errIncompletePrices
	}
	return nil
}
