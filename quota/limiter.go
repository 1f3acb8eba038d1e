package quota

import (
	"cmp"
	"context"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/errgroup"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/store"
)

const (
	// limitsTTL is how long an account's limits are cached.
	limitsTTL = 3 * time.Second
	// refundTimeout is how long a call waits for calls in flight to be refunded.
	refundTimeout = 3 * time.Second
	// defaultRetryAfter is the Retry-After when the actual delay is unknown.
	defaultRetryAfter = 5 * time.Second

	accountCacheSize = 16384
)

// Options configures a [Limiter].
type Options struct {
	// Defaults apply where an account has no limit of its own. An unset limit means
	// [config.DefaultCallsPerMinute] or [config.DefaultCallsPerDay].
	Defaults Limits

	// Plans take precedence over Defaults.
	Plans Plans

	// History records daily usage. Nil records none.
	History *History

	// GetUsageURL returns the page at which an account sees its usage, or "". It may be nil.
	GetUsageURL func(account string) string

	// IsStoreSlow reports whether calls should use cached limits and usage, which are then
	// synchronized in the background. Nil means never.
	IsStoreSlow func() bool
}

// A Limiter enforces and charges quota. Limiters on the same store share their usage counters.
type Limiter struct {
	records, counters store.Store
	options           Options
	accounts          *lru.Cache[string, *accountState]
}

// NewLimiter returns a limiter that reads limits from records and stores usage in counters.
func NewLimiter(records, counters store.Store, options Options) *Limiter {
	accounts, _ := lru.New[string, *accountState](accountCacheSize) // It fails only for a size below one.
	if options.IsStoreSlow == nil {
		options.IsStoreSlow = func() bool { return false }
	}
	return &Limiter{
		records:  records,
		counters: counters,
		options:  options,
		accounts: accounts,
	}
}

// An accountState is the in-process state of one account.
type accountState struct {
	name           string
	usageStore     usageStore
	pendingCharges pendingCharges

	mu       sync.Mutex // held while reading the store, so that concurrent calls share one read
	policy   *policy
	loadedAt time.Time
}

// Prepare loads an account's limits and usage before its first call, so that the call can be
// allowed even if the store is unavailable by then.
func (l *Limiter) Prepare(ctx context.Context, name string) {
	_, _ = l.getPolicy(ctx, l.getAccount(name)) // ReserveQuota retries, and returns any error.
}

// ReserveQuota counts one call in the minute window and charges cost to the day window. The call is
// in flight, and refundable, until ctx is done.
//
// It fails with nberrors.QuotaExceeded, or with nberrors.Unavailable if the store is unavailable
// and the account's limits were never loaded. The reservation is never nil.
func (l *Limiter) ReserveQuota(ctx context.Context, name string, cost int) (*Reservation, error) {
	r := &Reservation{options: &l.options, account: l.getAccount(name), cost: int64(cost), isCancelable: ctx.Done() != nil}
	// Cancellation must not count as a store outage.
	detachedCtx := context.WithoutCancel(ctx)
	var err error
	if r.policy, err = l.getPolicy(detachedCtx, r.account); err != nil {
		unavailableErr := nberrors.Wrap(nberrors.Unavailable, err)
		unavailableErr.RetryAfter = defaultRetryAfter
		return r, unavailableErr
	}

	var timeout <-chan time.Time
	for {
		refundSequence := r.account.pendingCharges.getRefundSequence()
		if r.tryCharge(detachedCtx); r.decision.isAllowed() {
			r.charged.Store(true)
			l.options.History.observeUsage(name, r.decision.usage.day, r.decision.now)
			if r.pending.Load() {
				context.AfterFunc(ctx, r.releasePendingCharge)
			}
			return r, nil
		}
		// A Retry-After of midnight would be wrong if a call in flight were then refunded, so wait
		// for those calls first.
		changed := r.account.pendingCharges.watchRefunds(r.getDailyShortfall(), refundSequence)
		if changed == nil {
			return r, r.newLimitError()
		}
		if timeout == nil {
			timeout = time.After(refundTimeout)
		}
		select {
		case <-changed:
			continue
		case <-timeout:
		case <-ctx.Done():
		}
		return r, r.newPendingChargesError()
	}
}

func (l *Limiter) getAccount(name string) *accountState {
	if a, ok := l.accounts.Get(name); ok {
		return a
	}
	a := &accountState{name: name, usageStore: usageStore{counters: l.counters, key: usageKeyPrefix + name, isSlow: l.options.IsStoreSlow}}
	if existing, ok, _ := l.accounts.PeekOrAdd(name, a); ok {
		return existing
	}
	return a
}

// getPolicy returns an account's limits. While the store is down or slow, it returns the cached ones.
func (l *Limiter) getPolicy(ctx context.Context, a *accountState) (*policy, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.policy != nil && time.Since(a.loadedAt) < limitsTTL {
		return a.policy, nil
	}
	a.loadedAt = time.Now()
	if a.policy != nil && l.options.IsStoreSlow() {
		go l.refreshPolicy(context.WithoutCancel(ctx), a)
		return a.policy, nil
	}
	var loads errgroup.Group
	if a.policy == nil {
		loads.Go(func() error { return a.usageStore.loadUsage(ctx) })
	}
	limits, err := l.readLimits(ctx, a.name)
	if err = cmp.Or(err, loads.Wait()); err == nil {
		a.policy = newPolicy(limits)
	}
	if a.policy == nil {
		return nil, err
	}
	return a.policy, nil
}

// refreshPolicy reloads an account's limits without blocking its calls. On error it keeps the cached ones.
func (l *Limiter) refreshPolicy(ctx context.Context, a *accountState) {
	if limits, err := l.readLimits(ctx, a.name); err == nil {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.policy = newPolicy(limits)
	}
}

// readLimits returns an account's effective limits.
func (l *Limiter) readLimits(ctx context.Context, account string) (Limits, error) {
	assignment, err := GetAssignment(ctx, l.records, account)
	_, limits := l.options.Plans.ResolveLimits(assignment, l.options.Defaults)
	return limits, err
}
