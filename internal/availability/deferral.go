package availability

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"namebeta-mcp/internal/domain"
)

const (
	// maxPermitWait is how long a name waits for a permit while its call has other results to return.
	// A name whose permit is further away is deferred: it is [Unknown], with a RetryAfter.
	maxPermitWait = 1500 * time.Millisecond
	// slowCallDuration exceeds the duration of a call whose upstreams all respond.
	slowCallDuration = 2 * time.Second
)

// retryDeferredName looks a deferred name up again when its permit is due, but not before notBefore. ctx
// is done when the call's other names are complete, so this uses only time that a slow upstream takes anyway.
func (c *Checker) retryDeferredName(ctx context.Context, name domain.Name, result Result, request checkRequest, notBefore time.Time) Result {
	for lacksPermit(result) {
		select {
		case <-time.After(max(result.RetryAfter, time.Until(notBefore), minQueryDuration)):
		case <-ctx.Done():
			return result
		}
		retried := c.checkUncachedName(ctx, name, request)
		if ctx.Err() != nil {
			return result
		}
		result = retried
	}
	return result
}

// resolveDeferredNames completes the results of a call that ctx bounds. If the call has nothing
// else to return, it looks the deferred names up again, and lets them wait for their permits.
func (c *Checker) resolveDeferredNames(ctx context.Context, names []domain.Name, results []Result, request checkRequest) {
	// A single taken name is deferred if its record is, and that record is what the call is for.
	if !request.waitsForPermit && !request.AlwaysDefers && (len(names) == 1 || !slices.ContainsFunc(results, func(r Result) bool { return r.Status != Unknown })) {
		deadline, _ := ctx.Deadline()
		request.timeout, request.waitsForPermit = time.Until(deadline), true
		var group sync.WaitGroup
		for i, result := range results {
			if isDeferred(result) && result.RetryAfter+minQueryDuration < request.timeout {
				group.Go(func() { results[i] = c.checkUncachedName(ctx, names[i], request) })
			}
		}
		group.Wait()
	}
	c.staggerRetries(names, results, request)
}

// isDeferred reports whether a longer wait for a permit could have changed result.
func isDeferred(result Result) bool {
	return lacksPermit(result) || result.Reason != RegistryRefused && result.RetryAfter > maxPermitWait
}

func lacksPermit(result Result) bool {
	return result.Reason == RegistryBusy || result.Reason == RegistryPaused
}

// staggerRetries gives each deferred name the time of a permit of its own. Otherwise all
// the names of one registry would have the time of its next permit, which serves only one.
func (c *Checker) staggerRetries(names []domain.Name, results []Result, request checkRequest) {
	deferredCounts := map[string]int{} // by the name of the host, or of its operator
	for i, name := range names {
		if !lacksPermit(results[i]) {
			continue
		}
		if entry, ok := c.tlds.Lookup(name.Suffix()); ok && hasService(entry) {
			hosts := c.buildSchedulerHosts(c.listSpreadServices(c.selectServices(entry, request), name), name)
			budgetName := cmp.Or(hosts[0].Operator, &hosts[0]).Name
			deferredCounts[budgetName]++
			permitDelay := c.scheduler.EstimateDelay(hosts, request.Account, deferredCounts[budgetName])
			results[i].RetryAfter = max(results[i].RetryAfter-time.Since(results[i].CheckedAt), permitDelay, time.Second)
		}
	}
}

// markUndelegated returns result with Delegated set, if it is inconclusive and DNS did not find the name.
func markUndelegated(result Result, delegation delegation) Result {
	if (result.Status == Unknown || result.Status == Unconfirmed) && !delegation.exists && delegation.err == nil {
		result.Delegated = new(false)
	}
	return result
}
