package price

import (
	"context"
	"sync"
	"time"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/price/money"
)

// RatesID is the ID under which the exchange rates are cached and reported.
const RatesID = "ecb"

// Role is the type of request that an upstream serves.
type Role string

// The roles. A source with both a Lister and a Quoter is reported once for each.
const (
	RoleList   Role = "list"   // a price list or the exchange rates, downloaded in the background
	RoleLookup Role = "lookup" // queried during a tool call
)

// Health is the state of one upstream. It contains no credential or queried name.
type Health struct {
	ID      string
	Role    Role
	Updated time.Time // time of the last valid response; zero if there was none
	Rows    int       // row count of the cached list; zero if it is absent or expired
	Error   string    // error of the last request; empty if it succeeded
}

// Health returns the state of every upstream. It sends no request.
func (c *Catalog) Health() []Health {
	var states []Health
	for _, list := range c.lists {
		cached, backoff := list.getState()
		health := Health{ID: list.id, Role: RoleList, Error: backoff.LastError}
		if cached != nil {
			health.Updated = cached.FetchedAt
			if time.Now().Before(cached.ExpiresAt) {
				health.Rows = cached.countRows()
			}
		}
		states = append(states, health)
	}
	for _, source := range c.sources {
		if source.quotes != nil {
			states = append(states, source.quotes.getHealth())
		}
	}
	return states
}

// ListMissingSources returns each list that is not valid. hasOutage is true if, as a
// result, no list has a price that can be given in currency.
func (c *Catalog) ListMissingSources(currency money.Currency) (missing []MissingSource, hasOutage bool) {
	for _, list := range c.lists {
		if _, err := list.getSnapshot(time.Now()); err != nil {
			missing = append(missing, MissingSource{list.title, err.Error(), true})
		}
	}
	if len(missing) == 0 {
		return nil, false
	}
	for suffix := range c.index.Load().suffixes {
		if len(c.getListOffers(suffix, currency)) > 0 {
			return missing, false
		}
	}
	return missing, true
}

// Probe downloads every list, even if it is not due, requests a quote for example.com
// from every other upstream, and returns Health within cliDownloadTimeout.
func (c *Catalog) Probe(ctx context.Context) []Health {
	c.Load()
	name, _ := domain.Parse("example.com") // a valid constant
	var wg sync.WaitGroup
	for _, list := range c.lists {
		wg.Go(func() { _ = c.downloadList(ctx, list, cliDownloadTimeout) }) // list records the error
	}
	quoteCtx, cancel := context.WithTimeout(ctx, quoteTimeout)
	defer cancel()
	for _, source := range c.sources {
		if source.quotes != nil {
			wg.Go(func() { source.quotes.sendRequest(quoteCtx, QuoteRequest{Name: name, Generic: true, MinYears: 1}, "") })
		}
	}
	wg.Wait()
	return c.Health()
}
