package quota_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"namebeta-mcp/internal/store"
	"namebeta-mcp/internal/store/storetest"
	"namebeta-mcp/quota"
)

type delayedStore struct{ store.Store }

func (s delayedStore) Update(ctx context.Context, key string, change store.Change) error {
	time.Sleep(time.Second)
	return s.Store.Update(ctx, key, change)
}

func TestSlowStoreDelaysNoCallAndCountsEachOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, limits := new(storetest.Memory), quota.Limits{PerMinute: 10}
		limiter := quota.NewLimiter(db.Records(), delayedStore{db.Counters()}, quota.Options{Defaults: limits, IsStoreSlow: func() bool { return true }})
		for range 7 {
			start := time.Now()
			if _, err := reserveCall(limiter, "a"); err != nil || time.Since(start) != 0 {
				t.Errorf("ReserveQuota = %v after %v, expected no error and no delay", err, time.Since(start))
			}
			time.Sleep(700 * time.Millisecond)
		}
		time.Sleep(5 * time.Second)
		exhaustQuota(t, newLimiters(limits, db)[0], 3)
	})
}
