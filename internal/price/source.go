package price

import (
	"cmp"
	"context"
	"time"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/price/money"
	"namebeta-mcp/internal/ratelimit"
)

// A Source is one upstream of prices. A source for one registrar has a Lister, a Quoter
// or both. A source for many has a MultiLister, an Aggregator or OperatorRows.
// Their errors are logged and returned to clients, so they must
// not contain a credential, a queried name or text from the response.
type Source struct {
	ID        string // identifies the source in flags, metrics and cache files: "porkbun"
	Registrar string // display name: "Porkbun"
	Origin    string // attribution for the prices: "api.porkbun.com"

	// Indirect is true if a third party publishes the prices.
	Indirect bool

	// Attribution is the credit that the source's licence requires beside its prices, if any.
	Attribution string

	// URLTemplate is the registrar's page. An optional {domain} is replaced by the name.
	URLTemplate string

	// Tax is whether the prices include sales tax. Empty means TaxUnknown.
	Tax Tax

	// FeeIncluded is true if the prices are known to include the ICANN fee.
	FeeIncluded bool

	// ExcludedRegistrars are the IDs and names of registrars whose rows are ignored.
	ExcludedRegistrars []string

	// OperatorRows are the operator's own prices by ASCII suffix. They do not expire,
	// and they replace any other source's price for the same registrar.
	OperatorRows map[string][]RegistrarRow

	MultiLister MultiLister
	Lister      Lister
	Aggregator  Aggregator
	Quoter      Quoter

	// BatchChecker serves registrar checks and quotes, for up to MaxBatchSize names a
	// request. If it is set, Quoter is called only for a quote that lacks prices.
	BatchChecker BatchChecker
	MaxBatchSize int

	// RateLimit applies to all calls of Aggregator, Quoter and BatchChecker. Zero means unlimited.
	RateLimit ratelimit.Limit
}

func (s *Source) hasManyRegistrars() bool {
	return s.MultiLister != nil || s.Aggregator != nil || s.OperatorRows != nil
}

// A Lister downloads a registrar's price list. The keys are suffixes, not yet normalized.
type Lister interface {
	ListPrices(ctx context.Context) (map[string]Row, error)
}

// A MultiLister downloads many registrars' price lists at once. The keys are as for a Lister.
type MultiLister interface {
	ListAllPrices(ctx context.Context) (map[string][]RegistrarRow, error)
}

// An Aggregator is a third party that publishes many registrars' prices for a suffix.
type Aggregator interface {
	ListRegistrarPrices(ctx context.Context, suffix string) ([]RegistrarRow, error)
}

// A Quoter queries a registrar for one name, which discloses the name to it.
type Quoter interface {
	FetchQuote(ctx context.Context, request QuoteRequest) (Quote, error)
}

// An Exchange downloads exchange rates and their reference date.
type Exchange interface {
	FetchRates(ctx context.Context) (money.Rates, time.Time, error)
}

// A Row is one registrar's prices for a suffix or name, in its own currency. It
// yields an offer only if Renew is present, and Register or Promo.
type Row struct {
	Currency money.Currency `json:"currency"`

	// Register and Renew are per year. Transfer is the total charge.
	Register money.Decimal `json:"register"`
	Renew    money.Decimal `json:"renew"`
	Transfer money.Decimal `json:"transfer,omitzero"`

	// Fee is the annual ICANN fee, if it is charged in addition to the prices.
	Fee money.Decimal `json:"fee,omitzero"`

	// FeeState and Tax override the Source's, unless they are empty.
	FeeState Fee `json:"fee_state,omitzero"`
	Tax      Tax `json:"tax,omitzero"`

	// VATPercent is the rate of the tax that the prices include, if Tax is TaxIncluded and the rate is known.
	VATPercent money.Decimal `json:"vat_percent,omitzero"`

	// Setup is a one-off fee for a new registration.
	Setup money.Decimal `json:"setup,omitzero"`

	// Promo replaces Register until PromoEnds, or indefinitely if PromoEnds is zero.
	Promo     money.Decimal `json:"promo,omitzero"`
	PromoEnds time.Time     `json:"promo_ends,omitzero"`

	// MinYears is the minimum term, if the source specifies one.
	MinYears int `json:"min_years,omitzero"`

	// TermAmbiguous is true if the prices may cover either one year or the minimum
	// term. Such a row yields no offer if the minimum term exceeds one year.
	TermAmbiguous bool `json:"term_unclear,omitzero"`

	// AsOf is the source's timestamp for the row. Zero means the fetch time.
	AsOf time.Time `json:"as_of,omitzero"`
}

func (r Row) hasPrices() bool {
	return (!r.Register.IsZero() || !r.Promo.IsZero()) && !r.Renew.IsZero()
}

// getTimestamp returns r.AsOf, or fetchedAt if r.AsOf is zero or later.
func (r Row) getTimestamp(fetchedAt time.Time) time.Time {
	if r.AsOf.IsZero() || r.AsOf.After(fetchedAt) {
		return fetchedAt
	}
	return r.AsOf
}

// A RegistrarRow is one registrar's Row in a source for many registrars.
type RegistrarRow struct {
	ID        string `json:"id"` // the source's identifier, or the registrar's domain name
	Registrar string `json:"registrar"`
	URL       string `json:"url"`
	Row
}

// A QuoteRequest is the name to quote and the policy of its suffix.
type QuoteRequest struct {
	Name     domain.Name
	Generic  bool // the ICANN fee applies
	MinYears int  // at least 1
}

// A Quote is a registrar's response for one name. Its Row may be empty.
type Quote struct {
	Availability Availability `json:"availability,omitzero"`
	Tier         Tier         `json:"tier"`
	Row
}

// A RegistrarQuote is a Quote with its origin. It is stored with an availability result.
type RegistrarQuote struct {
	SourceID  string    `json:"source"`
	FetchedAt time.Time `json:"fetched"`
	Quote
}

func (q *RegistrarQuote) toResponse() quoteResponse {
	return quoteResponse{quote: q.Quote, fetchedAt: q.FetchedAt}
}

// Tier is a registrar's classification of a name.
type Tier int

// The price tiers.
const (
	TierUnknown    Tier = iota // unclassified; the quote's Row, if any, is the suffix's list price
	TierStandard               // sold at the list price
	TierPremium                // priced individually by the registry
	TierNotForSale             // cannot be registered, possibly because it is taken
)

// A ThrottledError reports that a source's rate limit was exceeded.
type ThrottledError struct{ RetryAfter time.Duration }

func (*ThrottledError) Error() string { return "rate limit exceeded" }

// getBackoff returns RetryAfter, at most MaxBackoff, or one minute if it is zero.
func (e *ThrottledError) getBackoff() time.Duration {
	return min(cmp.Or(e.RetryAfter, time.Minute), MaxBackoff)
}
