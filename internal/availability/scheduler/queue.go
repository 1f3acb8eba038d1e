package scheduler

import (
	"maps"
	"slices"
	"sync"
	"time"

	"namebeta-mcp/internal/ratelimit"
)

const (
	// minUsageWindow is how long a permit lowers its account's priority at a host with no volume window.
	minUsageWindow = 10 * time.Second
	// maxFailurePauseWait is the longest wait for a pause after a 403 or 5xx. Unlike a
	// throttle, such a pause does not imply that the next query will be answered.
	maxFailurePauseWait = 10 * time.Second
)

// A hostQueue holds the callers in this process that wait for one host's permits.
type hostQueue struct {
	host Host

	updateMu   sync.Mutex // serializes updates of the stored budget
	isUnsynced bool       // the store lacks an update of budget

	// The fields below are guarded by the Scheduler's mutex.
	budget        budget                         // as of the latest update
	waiters       []*waiter                      // in the order in which they get permits
	usage         map[string]ratelimit.WindowLog // the recent permits of each account
	reservedAt    time.Time                      // the time of a permit that is reserved in budget but not yet granted, or zero
	isDispatching bool
}

// A waiter is one caller in a queue.
type waiter struct {
	account  string
	rank     int // the account's recent and queued permits on arrival; the lowest is served first
	deadline time.Time
	granted  chan bool // receives false if the permit would be after deadline
}

func (q *hostQueue) getUsage(account string, now time.Time) ratelimit.WindowLog {
	return q.usage[account].TrimBefore(now.Add(-max(q.host.Limit.Window, minUsageWindow)))
}

// findPosition returns the index and the rank that a new waiter of account would have.
func (q *hostQueue) findPosition(account string, now time.Time) (index, rank int) {
	rank = len(q.getUsage(account, now))
	for _, w := range q.waiters {
		if w.account == account {
			rank = max(rank+1, w.rank) // an account's own waiters stay in order
		}
	}
	index, _ = slices.BinarySearchFunc(q.waiters, rank+1, func(w *waiter, rank int) int { return w.rank - rank })
	return index, rank
}

// estimateDelay returns the time until the permit of the waiter at index.
func (q *hostQueue) estimateDelay(index int, now time.Time) time.Duration {
	switch {
	case q.reservedAt.IsZero() || q.reservedAt.Before(q.budget.bucket.PausedUntil()):
		return q.budget.estimateDelay(q.host.Limit, now, index+1)
	case index == 0:
		return max(0, q.reservedAt.Sub(now))
	}
	return q.budget.estimateDelay(q.host.Limit, now, index)
}

// estimateShareDelay returns the time until permitCount further permits fit in account's share of
// the volume window. The local user, whose account is empty, has no other account to share with.
func (q *hostQueue) estimateShareDelay(account string, now time.Time, permitCount int) time.Duration {
	limit := q.budget.applyPenalties(q.host.Limit, now)
	if account == "" || limit.Volume == 0 {
		return 0
	}
	usage, queuedCount := q.usage[account].TrimBefore(now.Add(-limit.Window)), 0
	for _, w := range q.waiters {
		if w.account == account {
			queuedCount++
		}
	}
	othersCount := max(0, q.budget.bucket.CountEvents(limit, now)-len(usage)) + len(q.waiters) - queuedCount
	share := limit.ComputeShare(othersCount)
	if queuedCount+permitCount > share {
		return limit.Window
	}
	return usage.GetDelayUntilCount(share-queuedCount-permitCount, limit.Window, now)
}

// canWait reports whether a caller with deadline should wait for a permit that is delay away.
func (q *hostQueue) canWait(delay time.Duration, now, deadline time.Time) bool {
	isFailing := q.budget.cause != Throttled && q.budget.isPaused(now.Add(maxFailurePauseWait))
	return delay == 0 || !isFailing && !now.Add(delay).After(deadline)
}

func (q *hostQueue) enqueue(account string, now, deadline time.Time) *waiter {
	index, rank := q.findPosition(account, now)
	w := &waiter{account: account, rank: rank, deadline: deadline, granted: make(chan bool, 1)}
	q.waiters = slices.Insert(q.waiters, index, w)
	q.evictLateWaiters(now)
	return w
}

// evictLateWaiters removes the waiters whose permits a pause, another process or another account has delayed too long.
func (q *hostQueue) evictLateWaiters(now time.Time) {
	remaining := q.waiters[:0]
	for _, w := range q.waiters {
		if q.canWait(q.estimateDelay(len(remaining), now), now, w.deadline) {
			remaining = append(remaining, w)
		} else {
			w.granted <- false
		}
	}
	q.waiters = remaining
}

// grantPermits gives one permit to each of the first permitCount waiters.
func (q *hostQueue) grantPermits(permitCount int, now time.Time) {
	permitCount = min(permitCount, len(q.waiters))
	for _, w := range q.waiters[:permitCount] {
		q.usage[w.account] = q.getUsage(w.account, now).Add(now)
		w.granted <- true
	}
	q.waiters = slices.Delete(q.waiters, 0, permitCount)
	maps.DeleteFunc(q.usage, func(account string, _ ratelimit.WindowLog) bool { return len(q.getUsage(account, now)) == 0 })
}
