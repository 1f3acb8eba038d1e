package price

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"namebeta-mcp/internal/cache"
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/store"
)

const (
	premiumTTL          = 24 * time.Hour
	maxCachedPremiums   = 20_000
	premiumStoreTimeout = 250 * time.Millisecond
)

// A premiumCache holds the premium quotes that each account has received. An entry
// is private, so that no account learns which names another has queried.
type premiumCache struct {
	local  *cache.Cache[premiumKey, *RegistrarQuote]
	shared *store.Table[RegistrarQuote] // nil in a single process
}

type premiumKey struct{ name, account string }

// computeHash returns the key in the shared store, which holds no name or account.
func (k premiumKey) computeHash() string {
	sum := sha256.Sum256([]byte(k.name + " " + k.account))
	return hex.EncodeToString(sum[:16])
}

func newPremiumCache(shared store.Store) *premiumCache {
	p := &premiumCache{local: cache.New[premiumKey, *RegistrarQuote](maxCachedPremiums)}
	if shared != nil {
		p.shared = new(store.NewTable[RegistrarQuote](shared, "premium"))
	}
	return p
}

// get returns the quote in this process, or nil.
func (p *premiumCache) get(name domain.Name, account string) *RegistrarQuote {
	quote, _ := p.local.Get(premiumKey{name.ASCII(), account}, time.Now())
	return quote
}

// load is like get, but also reads the shared store, whose failure counts as a miss.
func (p *premiumCache) load(ctx context.Context, name domain.Name, account string) *RegistrarQuote {
	if quote := p.get(name, account); quote != nil || p.shared == nil {
		return quote
	}
	ctx, cancel := context.WithTimeout(ctx, premiumStoreTimeout)
	defer cancel()
	key := premiumKey{name.ASCII(), account}
	if row, err := p.shared.Get(ctx, key.computeHash()); err == nil && row.Value.Tier == TierPremium {
		p.local.Put(key, &row.Value, row.Value.FetchedAt.Add(premiumTTL))
	}
	return p.get(name, account)
}

// record stores a premium quote, unless it would replace prices with none. A later
// standard quote from the same registrar deletes it.
func (p *premiumCache) record(ctx context.Context, name domain.Name, account string, quote *RegistrarQuote) {
	ctx, cancel := context.WithTimeout(ctx, premiumStoreTimeout)
	defer cancel()
	key, known := premiumKey{name.ASCII(), account}, p.get(name, account)
	switch {
	case known != nil && quote.FetchedAt.Before(known.FetchedAt) && known.hasPrices():
	case quote.Tier == TierPremium && (known == nil || quote.hasPrices() || !known.hasPrices()):
		expiresAt := quote.FetchedAt.Add(premiumTTL)
		p.local.Put(key, quote, expiresAt)
		if p.shared != nil {
			_ = p.shared.Put(ctx, key.computeHash(), *quote, expiresAt) // on error, only this replica has the quote
		}
	case quote.Tier == TierStandard && known != nil && known.SourceID == quote.SourceID:
		p.local.Delete(key)
		if p.shared != nil {
			_ = p.shared.Delete(ctx, key.computeHash()) // on error, the quote applies until premiumTTL
		}
	}
}

// FindPremiumQuote returns the premium quote that account has received for name
// within a day, or nil. It reads only this process's memory.
func (c *Catalog) FindPremiumQuote(name domain.Name, account string) *RegistrarQuote {
	return c.premiums.get(name, account)
}

// SyncPremiumQuote updates what [Catalog.FindPremiumQuote] returns, from other
// replicas and from quote, which account is about to receive and which may be nil.
func (c *Catalog) SyncPremiumQuote(ctx context.Context, name domain.Name, account string, quote *RegistrarQuote) {
	if quote == nil || quote.Tier != TierPremium {
		c.premiums.load(ctx, name, account)
	}
	if quote != nil {
		c.premiums.record(ctx, name, account, quote)
	}
}

// supersedes reports whether q applies in place of other, a quote from the same source.
// A premium quote is kept only until a standard one follows it, so it is the newer one.
func (q *RegistrarQuote) supersedes(other Quote) bool {
	return other.Tier == TierUnknown || q.Tier == TierPremium && other.Tier != TierPremium
}
