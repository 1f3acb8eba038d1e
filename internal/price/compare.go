package price

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/price/money"
)

// A QuoteSet holds the sources' responses for one name. Fetching it does not need
// the name's availability status, so it can run concurrently with the check.
type QuoteSet struct {
	catalog   *Catalog
	name      domain.Name
	responses []quoteResponse // parallel to catalog.sources; zero for a source with only a list
}

// FetchOptions are the parameters of [Catalog.FetchQuotes].
type FetchOptions struct {
	Account string
	Fresh   bool // skip Account's cached quotes; lists and an Aggregator's prices stay cached
}

// FetchQuotes queries each Quoter and Aggregator, and waits for lists that are not
// ready. It returns within callTimeout. The TLD of name must exist.
func (c *Catalog) FetchQuotes(ctx context.Context, name domain.Name, options FetchOptions) *QuoteSet {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()

	request := c.newQuoteRequest(name)
	responses := make([]quoteResponse, len(c.sources))
	var wg sync.WaitGroup
	for i, source := range c.sources {
		if source.quotes != nil {
			wg.Go(func() { responses[i] = source.quotes.getQuote(ctx, request, options) })
		}
	}
	c.waitForLists(ctx, callTimeout)
	wg.Wait()
	return &QuoteSet{c, name, responses}
}

// CompareOptions are the parameters of a comparison.
type CompareOptions struct {
	Query // its limits are ignored

	// MayBeTaken is true unless the name is known to be unregistered. TierNotForSale
	// is then ignored, because registrars also return it for registered names.
	MayBeTaken bool

	// Quote is the quote that the availability check received, or nil. It applies
	// if the QuoteSet has no classification from the same source, or if only Quote is premium.
	Quote *RegistrarQuote
}

// A Comparison ranks the offers for one name.
type Comparison struct {
	Offers  []*Offer // one per registrar, lowest total first
	Missing []MissingSource

	// Tier is the highest-precedence tier in any quote: TierPremium, TierNotForSale,
	// TierStandard, TierUnknown. The first two exclude all list prices.
	Tier Tier
}

// A MissingSource is a source that yielded no offer.
type MissingSource struct {
	Source    string
	Reason    string
	Retryable bool // the request to the source or the Exchange failed
}

// Compare builds and ranks the offers.
func (q *QuoteSet) Compare(options CompareOptions) Comparison {
	responses := slices.Clone(q.responses)
	if options.Quote != nil {
		if i := q.catalog.findSourceIndex(options.Quote.SourceID); i >= 0 && options.Quote.supersedes(responses[i].quote) {
			responses[i] = options.Quote.toResponse()
		}
	}
	b := q.catalog.newComparisonBuilder(q.name.Suffix(), options.getCurrency())
	b.resolveTier(responses, options.MayBeTaken)
	b.addSources(responses)
	for _, offer := range b.Offers {
		offer.URL = strings.ReplaceAll(offer.URL, "{domain}", q.name.ASCII())
	}
	slices.SortFunc(b.Offers, options.compareOffers)
	return b.Comparison
}

// A comparisonBuilder accumulates a Comparison for one suffix.
type comparisonBuilder struct {
	Comparison
	offerBuilder
	catalog *Catalog
	suffix  string

	listPriceErr error     // why list prices do not apply to the name; nil if they do
	expiresAt    time.Time // when the first offer expires, including superseded ones
}

// newComparisonBuilder returns an empty builder. Its policy is nil if the TLD of suffix does not exist.
func (c *Catalog) newComparisonBuilder(suffix string, currency money.Currency) *comparisonBuilder {
	b := &comparisonBuilder{offerBuilder: c.newOfferBuilder(currency), catalog: c, suffix: suffix}
	if policy, exists := c.tlds.Lookup(suffix); exists {
		b.policy = policy
	}
	b.expiresAt = b.now.Add(refreshInterval)
	return b
}

// resolveTier sets Tier and listPriceErr. The registry determines which names are
// premium or reserved, so one registrar's quote applies to every list.
func (b *comparisonBuilder) resolveTier(responses []quoteResponse, mayBeTaken bool) {
	for i, source := range b.catalog.sources {
		switch tier := responses[i].quote.Tier; {
		case b.Tier == TierPremium:
		case tier == TierPremium:
			b.Tier, b.listPriceErr = tier, fmt.Errorf("list price does not apply: %s reports the name as premium", source.Registrar)
		case tier == TierNotForSale && !mayBeTaken && b.sellsSuffix(source):
			b.Tier, b.listPriceErr = tier, fmt.Errorf("list price does not apply: %s reports the name as not for sale", source.Registrar)
		case tier == TierStandard && b.Tier == TierUnknown:
			b.Tier = tier
		}
	}
}

// sellsSuffix returns false if source has a Lister but no price for the suffix. Some
// registrars return TierNotForSale for every name under a suffix that they do not list.
func (b *comparisonBuilder) sellsSuffix(source *sourceState) bool {
	if source.list == nil {
		return true
	}
	list, err := source.list.getSnapshot(b.now)
	return err == nil && list.Rows[b.suffix].hasPrices()
}

// addSources adds each source's offers, or the reason why it has none.
func (b *comparisonBuilder) addSources(responses []quoteResponse) {
	for i, source := range b.catalog.sources {
		addSource := b.addSingleRegistrar
		if source.hasManyRegistrars() {
			addSource = b.addManyRegistrars
		}
		if requestFailed, err := addSource(source, responses[i]); err != nil {
			exchangeFailed := b.catalog.rates != nil && errors.Is(err, errRatesUnavailable)
			b.Missing = append(b.Missing, MissingSource{source.Registrar, err.Error(), requestFailed || exchangeFailed})
		}
	}
}

// addSingleRegistrar uses the registrar's quote if it has prices, and otherwise its list.
func (b *comparisonBuilder) addSingleRegistrar(source *sourceState, response quoteResponse) (requestFailed bool, err error) {
	quote := response.quote
	row, fetchedAt := quote.Row, response.fetchedAt
	switch {
	case quote.Tier == TierPremium || quote.Tier == TierStandard && quote.hasPrices():
		offer, err := b.buildQuoteOffer(source, response)
		if err == nil {
			b.addOffer(offer)
		}
		return false, err
	case quote.hasPrices(): // the suffix's list price, from a source that could not classify the name
	case source.list != nil:
		list, err := source.list.getSnapshot(b.now)
		if err != nil {
			return true, err
		}
		var listed bool
		if row, listed = list.Rows[b.suffix]; !listed {
			return false, b.newUnlistedError()
		}
		fetchedAt = list.AsOf
	case response.err != nil:
		return true, response.err
	case quote.Tier == TierNotForSale:
		return false, errors.New("reports the name as not for sale")
	default:
		return false, errors.New("no price for this name")
	}

	if b.listPriceErr != nil {
		return false, b.listPriceErr
	}
	offer, err := b.buildOffer(&source.Source, row, fetchedAt)
	if err != nil {
		return false, err
	}
	if quote.Tier == TierStandard {
		offer.Tier = TierStandard
	}
	b.addOffer(offer)
	return false, nil
}

func (b *comparisonBuilder) buildQuoteOffer(source *sourceState, response quoteResponse) (*Offer, error) {
	quote := response.quote
	if quote.Tier == TierPremium && !quote.hasPrices() {
		return nil, newIncompletePremiumError(quote)
	}
	offer, err := b.buildOffer(&source.Source, quote.Row, response.fetchedAt)
	if err != nil {
		return nil, err
	}
	offer.Kind, offer.Tier, offer.precedence = KindQuote, quote.Tier, precedenceQuote
	return offer, nil
}

// addManyRegistrars adds an offer for each valid row. It fails only if there is none.
func (b *comparisonBuilder) addManyRegistrars(source *sourceState, response quoteResponse) (requestFailed bool, err error) {
	rows, fetchedAt := response.aggregatedRows, response.fetchedAt
	if source.Aggregator == nil {
		list, err := source.getSnapshot(b.now)
		if err != nil {
			return true, err
		}
		rows, fetchedAt = list.RegistrarRows[b.suffix], list.AsOf
	}
	if len(rows) > 0 && b.listPriceErr != nil {
		return false, b.listPriceErr
	}
	hasOffer, lastErr := false, cmp.Or(response.err, b.newUnlistedError())
	for _, row := range rows {
		if row.matchesAny(source.ExcludedRegistrars...) {
			continue
		}
		offer, err := b.buildOffer(&source.Source, row.Row, fetchedAt)
		if err != nil {
			lastErr = err
			continue
		}
		offer.Registrar, offer.URL = row.Registrar, row.URL
		if own := b.catalog.findOwnSource(&row); own != nil {
			offer.Registrar, offer.URL = own.Registrar, cmp.Or(own.URLTemplate, row.URL)
		}
		b.addOffer(offer)
		hasOffer = true
	}
	if hasOffer {
		return false, nil
	}
	return response.err != nil, lastErr
}

// addOffer adds offer, unless an offer of the same registrar supersedes it.
func (b *comparisonBuilder) addOffer(offer *Offer) {
	b.expiresAt = getEarlier(b.expiresAt, offer.expiresAt)
	offer.registrarKey = NormalizeRegistrar(offer.Registrar)
	i := slices.IndexFunc(b.Offers, func(other *Offer) bool { return other.registrarKey == offer.registrarKey })
	if i < 0 {
		b.Offers = append(b.Offers, offer)
	} else if offer.supersedes(b.Offers[i]) {
		b.Offers[i] = offer
	}
}

func (b *comparisonBuilder) newUnlistedError() error {
	return fmt.Errorf("no list price for .%s", b.suffix)
}

func newIncompletePremiumError(quote Quote) error {
	if register := quote.Register.ToAmount(quote.Currency); !register.IsZero() {
		return fmt.Errorf("premium quote of %s %s has no renewal price", register, quote.Currency)
	}
	return errors.New("premium quote has no valid price")
}
