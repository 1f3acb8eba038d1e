package price

import (
	"context"
	"errors"
	"time"

	"namebeta-mcp/internal/ratelimit"
	"namebeta-mcp/internal/store"
)

const (
	maxPermitDelay = 1500 * time.Millisecond // a batch whose permit is later fails at once

	// A batch's linger time is how long it collects names.
	minLinger = 20 * time.Millisecond // covers the spread of one call's DNS responses
	maxLinger = 1200 * time.Millisecond

	// The linger time is minLinger until a source is unpacedBurst requests ahead of the rate
	// that its volume window sustains, and reaches maxLinger after lingerRamp more.
	unpacedBurst = 10
	lingerRamp   = 100
)

// A quoteBudget enforces one Source's RateLimit and its Retry-After, for every process that shares the store.
type quoteBudget struct {
	sourceID string
	limit    ratelimit.Limit
	limiter  *ratelimit.Limiter
	shares   *accountShares
}

func newQuoteBudget(source *Source, budgets store.Store) *quoteBudget {
	return &quoteBudget{
		sourceID: source.ID, limit: source.RateLimit,
		limiter: ratelimit.NewLimiter(budgets, "registrar-budget:", ratelimit.PausableEncoding),
		shares:  &accountShares{limit: source.RateLimit, usage: map[string]ratelimit.WindowLog{}},
	}
}

// acquirePermit blocks until one request may be sent. It returns a
// *ThrottledError at once if that is more than maxDelay away.
func (b *quoteBudget) acquirePermit(ctx context.Context, maxDelay time.Duration) error {
	decision := b.limiter.Reserve(ctx, b.sourceID, b.limit, time.Now().Add(maxDelay))
	if !decision.Allowed {
		return &ThrottledError{RetryAfter: decision.RetryAfter}
	}
	if b.limit.Volume > 0 {
		b.shares.setBucket(b.limiter.LoadBucket(ctx, b.sourceID))
	}
	if decision.RetryAfter == 0 {
		return nil
	}
	select {
	case <-ctx.Done():
		return errTimeout
	case <-time.After(decision.RetryAfter):
	}
	if b.limiter.IsPaused(ctx, b.sourceID) {
		return &ThrottledError{}
	}
	return nil
}

// computeLinger counts one batch, and returns its linger time. Under sustained load the time
// grows until the request rate falls to what the volume window sustains, or batches are full.
func (b *quoteBudget) computeLinger(ctx context.Context) time.Duration {
	if b.limit.Volume == 0 {
		return minLinger // the wait for a permit already collects names
	}
	pacedVolume := max(1, b.limit.Volume-unpacedBurst-lingerRamp) // the requests ahead of the pace count in the window too
	pace := ratelimit.Limit{Interval: b.limit.Window / time.Duration(pacedVolume), Burst: unpacedBurst}
	maxBacklog := lingerRamp * pace.Interval
	backlog := b.limiter.Reserve(ctx, b.sourceID+" pace", pace, time.Now().Add(maxBacklog)).RetryAfter
	return minLinger + time.Duration(float64(maxLinger-minLinger)*min(1, backlog.Seconds()/maxBacklog.Seconds()))
}

// pauseIfThrottled applies the backoff of err, if it is a *ThrottledError.
func (b *quoteBudget) pauseIfThrottled(ctx context.Context, err error) {
	if throttled, ok := errors.AsType[*ThrottledError](err); ok {
		b.limiter.Pause(ctx, b.sourceID, b.limit, time.Now().Add(throttled.getBackoff()))
	}
}
