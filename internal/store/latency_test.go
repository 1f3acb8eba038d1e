package store_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"namebeta-mcp/internal/store"
)

// A delayedStore ignores its context, as the Redis backend does.
type delayedStore struct {
	store.Memory
	delay time.Duration
}

func (s *delayedStore) Update(ctx context.Context, key string, change store.Change) error {
	time.Sleep(s.delay)
	return s.Memory.Update(ctx, key, change)
}

func TestEnforceDeadlinesAbandonsSlowUpdateThenFailsFast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		monitor, backend := new(store.LatencyMonitor), &delayedStore{delay: time.Second}
		bounded, changeCount := monitor.EnforceDeadlines(backend), 0
		for _, step := range []struct {
			timeout, expectedElapsed time.Duration
			expectedErr              error
			expectedChangeCount      int
		}{
			{time.Second / 4, time.Second / 4, context.DeadlineExceeded, 0},
			{time.Second / 4, 0, context.DeadlineExceeded, 0},
			{2 * time.Second, time.Second, nil, 1},
		} {
			ctx, cancel := context.WithTimeout(t.Context(), step.timeout)
			start := time.Now()
			err := bounded.Update(ctx, "key", func(old store.Entry) (store.Entry, error) {
				changeCount++
				return old, nil
			})
			elapsed := time.Since(start)
			cancel()
			time.Sleep(time.Minute) // an abandoned update completes
			if elapsed != step.expectedElapsed || !errors.Is(err, step.expectedErr) || changeCount != step.expectedChangeCount {
				t.Errorf("Update = %v after %v and %d changes, expected %+v", err, elapsed, changeCount, step)
			}
		}
	})
}
