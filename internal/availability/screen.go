package availability

import (
	"context"
	"iter"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/lookup/dns"
)

// Screen looks names up in the zone index, and then in DNS under the resolver's one adaptive limit, in bounded memory.
// It queries no registry, and neither reads nor writes the cache. A delegated name is [Taken]. Any
// other is [Unconfirmed] with [DNSOnly], [Reserved] by policy, or [Unknown] if DNS failed.
//
// It calls onResult with each name's index and result, serially and in unspecified order.
// After ctx is done, it reads no more names and reports no more failures.
func (c *Checker) Screen(ctx context.Context, names iter.Seq2[int, domain.Name], onResult func(int, Result)) {
	c.screenNames(ctx, names, CheckOptions{}, onResult)
}

func (c *Checker) screenNames(ctx context.Context, names iter.Seq2[int, domain.Name], options CheckOptions, onResult func(int, Result)) {
	var (
		group errgroup.Group
		mu    sync.Mutex // serializes onResult
	)
	reportResult := func(index int, result Result) {
		mu.Lock()
		defer mu.Unlock()
		onResult(index, result)
	}
	if !options.Fresh {
		names = c.filterZoneHits(ctx, names, reportResult)
	}
	group.SetLimit(dns.MaxScreeningWindow)
	for i, name := range names {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			result := c.screenName(ctx, name)
			result.CheckedAt = time.Now()
			if result.Status != Unknown || ctx.Err() == nil {
				reportResult(i, result)
			}
			return nil
		})
	}
	_ = group.Wait() // no goroutine returns an error
}

func (c *Checker) screenName(ctx context.Context, name domain.Name) Result {
	entry, ok := c.tlds.Lookup(name.Suffix())
	if !ok {
		return NewInvalidResult(ErrUnknownTLD)
	}
	delegation := c.queryDNS(ctx, name, c.sources.DNS.ScreenDelegation)
	if delegation.exists {
		return newTakenResult(delegation)
	}
	result := classifyUndelegated(delegation, name, entry)
	if result.Status == Unconfirmed {
		result.Reason = DNSOnly
	}
	return result
}
