package scheduler

import (
	"context"
	"slices"
	"strings"
	"time"

	"namebeta-mcp/internal/store"
)

// A Pause is a period in which a host gets no query.
type Pause struct {
	Host  string // the Name of a [Host]
	Cause Cause
	Until time.Time
}

// BackOff pauses host after rejection, lowers its rate, and returns the duration of the pause.
func (s *Scheduler) BackOff(host Host, rejection Rejection) (pause time.Duration) {
	// A 403 or 5xx may be specific to one TLD's service, but a rate limit applies to the client's address.
	if host.Operator != nil && rejection.Cause == Throttled {
		s.BackOff(*host.Operator, rejection)
	}
	s.mu.Lock()
	q := s.getQueue(host)
	s.mu.Unlock()
	s.updateBudget(q, func(b *budget, now time.Time) {
		b.backOff(host.Limit, now, rejection)
		pause = b.bucket.PausedUntil().Sub(now)
	}, nil)
	return pause
}

// RecordResponse resets the exponential backoff of a host that has answered a query.
func (s *Scheduler) RecordResponse(host Host) {
	if host.Operator != nil {
		s.RecordResponse(*host.Operator)
	}
	s.mu.Lock()
	q := s.getQueue(host)
	isBackingOff := q.budget.rejectionCount > 0 && !q.budget.isPaused(time.Now())
	s.mu.Unlock()
	if isBackingOff {
		s.updateBudget(q, func(b *budget, now time.Time) {
			if !b.isPaused(now) {
				b.rejectionCount = 0
			}
		}, nil)
	}
}

// ListPauses returns the current pauses in budgets, sorted by host.
func ListPauses(ctx context.Context, budgets store.Store) (pauses []Pause, err error) {
	err = budgets.Scan(ctx, keyPrefix, func(key string, entry store.Entry) error {
		if b := decodeBudget(entry); b.isPaused(time.Now()) {
			pauses = append(pauses, Pause{Host: strings.TrimPrefix(key, keyPrefix), Cause: b.cause, Until: b.bucket.PausedUntil()})
		}
		return nil
	})
	slices.SortFunc(pauses, func(a, b Pause) int { return strings.Compare(a.Host, b.Host) })
	return pauses, err
}
