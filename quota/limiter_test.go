package quota_test

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/store"
	"namebeta-mcp/internal/store/storetest"
	"namebeta-mcp/quota"
)

func newLimiters(limits quota.Limits, replicas ...store.Backend) (limiters []*quota.Limiter) {
	for _, db := range replicas {
		limiters = append(limiters, quota.NewLimiter(db.Records(), db.Counters(), quota.Options{Defaults: limits}))
	}
	return limiters
}

// reserveCall reserves quota for a call that completes immediately.
func reserveCall(limiter *quota.Limiter, account string) (*quota.Reservation, error) {
	return limiter.ReserveQuota(context.Background(), account, 1)
}

// exhaustQuota requires n calls to be allowed and the next to be rejected, and returns its
// RetryAfter.
func exhaustQuota(t *testing.T, limiter *quota.Limiter, n int) time.Duration {
	t.Helper()
	for range n {
		_, err := reserveCall(limiter, "a")
		storetest.RequireNoError(t, err)
	}
	_, err := reserveCall(limiter, "a")
	if !nberrors.Is(err, nberrors.QuotaExceeded) {
		t.Fatalf("call %d: %v, expected QuotaExceeded", n+1, err)
	}
	return nberrors.From(err).RetryAfter
}

func TestExactUnderConcurrency(t *testing.T) {
	for _, kind := range storetest.Kinds {
		t.Run(kind.Name, func(t *testing.T) {
			limiters := newLimiters(quota.Limits{PerMinute: 50}, kind.Open(t)...)
			var allowed, rejected atomic.Int32
			var wg sync.WaitGroup
			for i := range 150 {
				wg.Go(func() {
					if _, err := reserveCall(limiters[i%len(limiters)], "a"); err == nil {
						allowed.Add(1)
					} else if nberrors.Is(err, nberrors.QuotaExceeded) {
						rejected.Add(1)
					}
				})
			}
			wg.Wait()
			if allowed.Load() != 50 || rejected.Load() != 100 {
				t.Errorf("%d calls allowed and %d rejected, expected 50 and 100", allowed.Load(), rejected.Load())
			}
		})
	}
}

func TestWindows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // Its clock starts at midnight UTC.
		limiter := newLimiters(quota.Limits{PerMinute: 3, PerDay: 4}, &storetest.Memory{})[0]
		time.Sleep(50 * time.Second)
		failed, _ := reserveCall(limiter, "a")
		failed.Refund(t.Context())
		failed.Refund(t.Context())
		h := http.Header{}
		failed.SetHeaders(h)
		if h.Get("RateLimit") != `"minute";r=2;t=60, "day";r=4;t=86350` ||
			h.Get("RateLimit-Policy") != `"minute";q=3;w=60, "day";q=4;w=86400` {
			t.Errorf("headers: %v", h)
		}

		time.Sleep(20 * time.Second)
		time.Sleep(exhaustQuota(t, limiter, 2) - time.Millisecond)
		time.Sleep(exhaustQuota(t, limiter, 0))
		late, err := reserveCall(limiter, "a")
		storetest.RequireNoError(t, err)
		time.Sleep(exhaustQuota(t, limiter, 1))
		if now := time.Now(); !now.Equal(now.Truncate(24 * time.Hour)) {
			t.Errorf("RetryAfter ends at %v, expected midnight", now)
		}

		time.Sleep(exhaustQuota(t, limiter, 3))
		late.Refund(t.Context()) // A refund from the previous day is discarded.
		exhaustQuota(t, limiter, 1)
	})
}

func TestCallsInFlight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter := newLimiters(quota.Limits{PerDay: 3}, &storetest.Memory{})[0]
		failing, _ := limiter.ReserveQuota(t.Context(), "a", 3)
		if retryAfter := exhaustQuota(t, limiter, 0); retryAfter != 5*time.Second {
			t.Errorf("with a call in flight, RetryAfter = %v", retryAfter)
		}

		time.AfterFunc(time.Second, func() { failing.Refund(t.Context()) })
		ctx, completeCall := context.WithCancel(t.Context())
		defer completeCall()
		_, err := limiter.ReserveQuota(ctx, "a", 3)
		storetest.RequireNoError(t, err)

		time.AfterFunc(time.Second, completeCall)
		if retryAfter := exhaustQuota(t, limiter, 0); retryAfter < 23*time.Hour {
			t.Errorf("after the last call completed, RetryAfter = %v", retryAfter)
		}
	})
}

func TestNewLimitsApply(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := &storetest.Memory{}
		limiter := newLimiters(quota.Limits{}, db)[0]
		exhaustQuota(t, limiter, 60)
		storetest.RequireNoError(t, quota.SetLimits(t.Context(), db.Records(), "a", quota.Limits{PerMinute: quota.Unlimited}))
		storetest.RequireNoError(t, quota.SetLimits(t.Context(), db.Records(), "a", quota.Limits{PerDay: 200}))
		time.Sleep(4 * time.Second)
		exhaustQuota(t, limiter, 140)
	})
}

func TestOutagePreservesUsage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := &storetest.Memory{}
		limiter := newLimiters(quota.Limits{PerDay: 5}, db, db)
		_, _ = reserveCall(limiter[1], "a")
		limiter[0].Prepare(t.Context(), "a")

		db.Down.Store(true)
		time.Sleep(time.Minute)
		failed, _ := reserveCall(limiter[0], "a")
		exhaustQuota(t, limiter[0], 3)
		failed.Refund(t.Context())
		if _, err := reserveCall(limiter[0], "uncached"); !nberrors.Is(err, nberrors.Unavailable) {
			t.Errorf("an account with unread limits got %v, expected Unavailable", err)
		}

		db.Down.Store(false)
		exhaustQuota(t, limiter[0], 1)
		exhaustQuota(t, limiter[1], 0)
	})
}

func BenchmarkReserveQuota(b *testing.B) {
	for _, kind := range storetest.Kinds {
		b.Run(kind.Name, func(b *testing.B) {
			limiters := newLimiters(quota.Limits{PerMinute: 1e12, PerDay: 1e12}, kind.Open(b)...)
			var workers atomic.Int32
			b.SetParallelism(16)
			b.ResetTimer()
			b.RunParallel(func(pb *testing.PB) {
				limiter := limiters[int(workers.Add(1))%len(limiters)]
				for pb.Next() {
					if _, err := reserveCall(limiter, "a"); err != nil {
						b.Error(err)
					}
				}
			})
		})
	}
}
