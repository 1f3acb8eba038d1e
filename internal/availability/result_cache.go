package availability

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"namebeta-mcp/internal/cache"
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/lookup/aftermarket"
	"namebeta-mcp/internal/store"
)

const (
	maxCachedResults   = 50_000
	volatileTTL        = time.Minute            // for a result that is not stable
	staleTTL           = 24 * time.Hour         // the maximum age of a stable result
	minRefreshInterval = 10 * time.Second       // between refreshes of one stale result
	sharedTimeout      = 250 * time.Millisecond // a slower store costs more than the lookup it saves

	// slotDigits is the number of hex digits of a key's hash that select its row in the shared
	// store. It bounds the rows at about a million, since a store that holds accounts must not evict.
	slotDigits = 5
)

// A resultCache holds results in this process and, optionally, in the shared store.
type resultCache struct {
	takenTTL time.Duration
	local    *cache.Cache[cacheKey, cacheEntry]
	shared   *store.Table[sharedEntry] // nil in a single process
}

// A cacheKey includes the account, because a result's age and source
// would otherwise reveal which names another account looked up.
type cacheKey struct{ name, account string }

type cacheEntry struct {
	result         Result
	refreshStarted time.Time
}

// A sharedEntry is the stored format. It holds its key's hash, not the name or the account.
type sharedEntry struct {
	Hash   string `json:"hash"`
	Result Result `json:"verdict"`
}

func newResultCache(takenTTL time.Duration, shared store.Store) *resultCache {
	c := &resultCache{takenTTL: takenTTL, local: cache.New[cacheKey, cacheEntry](maxCachedResults)}
	if shared != nil {
		c.shared = new(store.NewTable[sharedEntry](shared, "verdict"))
	}
	return c
}

func (c *resultCache) get(name domain.Name, account string, now time.Time) (Result, bool) {
	entry, ok := c.local.Get(cacheKey{name.ASCII(), account}, now)
	entry.result.Stale = now.Sub(entry.result.CheckedAt) >= c.takenTTL && entry.result.isStable()
	return entry.result, ok
}

// claimRefresh reports whether the caller should refresh the stale result for name.
func (c *resultCache) claimRefresh(name domain.Name, account string, now time.Time) bool {
	key := cacheKey{name.ASCII(), account}
	entry, ok := c.local.Get(key, now)
	if !ok || now.Sub(entry.refreshStarted) < minRefreshInterval {
		return false
	}
	c.local.Put(key, cacheEntry{entry.result, now}, computeExpiry(entry.result))
	return true
}

// loadShared reports whether the shared store has a result for name, and copies
// it to the in-process cache if it is newer. A store error counts as a miss.
func (c *resultCache) loadShared(ctx context.Context, name domain.Name, account string) bool {
	if c.shared == nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, sharedTimeout)
	defer cancel()
	key := cacheKey{name.ASCII(), account}
	hash := key.computeHash()
	row, err := c.shared.Get(ctx, hash[:slotDigits])
	if err != nil || row.Value.Hash != hash {
		return false
	}
	result := row.Value.Result
	if local, _ := c.local.Get(key, time.Now()); result.CheckedAt.After(local.result.CheckedAt) {
		c.local.Put(key, cacheEntry{result: result}, computeExpiry(result))
	}
	return true
}

// put caches result, unless it is [Unknown].
func (c *resultCache) put(ctx context.Context, name domain.Name, account string, result Result) {
	if result.Status == Unknown {
		return
	}
	if result.Status == Taken && result.Reason != "" {
		// The record is missing or incomplete, so the next call that needs it queries again.
		result.HasDetails, result.Reason, result.FailedHosts, result.RetryAfter = false, "", nil, 0
	}
	key := cacheKey{name.ASCII(), account}
	c.local.Put(key, cacheEntry{result: result}, computeExpiry(result))
	if c.shared != nil {
		ctx, cancel := context.WithTimeout(ctx, sharedTimeout)
		defer cancel()
		hash := key.computeHash()
		_ = c.shared.Put(ctx, hash[:slotDigits], sharedEntry{hash, result}, computeExpiry(result)) // on error, another replica repeats the lookup
	}
}

// isStable reports whether r is for a [Taken] name that showed no sign of lapsing.
func (r *Result) isStable() bool {
	return r.Status == Taken && r.Aftermarket != aftermarket.Expired && (r.Record == nil || !r.Record.IsLapsing(r.CheckedAt))
}

func computeExpiry(result Result) time.Time {
	if result.isStable() {
		return result.CheckedAt.Add(staleTTL)
	}
	return result.CheckedAt.Add(volatileTTL)
}

func (k cacheKey) computeHash() string {
	sum := sha256.Sum256([]byte(k.name + " " + k.account))
	return hex.EncodeToString(sum[:16])
}
