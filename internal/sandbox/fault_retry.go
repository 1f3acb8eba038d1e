package sandbox

import (
	"fmt"
	"time"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/sandbox/report"
)

// retryDelays decrease, so that no constant or growing back-off fits both.
var retryDelays = [...]time.Duration{4 * time.Second, time.Second}

// smallQuota is the number of tool calls after which small-quota rejects one.
const smallQuota = 5

// A retrySchedule rejects one request for each of retryDelays, and any request during a delay.
type retrySchedule struct {
	nextIndex   int
	rejectUntil time.Time
}

// rejectRequest returns an error that has reason and the time to wait, or nil after the last delay.
func (s *retrySchedule) rejectRequest(reason nberrors.Reason) error {
	if !time.Now().Before(s.rejectUntil) {
		if s.nextIndex == len(retryDelays) {
			return nil
		}
		// Subtract TimerSlack, because a client's timer may fire early.
		s.rejectUntil = time.Now().Add(retryDelays[s.nextIndex] - report.TimerSlack)
		s.nextIndex++
	}
	rejection := nberrors.New(reason, "")
	rejection.RetryAfter = max(time.Until(s.rejectUntil), time.Millisecond)
	return rejection
}

func (r *Run) rejectOnSchedule(reason nberrors.Reason) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.schedule.rejectRequest(reason)
}

func rejectFirstCalls(reason nberrors.Reason) func(*Run, *exchange) error {
	return func(r *Run, ex *exchange) error {
		if !ex.isToolCall() {
			return nil
		}
		return r.rejectOnSchedule(reason)
	}
}

// chargeSmallQuota stands in for the production limiter, whose shortest window is a minute.
func chargeSmallQuota(r *Run, ex *exchange) error {
	if !ex.isToolCall() {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.callCount == smallQuota {
		if err := r.schedule.rejectRequest(nberrors.QuotaExceeded); err != nil {
			return err
		}
		r.callCount, r.schedule = 0, retrySchedule{}
	}
	r.callCount++
	return nil
}

func setSmallQuotaHeaders(r *Run, ex *exchange) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if ex.isToolCall() && ex.principal.Account != "" {
		ex.response.Header().Set("RateLimit-Policy", fmt.Sprintf(`"burst";q=%d`, smallQuota))
		ex.response.Header().Set("RateLimit", fmt.Sprintf(`"burst";r=%d`, smallQuota-r.callCount))
	}
}
