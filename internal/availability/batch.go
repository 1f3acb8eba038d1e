package availability

import (
	"context"
	"sync"
	"time"

	"namebeta-mcp/internal/domain"
)

// checkBatch returns the result for each name. Hits in the zone index or the in-process cache
// start no goroutine or timer; the other names run the pipeline concurrently.
func (c *Checker) checkBatch(ctx context.Context, names []domain.Name, request checkRequest) []Result {
	results, now := make([]Result, len(names)), time.Now()
	defer c.attachPremiumQuotes(names, request.Account, results)
	var missIndexes []int
	cacheHitCount := 0
	for i, name := range names {
		var ok bool
		if results[i], ok = c.getLocalResult(ctx, name, request, now); !ok {
			missIndexes = append(missIndexes, i)
		} else if results[i].Source != Zone {
			cacheHitCount++
		}
	}
	if c.options.Observer != nil {
		c.options.Observer.ObserveCacheReads(cacheHitCount, len(missIndexes))
	}
	if len(missIndexes) == 0 {
		return results
	}
	request.timeout = getRemainingTimeout(ctx, request.timeout)
	ctx, cancel := context.WithTimeout(ctx, request.timeout*99/100) // 1% remains for writing the response
	defer cancel()
	c.preconnect(names, missIndexes)
	retryCtx, stopRetries := context.WithCancel(ctx)
	var firstLookups, group sync.WaitGroup
	firstLookups.Add(len(missIndexes))
	for _, i := range missIndexes {
		group.Go(func() {
			results[i] = c.checkUncachedName(ctx, names[i], request)
			firstLookups.Done()
			results[i] = c.retryDeferredName(retryCtx, names[i], results[i], request, now.Add(slowCallDuration))
		})
	}
	firstLookups.Wait()
	stopRetries()
	group.Wait()
	c.resolveDeferredNames(ctx, names, results, request)
	return results
}

// checkUncachedName returns the result for a name that is not in the in-process cache.
func (c *Checker) checkUncachedName(ctx context.Context, name domain.Name, request checkRequest) Result {
	result, ok := c.getSharedResult(ctx, name, request)
	if !ok {
		result = c.lookupDeduplicated(ctx, name, request)
	}
	c.syncPremiumQuote(ctx, name, request.Account, result)
	return result
}
