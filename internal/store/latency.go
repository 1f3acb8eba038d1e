package store

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

var errTooSlow = fmt.Errorf("the store's latency exceeds the caller's deadline: %w", context.DeadlineExceeded)

// A LatencyMonitor records the latency of a remote database, so that callers
// with a fallback need not wait for it while it is slow. Its zero value is ready to use.
type LatencyMonitor struct {
	latency atomic.Int64
}

// Latency returns the duration of the latest operation.
func (m *LatencyMonitor) Latency() time.Duration { return time.Duration(m.latency.Load()) }

func (m *LatencyMonitor) recordLatency(start time.Time) { m.latency.Store(int64(time.Since(start))) }

// MeasureReads returns s, with the latency of each Get recorded. It is for a
// durable store, whose updates also wait for a disk.
func (m *LatencyMonitor) MeasureReads(s Store) Store { return readMeasuredStore{s, m} }

// Measure returns s, with the latency of each Get and Update recorded.
func (m *LatencyMonitor) Measure(s Store) Store { return measuredStore{readMeasuredStore{s, m}} }

// EnforceDeadlines is like [LatencyMonitor.Measure], but a Get or Update returns as soon as its
// context is done, and fails immediately if its deadline is closer than the latest latency.
// Such a failure measures nothing, so other operations must keep the latency current.
func (m *LatencyMonitor) EnforceDeadlines(s Store) Store { return deadlineStore{m.Measure(s), m} }

type readMeasuredStore struct {
	Store
	monitor *LatencyMonitor
}

func (s readMeasuredStore) Get(ctx context.Context, key string) (Entry, error) {
	defer s.monitor.recordLatency(time.Now())
	return s.Store.Get(ctx, key)
}

type measuredStore struct{ readMeasuredStore }

func (s measuredStore) Update(ctx context.Context, key string, change Change) error {
	defer s.monitor.recordLatency(time.Now())
	return s.Store.Update(ctx, key, change)
}

type deadlineStore struct {
	Store
	monitor *LatencyMonitor
}

func (s deadlineStore) Get(ctx context.Context, key string) (Entry, error) {
	return s.runUntilDone(ctx, func() (Entry, error) { return s.Store.Get(ctx, key) })
}

// Update never calls change after it has returned, because change may write the caller's variables.
func (s deadlineStore) Update(ctx context.Context, key string, change Change) error {
	var mu sync.Mutex
	hasReturned := false
	_, err := s.runUntilDone(ctx, func() (Entry, error) {
		return Entry{}, s.Store.Update(ctx, key, func(old Entry) (Entry, error) {
			mu.Lock()
			defer mu.Unlock()
			if hasReturned {
				return old, errTooSlow
			}
			return change(old)
		})
	})
	mu.Lock()
	defer mu.Unlock()
	hasReturned = true
	return err
}

// runUntilDone returns the result of operation, which continues in the background if ctx is done first.
func (s deadlineStore) runUntilDone(ctx context.Context, operation func() (Entry, error)) (Entry, error) {
	if err := ctx.Err(); err != nil {
		return Entry{}, err
	}
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < s.monitor.Latency() {
		return Entry{}, errTooSlow
	}
	var entry Entry
	errs := make(chan error, 1)
	go func() {
		var err error
		entry, err = operation()
		errs <- err
	}()
	select {
	case err := <-errs:
		return entry, err
	case <-ctx.Done():
		return Entry{}, ctx.Err()
	}
}
