// Package price caches registrars' prices and ranks them. It never estimates a
// price: one that is absent, expired or ambiguous is reported as missing.
//
// [Catalog.Run] or [Catalog.Refresh] downloads the price lists. [Catalog.FindBestOffer]
// reads an index of them, and [QuoteSet.Compare] ranks all offers for one name.
package price

import (
	"cmp"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/store"
)

// Options are the optional dependencies of a Catalog.
type Options struct {
	// Exchange provides exchange rates. Nil disables currency conversion.
	Exchange Exchange

	// CacheDirectory stores the last valid lists. Empty means memory only.
	CacheDirectory string

	// RegistrarChecks are the IDs of the sources that [Catalog.CheckName] queries, in order.
	RegistrarChecks []string

	// Budgets holds the sources' rate limits, and Shared the accounts' premium quotes,
	// for other processes too. Nil means this process only.
	Budgets, Shared store.Store

	// Logger receives refresh failures. Nil discards them.
	Logger *slog.Logger
}

// A Catalog caches the latest prices of its sources. It is empty until Load,
// Refresh or Run is called.
type Catalog struct {
	tlds    *tld.Table
	sources []*sourceState
	rates   *listCache   // nil without an Exchange
	lists   []*listCache // every price list, and rates
	files   fileCache
	logger  *slog.Logger

	checkSources []*checkSource
	premiums     *premiumCache

	indexMutex sync.Mutex // serializes rebuildIndex
	index      atomic.Pointer[index]
}

// A sourceState is a Source and its caches.
type sourceState struct {
	Source
	list   *listCache   // nil without a Lister or MultiLister
	quotes *quoteClient // nil without an Aggregator, Quoter or BatchChecker
}

var errNoList = errors.New("source has no price list")

// getSnapshot returns the source's list if it is valid at now, or the reason why none is.
func (s *sourceState) getSnapshot(now time.Time) (*snapshot, error) {
	switch {
	case s.list != nil:
		return s.list.getSnapshot(now)
	case s.OperatorRows != nil:
		return &snapshot{AsOf: now, RegistrarRows: s.OperatorRows}, nil
	}
	return nil, errNoList
}

// NewCatalog returns an empty Catalog for sources. It performs no I/O.
func NewCatalog(tlds *tld.Table, sources []Source, options Options) *Catalog {
	c := &Catalog{tlds: tlds, files: fileCache{options.CacheDirectory}, logger: cmp.Or(options.Logger, slog.New(slog.DiscardHandler))}
	c.premiums = newPremiumCache(options.Shared)
	for _, source := range sources {
		state := &sourceState{Source: source}
		if source.Lister != nil || source.MultiLister != nil {
			state.list = newListCache(source.ID, source.Registrar, newListFetcher(&state.Source, tlds))
			c.lists = append(c.lists, state.list)
		}
		if source.Aggregator != nil || source.Quoter != nil || source.BatchChecker != nil {
			state.quotes = newQuoteClient(&state.Source, options, c.premiums)
		}
		c.sources = append(c.sources, state)
	}
	c.checkSources = selectCheckSources(c.sources, options.RegistrarChecks)
	if options.Exchange != nil {
		c.rates = newListCache(RatesID, "Exchange rates", newRatesFetcher(options.Exchange))
		c.lists = append(c.lists, c.rates)
	}
	c.rebuildIndex()
	return c
}

func (c *Catalog) findSourceIndex(id string) int {
	return slices.IndexFunc(c.sources, func(source *sourceState) bool { return source.ID == id })
}
