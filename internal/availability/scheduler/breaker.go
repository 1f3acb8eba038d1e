package scheduler

import (
	"sync"
	"time"

	"namebeta-mcp/internal/cache"
)

const (
	failureThreshold = 8 // consecutive failures; fewer may be specific to the queried names
	openDuration     = 2 * time.Second
	failureCountTTL  = time.Minute
	maxHosts         = 4096
)

// A Breaker is a circuit breaker per host. It has no half-open state: after openDuration
// it admits every query, so that the first call after an outage gets all its results.
// The [Scheduler] bounds the resulting load on a host that is still down.
type Breaker struct {
	mu       sync.Mutex
	circuits *cache.Cache[string, circuit]
}

type circuit struct {
	failureCount int
	lastFailure  time.Time
}

// NewBreaker returns a Breaker whose circuits are all closed.
func NewBreaker() *Breaker {
	return &Breaker{circuits: cache.New[string, circuit](maxHosts)}
}

// GetOpenDuration returns how much longer host's circuit is open, or zero if it is closed.
func (b *Breaker) GetOpenDuration(host string) time.Duration {
	if state, _ := b.circuits.Get(host, time.Now()); state.failureCount >= failureThreshold {
		return max(0, openDuration-time.Since(state.lastFailure))
	}
	return 0
}

// RecordOutcome records whether host responded to a query.
func (b *Breaker) RecordOutcome(host string, responded bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if responded {
		b.circuits.Delete(host)
		return
	}
	now := time.Now()
	state, _ := b.circuits.Get(host, now)
	b.circuits.Put(host, circuit{state.failureCount + 1, now}, now.Add(failureCountTTL))
}
