package price

import (
	"maps"
	"slices"
	"time"

	"namebeta-mcp/internal/cache"
	"namebeta-mcp/internal/price/money"
)

// maxIndexEntries holds every listed suffix in a few currencies.
const maxIndexEntries = 8192

// An index serves the list prices of the current snapshots. A new snapshot replaces the index.
type index struct {
	suffixes map[string]bool // the suffixes that some list prices

	// offers is filled on demand. An entry expires with its first offer, so the
	// end of a promotion needs no timer.
	offers *cache.Cache[indexKey, []*Offer]
}

type indexKey struct {
	suffix   string
	currency money.Currency
}

func (c *Catalog) rebuildIndex() {
	c.indexMutex.Lock()
	defer c.indexMutex.Unlock()

	suffixes := map[string]bool{}
	for _, source := range c.sources {
		list, err := source.getSnapshot(time.Now())
		if err != nil {
			continue
		}
		for suffix := range list.Rows {
			suffixes[suffix] = true
		}
		for suffix := range list.RegistrarRows {
			suffixes[suffix] = true
		}
	}
	c.index.Store(&index{suffixes, cache.New[indexKey, []*Offer](maxIndexEntries)})
}

// SellsSuffix reports whether any loaded list has a price for an ASCII suffix. It does not block.
func (c *Catalog) SellsSuffix(suffix string) bool { return c.index.Load().suffixes[suffix] }

// ListSuffixes returns every suffix that a loaded list prices, in no order.
func (c *Catalog) ListSuffixes() []string {
	return slices.Collect(maps.Keys(c.index.Load().suffixes))
}

// FindBestOffer returns the list price under an ASCII suffix that query ranks first. The
// offer is nil unless the outcome is Matched. It is shared, and must not be modified.
// The call performs no I/O, and allocates only the first time for a suffix and currency.
func (c *Catalog) FindBestOffer(suffix string, query Query) (*Offer, Match) {
	return query.selectBestOffer(c.getListOffers(suffix, query.getCurrency()))
}

// FindQuotedOffer is like FindBestOffer for a name that a registrar has quoted. The
// quote replaces that registrar's list price, and a premium quote excludes all list prices.
func (c *Catalog) FindQuotedOffer(suffix string, quote *RegistrarQuote, query Query) (*Offer, Match) {
	builder := c.newComparisonBuilder(suffix, query.getCurrency())
	if quote.Tier != TierPremium {
		builder.Offers = slices.Clone(c.getListOffers(suffix, query.getCurrency()))
	}
	if i := c.findSourceIndex(quote.SourceID); i >= 0 && builder.policy != nil {
		if offer, err := builder.buildQuoteOffer(c.sources[i], quote.toResponse()); err == nil {
			builder.addOffer(offer)
		}
	}
	return query.selectBestOffer(builder.Offers)
}

// getListOffers returns one offer per registrar, as a comparison without quotes does.
func (c *Catalog) getListOffers(suffix string, currency money.Currency) []*Offer {
	index, key, now := c.index.Load(), indexKey{suffix, currency}, getWallTime()
	if !index.suffixes[suffix] {
		return nil
	}
	if offers, ok := index.offers.Get(key, now); ok {
		return offers
	}
	builder := c.newComparisonBuilder(suffix, currency)
	if builder.policy == nil {
		return nil
	}
	builder.addSources(make([]quoteResponse, len(c.sources)))
	index.offers.Put(key, builder.Offers, builder.expiresAt)
	return builder.Offers
}
