package scheduler

import (
	"context"
	"time"
)

// estimateAdmissionDelay returns the time until permitCount further permits of account, after
// those of precedingCount waiters in q, fit in its share and in the operator's budget. The caller holds s.mu.
func (s *Scheduler) estimateAdmissionDelay(q *hostQueue, account string, now time.Time, precedingCount, permitCount int) time.Duration {
	delay := q.estimateShareDelay(account, now, permitCount)
	if q.host.Operator == nil {
		return delay
	}
	operator := s.getQueue(*q.host.Operator)
	return max(delay, operator.estimateDelay(precedingCount+permitCount-1, now), operator.estimateShareDelay(account, now, permitCount))
}

// tryOperatorPermit takes a permit of host's operator, if it has one, and reports whether the query may be sent.
// It does not wait, because the queries that waited would then be sent together, above host's rate.
func (s *Scheduler) tryOperatorPermit(ctx context.Context, host Host, account string) bool {
	if host.Operator == nil {
		return true
	}
	_, err := s.AcquirePermit(ctx, []Host{*host.Operator}, account, time.Now())
	return err == nil
}
