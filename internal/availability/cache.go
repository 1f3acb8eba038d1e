package availability

import (
	"context"
	"time"

	"namebeta-mcp/internal/domain"
)

// getCachedResult returns the result in the in-process cache, if it satisfies
// request. A stale result starts a background refresh (stale-while-revalidate).
func (c *Checker) getCachedResult(ctx context.Context, name domain.Name, request checkRequest, now time.Time) (Result, bool) {
	result, ok := c.results.get(name, request.Account, now)
	lacksDetails := request.Details && result.Status == Taken && (!result.HasDetails || result.Stale)
	if !ok || request.Fresh || lacksDetails {
		return Result{}, false
	}
	result.HasDetails = result.HasDetails && request.Details
	if result.Stale && c.results.claimRefresh(name, request.Account, now) {
		go c.refreshResult(context.WithoutCancel(ctx), name, request.Account)
	}
	return result, true
}

// getSharedResult is like getCachedResult, for a result that another replica cached.
func (c *Checker) getSharedResult(ctx context.Context, name domain.Name, request checkRequest) (Result, bool) {
	if request.Fresh || !c.results.loadShared(ctx, name, request.Account) {
		return Result{}, false
	}
	return c.getCachedResult(ctx, name, request, time.Now())
}

// refreshResult replaces a stale result, from the shared cache if possible.
func (c *Checker) refreshResult(ctx context.Context, name domain.Name, account string) {
	c.results.loadShared(ctx, name, account)
	if result, ok := c.results.get(name, account, time.Now()); !ok || result.Stale {
		options := CheckOptions{Account: account, Fresh: true}
		c.lookupDeduplicated(ctx, name, checkRequest{CheckOptions: options, timeout: c.options.Deadline, maxAttempts: 1})
	}
}
