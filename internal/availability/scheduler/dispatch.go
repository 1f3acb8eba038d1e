package scheduler

import (
	"context"
	"time"

	"namebeta-mcp/internal/store"
)

const (
	keyPrefix = "pace:"

	// reservationHorizon is how far in advance a permit is reserved. A process holds
	// one reservation per host, so the processes that wait for a host alternate.
	reservationHorizon = time.Second
	// minPauseExtension is the smallest extension of a pause that is reported again.
	minPauseExtension = time.Minute
)

// dispatchPermits grants permits until q is empty. A permit's recipient is chosen only when
// it is due, so a new account overtakes a long queue, and a canceled caller wastes no permit.
func (s *Scheduler) dispatchPermits(q *hostQueue) {
	for {
		s.mu.Lock()
		waiterCount, reservedAt := len(q.waiters), q.reservedAt
		if q.isDispatching = waiterCount > 0; !q.isDispatching {
			q.reservedAt = time.Time{}
			s.mu.Unlock()
			return
		}
		s.mu.Unlock()

		var next allocation
		s.updateBudget(q, func(b *budget, now time.Time) { next = allocatePermits(b, q.host, now, waiterCount, reservedAt) }, func(now time.Time) {
			q.reservedAt = next.reservedAt
			q.grantPermits(next.permitCount, now)
		})
		time.Sleep(time.Until(next.wakeAt))
	}
}

// An allocation is the outcome of one update by the dispatcher.
type allocation struct {
	permitCount int       // the permits that are due now
	reservedAt  time.Time // the time of a further permit, or zero
	wakeAt      time.Time
}

// allocatePermits takes up to waiterCount permits from b, including one that was reserved for reservedAt.
func allocatePermits(b *budget, host Host, now time.Time, waiterCount int, reservedAt time.Time) (result allocation) {
	// A pause that began during the wait voids the reservation.
	if !reservedAt.IsZero() && !reservedAt.Before(b.bucket.PausedUntil()) {
		result.permitCount++
	}
	for ; result.permitCount < waiterCount; result.permitCount++ {
		switch decision := b.reserve(host.Limit, now, now.Add(reservationHorizon)); {
		case !decision.Allowed:
			result.wakeAt = now.Add(min(decision.RetryAfter-reservationHorizon, reservationHorizon))
			return result
		case decision.RetryAfter > 0:
			result.reservedAt = now.Add(decision.RetryAfter)
			result.wakeAt = result.reservedAt
			return result
		}
	}
	return result
}

// updateBudget applies change, which may run more than once, to the stored budget of q's host. If
// the store fails, it applies change to this process's copy, and merges the two at the next update.
// It then calls onUpdated, unless that is nil, with the Scheduler's mutex held.
func (s *Scheduler) updateBudget(q *hostQueue, change func(b *budget, now time.Time), onUpdated func(now time.Time)) {
	q.updateMu.Lock()
	defer q.updateMu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), s.options.StoreTimeout)
	defer cancel()
	previous := q.budget // only a holder of updateMu writes it
	var stored, next budget
	err := s.options.Store.Update(ctx, keyPrefix+q.host.Name, func(entry store.Entry) (store.Entry, error) {
		// A store that has lost the entry must not end a pause.
		stored = decodeBudget(entry)
		if next = stored; q.isUnsynced || !entry.Exists() {
			next.merge(decodeBudget(previous.encodeEntry(q.host.Limit).UnlessExpired()))
		}
		change(&next, time.Now())
		return next.encodeEntry(q.host.Limit), nil
	})
	if q.isUnsynced = err != nil; q.isUnsynced {
		next = previous
		next.merge(stored) // a store that rejects writes may still have been read
		change(&next, time.Now())
	}

	s.mu.Lock()
	now := time.Now()
	if q.budget = next; onUpdated != nil {
		onUpdated(now)
	}
	q.evictLateWaiters(now)
	s.mu.Unlock()

	until := next.bucket.PausedUntil()
	if next.isPaused(now) && (!previous.isPaused(now) || until.Sub(previous.bucket.PausedUntil()) > minPauseExtension) {
		s.options.OnPause(Pause{Host: q.host.Name, Cause: next.cause, Until: until})
	}
}
