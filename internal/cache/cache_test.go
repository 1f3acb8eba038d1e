package cache

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestCacheEvictsAndExpiresEntries(t *testing.T) {
	cache, now := New[int, string](2), time.Now()
	for key := range 3 {
		cache.Put(key, "value", now.Add(time.Minute))
	}
	if _, ok := cache.Get(0, now); ok {
		t.Error("Get(0) hit, expected the oldest of 3 entries to be evicted from a cache of 2")
	}
	if _, ok := cache.Get(2, now); !ok {
		t.Error("Get(2) missed, expected the newest entry")
	}
	if _, ok := cache.Get(2, now.Add(time.Minute)); ok {
		t.Error("Get(2) hit at its expiry time")
	}
}

func TestGetOrLoadSharesLoadThatOutlivesCanceledCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache, loadCount := NewLoadingCache[int](8, time.Minute), 0
		load := func(ctx context.Context) (int, time.Duration, error) {
			loadCount++
			time.Sleep(time.Second)
			return loadCount, time.Hour, ctx.Err()
		}
		canceledCtx, cancel := context.WithCancel(t.Context())
		cancel()

		if _, err := cache.GetOrLoad(canceledCtx, "key", load); !errors.Is(err, context.Canceled) {
			t.Errorf("canceled caller: error = %v, expected context.Canceled", err)
		}
		for _, caller := range []string{"concurrent", "later"} {
			if value, err := cache.GetOrLoad(t.Context(), "key", load); value != 1 || err != nil {
				t.Errorf("%s caller: GetOrLoad = %d, %v, expected the value of load 1", caller, value, err)
			}
		}
		time.Sleep(time.Hour)
		if value, _ := cache.GetOrLoad(t.Context(), "key", load); value != 2 {
			t.Errorf("after the TTL: GetOrLoad = %d, expected the value of load 2", value)
		}
	})
}

func TestGetOrLoadCancelsLoadAfterTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		_, err := NewLoadingCache[int](8, time.Minute).GetOrLoad(t.Context(), "key", func(ctx context.Context) (int, time.Duration, error) {
			<-ctx.Done()
			return 0, 0, ctx.Err()
		})
		if elapsed := time.Since(start); !errors.Is(err, context.DeadlineExceeded) || elapsed != time.Minute {
			t.Errorf("error = %v after %v, expected context.DeadlineExceeded after 1m", err, elapsed)
		}
	})
}

func TestGetOrLoadDoesNotCacheErrors(t *testing.T) {
	cache := NewLoadingCache[int](8, time.Minute)
	for _, expected := range []error{errors.New("load failed"), nil} {
		_, err := cache.GetOrLoad(t.Context(), "key", func(context.Context) (int, time.Duration, error) { return 1, time.Hour, expected })
		if !errors.Is(err, expected) {
			t.Errorf("error = %v, expected %v", err, expected)
		}
	}
}
