package ratelimit_test

import (
	"context"
	"encoding/hex"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"namebeta-mcp/internal/ratelimit"
	"namebeta-mcp/internal/store"
)

// countAllowed returns how many of 10 simultaneous events limiter allows for key.
func countAllowed(t *testing.T, limiter *ratelimit.Limiter, key string) (allowedCount int) {
	for range 10 {
		if limiter.Reserve(t.Context(), key, testLimit, time.Time{}).Allowed {
			allowedCount++
		}
	}
	return allowedCount
}

func TestLimitersShareBucketsThroughStore(t *testing.T) {
	for _, encoding := range []ratelimit.Encoding{ratelimit.BasicEncoding, ratelimit.PausableEncoding} {
		synctest.Test(t, func(t *testing.T) {
			shared := new(store.Memory)
			first, second := ratelimit.NewLimiter(shared, "test:", encoding), ratelimit.NewLimiter(shared, "test:", encoding)

			actual := [4]int{countAllowed(t, first, "a"), countAllowed(t, second, "a"), countAllowed(t, second, "b")}
			time.Sleep(testLimit.Interval)
			actual[3] = countAllowed(t, second, "a")

			if expected := [4]int{3, 0, 3, 1}; actual != expected {
				t.Errorf("encoding %d: allowed events = %v, expected %v", encoding, actual, expected)
			}
		})
	}
}

type failingStore struct{ store.Store }

var errOutage = errors.New("store outage")

func (failingStore) Get(context.Context, string) (store.Entry, error) {
	return store.Entry{}, errOutage
}
func (failingStore) Update(context.Context, string, store.Change) error { return errOutage }

func TestLimiterFallsBackToProcessMemory(t *testing.T) {
	for _, shared := range []store.Store{nil, failingStore{}} {
		synctest.Test(t, func(t *testing.T) {
			limiter := ratelimit.NewLimiter(shared, "test:", ratelimit.PausableEncoding)
			if actual := countAllowed(t, limiter, "a"); actual != testLimit.Burst {
				t.Errorf("store %T: allowed events = %d, expected %d", shared, actual, testLimit.Burst)
			}
			limiter.Pause(t.Context(), "a", testLimit, time.Now().Add(time.Minute))
			for _, expected := range []bool{true, false} {
				if actual := limiter.IsPaused(t.Context(), "a"); actual != expected {
					t.Errorf("store %T: IsPaused = %t, expected %t", shared, actual, expected)
				}
				time.Sleep(time.Minute)
			}
		})
	}
}

// Replicas of different versions share these entries during a rolling upgrade.
func TestStoredFormatIsStable(t *testing.T) {
	for encoding, expected := range map[ratelimit.Encoding]string{
		ratelimit.BasicEncoding:    "0d234cddc1bfec00",                      // 2000-01-01T00:01:02Z
		ratelimit.PausableEncoding: "00035d013ee9eb80" + "00035d013ecb6700", // the same, then 00:01:00
	} {
		synctest.Test(t, func(t *testing.T) { // the fake clock starts at 2000-01-01T00:00:00Z
			shared := new(store.Memory)
			ratelimit.NewLimiter(shared, "test:", encoding).Pause(t.Context(), "a", testLimit, time.Now().Add(time.Minute))

			entry, err := shared.Get(t.Context(), "test:a")
			if actual := hex.EncodeToString(entry.Value); err != nil || actual != expected || time.Until(entry.Expires) != 62*time.Second {
				t.Errorf("encoding %d: Get = %s with TTL %v, %v; expected %s with TTL 62s", encoding, actual, time.Until(entry.Expires), err, expected)
			}
		})
	}
}
