package price

import (
	"errors"
	"fmt"
	"sync"
	"time"
)

const (
	refreshInterval = 12 * time.Hour
	initialBackoff  = 15 * time.Second

	// MaxBackoff is the longest delay before a failed source is retried.
	MaxBackoff = 30 * time.Minute
)

// A listCache holds the last valid snapshot of one list and its backoff state.
type listCache struct {
	id, title string
	fetch     fetchFunc

	// ready is closed by markReady once there is a valid snapshot or a recorded failure.
	ready     chan struct{}
	markReady func()

	mutex    sync.Mutex
	snapshot *snapshot
	backoff  backoffState
}

// A backoffState records consecutive failed downloads. The zero value means none.
type backoffState struct {
	LastError    string    `json:"reason"`
	FailureCount int       `json:"failures"`
	RetryAt      time.Time `json:"retry"`
}

func newListCache(id, title string, fetch fetchFunc) *listCache {
	ready := make(chan struct{})
	return &listCache{id: id, title: title, fetch: fetch, ready: ready, markReady: sync.OnceFunc(func() { close(ready) })}
}

func (l *listCache) getState() (*snapshot, backoffState) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.snapshot, l.backoff
}

// getSnapshot returns the snapshot if it is valid at now, or the reason why none is.
func (l *listCache) getSnapshot(now time.Time) (*snapshot, error) {
	switch cached, backoff := l.getState(); {
	case cached != nil && now.Before(cached.ExpiresAt):
		return cached, nil
	case cached != nil && backoff.FailureCount > 0:
		return nil, fmt.Errorf("%s; %w", backoff.LastError, newExpiredError("list", cached.AsOf))
	case cached != nil:
		return nil, newExpiredError("list", cached.AsOf)
	case backoff.FailureCount > 0:
		return nil, errors.New(backoff.LastError)
	}
	return nil, errors.New("price list is still loading")
}

func (l *listCache) isValid() bool {
	cached, _ := l.getState()
	return cached != nil && time.Now().Before(cached.ExpiresAt)
}

func (l *listCache) isLoading() bool {
	_, backoff := l.getState()
	return backoff.FailureCount == 0 && !l.isValid()
}

// getRefreshDelay returns the time until the next download, which is due unless that is positive.
func (l *listCache) getRefreshDelay() time.Duration {
	cached, backoff := l.getState()
	switch {
	case backoff.FailureCount > 0:
		return time.Until(backoff.RetryAt)
	case cached == nil:
		return 0
	}
	return min(time.Until(cached.ExpiresAt), refreshInterval-time.Since(cached.FetchedAt))
}

// setSnapshot stores next and resets the backoff. It returns false if a newer snapshot is cached.
func (l *listCache) setSnapshot(next *snapshot) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.snapshot != nil && next.FetchedAt.Before(l.snapshot.FetchedAt) {
		return false
	}
	l.snapshot, l.backoff = next, backoffState{}
	return true
}

func (l *listCache) setBackoff(backoff backoffState) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.backoff = backoff
}

// recordFailure records a download that failed with err after elapsed. It returns
// the state to persist for the next CLI command. That state omits the exponential
// backoff, because a user who reruns a command may have just fixed the network.
func (l *listCache) recordFailure(err error, elapsed time.Duration) backoffState {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	minDelay := 10 * elapsed // so that few commands block on a source that times out
	if throttled, ok := errors.AsType[*ThrottledError](err); ok {
		minDelay = max(minDelay, throttled.getBackoff())
	}
	failureCount := l.backoff.FailureCount
	newState := func(delay time.Duration) backoffState {
		return backoffState{err.Error(), failureCount + 1, time.Now().Add(min(delay, MaxBackoff))}
	}
	l.backoff = newState(max(minDelay, initialBackoff<<min(failureCount, 10)))
	return newState(minDelay)
}
