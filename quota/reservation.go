package quota

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	nberrors "namebeta-mcp/errors"
)

// pendingChargeThreshold is the remaining daily quota below which calls in flight are tracked. A
// larger remainder cannot be exhausted before they complete.
const pendingChargeThreshold = 10_000

// A Reservation is the result of [Limiter.ReserveQuota].
type Reservation struct {
	options  *Options
	account  *accountState
	policy   *policy // nil if the limits could not be read
	cost     int64
	decision decision

	isCancelable bool // the call's context signals its completion
	pending      atomic.Bool
	charged      atomic.Bool
	refunded     atomic.Bool
}

// Refund returns the daily charge of a failed call, which still counts in the minute window. It has
// no effect after a rejection, an earlier refund or midnight. It is applied even if ctx is done or
// the store is unavailable.
func (r *Reservation) Refund(ctx context.Context) {
	if !r.charged.Swap(false) {
		return
	}
	refund := usage{day: window{endsAt: r.decision.usage.day.endsAt, used: -r.cost}}
	r.account.usageStore.updateUsage(context.WithoutCancel(ctx), func(u usage, now int64) usage {
		return u.addDelta(refund, now)
	})
	r.refunded.Store(true)
	r.options.History.observeUsage(r.account.name, window{endsAt: refund.day.endsAt, used: r.decision.usage.day.used - r.cost}, r.decision.now)
	r.account.pendingCharges.recordRefund()
	r.releasePendingCharge()
}

func (r *Reservation) tryCharge(ctx context.Context) {
	r.account.usageStore.updateUsage(ctx, func(u usage, now int64) usage {
		r.decision = u.chargeCall(r.policy.Limits, r.cost, now)
		// Record the charge inside the update, so that the next update observes it if rejected.
		isNearLimit := r.policy.PerDay.MaxCount()-r.decision.usage.day.used < pendingChargeThreshold
		if r.isCancelable && isNearLimit && r.decision.isAllowed() && !r.pending.Swap(true) {
			r.account.pendingCharges.addCharge(r.cost)
		}
		return r.decision.usage
	})
	if !r.decision.isAllowed() {
		r.releasePendingCharge() // An earlier run of the update may have allowed it.
	}
}

func (r *Reservation) releasePendingCharge() {
	if r.pending.Swap(false) {
		r.account.pendingCharges.removeCharge(r.cost)
	}
}

// getDailyShortfall returns the amount by which the call exceeds the daily limit.
func (r *Reservation) getDailyShortfall() int64 {
	if !r.decision.dayExceeded {
		return 0
	}
	return r.decision.usage.day.used + r.cost - r.policy.PerDay.MaxCount()
}

func (r *Reservation) newLimitError() error {
	d := r.decision
	if !d.dayExceeded {
		return r.newQuotaExceededError(r.getMinuteRetryAfter(), "This account may make "+formatCount(r.policy.PerMinute.MaxCount(), "call")+" a minute.")
	}
	message := "This account may make " + formatCount(r.policy.PerDay.MaxCount(), "call") + " a day (UTC)"
	if r.cost > 1 {
		message += fmt.Sprintf(", and this one counts as %d", r.cost)
	}
	return r.newQuotaExceededError(max(r.getMinuteRetryAfter(), getTimeUntilReset(d.usage.day, d.now)), message+".")
}

func (r *Reservation) newPendingChargesError() error {
	return r.newQuotaExceededError(max(r.getMinuteRetryAfter(), defaultRetryAfter),
		"Calls in flight have reserved the rest of this account's daily quota.")
}

func (r *Reservation) getMinuteRetryAfter() time.Duration {
	if !r.decision.minuteExceeded {
		return 0
	}
	return getTimeUntilReset(r.decision.usage.minute, r.decision.now)
}

func getTimeUntilReset(w window, now int64) time.Duration {
	return time.Duration(w.endsAt-now) * time.Millisecond
}

func (r *Reservation) newQuotaExceededError(retryAfter time.Duration, message string) error {
	err := nberrors.New(nberrors.QuotaExceeded, message)
	err.RetryAfter = retryAfter
	retryCondition := "in " + formatCount(int64(err.RetryAfterSeconds()), "second")
	// A 429 requires Retry-After, but no delay helps a call that exceeds the limit by itself.
	if !(usage{}).chargeCall(r.policy.Limits, r.cost, r.decision.now).isAllowed() {
		retryCondition = "once the operator has raised the limit"
	}
	err.Message += " Try again " + retryCondition + "."
	if getURL := r.options.GetUsageURL; getURL != nil && getURL(r.account.name) != "" {
		err.Message += " See your usage at " + getURL(r.account.name)
	}
	return err
}

func formatCount(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
