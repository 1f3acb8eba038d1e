package availability

import (
	"context"
	"iter"
	"time"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/lookup"
	"namebeta-mcp/internal/lookup/zoneindex"
)

// Zone is the Source of a result from the zone index.
const Zone lookup.Protocol = "zone"

// getZoneResult returns the [Taken] result for a name in the zone index. A call for details
// queries the registry anyway, and must not prefer the zone to that newer response.
func (c *Checker) getZoneResult(name domain.Name, options CheckOptions, now time.Time) (Result, bool) {
	if options.Fresh || options.Details {
		return Result{}, false
	}
	return convertZoneMatch(c.sources.Zones.Lookup(name, now))
}

func convertZoneMatch(match zoneindex.Match) (Result, bool) {
	if match.Outcome != zoneindex.Hit {
		return Result{}, false
	}
	return Result{Status: Taken, Source: Zone, CheckedAt: match.Time, Aftermarket: match.Class}, true
}

// filterZoneHits calls onHit for each of names that is in the zone index, and yields the others.
func (c *Checker) filterZoneHits(ctx context.Context, names iter.Seq2[int, domain.Name], onHit func(int, Result)) iter.Seq2[int, domain.Name] {
	return func(yield func(int, domain.Name) bool) {
		var (
			indexes [zoneindex.BatchSize]int
			batch   [zoneindex.BatchSize]domain.Name
			matches [zoneindex.BatchSize]zoneindex.Match
			count   int
		)
		flushBatch := func() bool {
			c.sources.Zones.LookupAll(batch[:count], time.Now(), matches[:])
			for i := range count {
				if result, ok := convertZoneMatch(matches[i]); ok {
					onHit(indexes[i], result)
				} else if !yield(indexes[i], batch[i]) {
					return false
				}
			}
			count = 0
			return ctx.Err() == nil
		}
		for index, name := range names {
			indexes[count], batch[count] = index, name
			if count++; count == len(batch) && !flushBatch() {
				return
			}
		}
		flushBatch()
	}
}

// getLocalResult returns the result in the zone index or the in-process cache. The
// cache overrides the zone if a later lookup found that the name has left it.
func (c *Checker) getLocalResult(ctx context.Context, name domain.Name, request checkRequest, now time.Time) (Result, bool) {
	if zoneResult, ok := c.getZoneResult(name, request.CheckOptions, now); ok {
		cached, isCached := c.results.get(name, request.Account, now)
		hasLeftZone := isCached && cached.CheckedAt.After(zoneResult.CheckedAt) && (cached.Status != Taken || cached.Phase != "")
		if !hasLeftZone {
			return zoneResult, true
		}
	}
	return c.getCachedResult(ctx, name, request, now)
}

// A pendingRegistration returns the output of the registration stage, given that of the delegation stage.
type pendingRegistration func(delegation) registration

// startRegistration starts the registration stage at once for a name that the zone index lacks, because DNS is
// then unlikely to find it. For any other name, and in bulk work, the stage runs only when its output is needed.
func (c *Checker) startRegistration(ctx context.Context, name domain.Name, entry *tld.Entry, request checkRequest) pendingRegistration {
	start := time.Now()
	query := func(delegation delegation) registration {
		request := request
		if delegation.err != nil {
			request.canaryNotBefore = start // the registry's response will be the only evidence
		}
		return c.queryRegistration(ctx, name, entry, request, requiresCanary(name, entry))
	}
	if request.Fresh || request.isBulk || c.sources.Zones.Lookup(name, start).Outcome != zoneindex.Miss || !hasService(entry) || c.prefersRegistrar(name) {
		return query
	}
	done := make(chan registration, 1)
	go func() { done <- query(delegation{}) }()
	return func(delegation delegation) registration {
		registration := <-done
		if delegation.err != nil && registration.response.State == lookup.NotFound {
			return query(delegation) // its canary query may be too old
		}
		return registration
	}
}
