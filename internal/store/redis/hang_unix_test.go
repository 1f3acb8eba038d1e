//go:build unix

package redis_test

import (
	"errors"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"namebeta-mcp/internal/store/storetest"
	"namebeta-mcp/internal/testenv"
	"namebeta-mcp/quota"
)

func TestTimedOutUpdateIsNotRetried(t *testing.T) {
	ctx, server := t.Context(), testenv.StartRedis(t)
	db := storetest.OpenRedis(t, server.URL())
	_, err := storetest.Increment(ctx, db.Counters(), "n")
	storetest.RequireNoError(t, err)

	server.Signal(syscall.SIGSTOP)
	_, outage := storetest.Increment(ctx, db.Counters(), "n")
	if _, err := db.Records().Get(ctx, "n"); err == nil || !errors.Is(outage, err) {
		t.Errorf("actual %v and then %v, expected the same timeout twice", outage, err)
	}

	server.Signal(syscall.SIGCONT)
	testenv.WaitUntil(t, "Redis has recovered", func() bool { return db.Ping(ctx) == nil })
	if n, err := storetest.Increment(ctx, db.Counters(), "n"); n < 2 || n > 3 || err != nil {
		t.Errorf("Increment = %d, %v; expected the timed-out update counted at most once", n, err)
	}
}

func TestTimedOutCallIsChargedOnce(t *testing.T) {
	ctx, server := t.Context(), testenv.StartRedis(t)
	db := storetest.OpenRedis(t, server.URL())
	limiter := quota.NewLimiter(db.Records(), db.Counters(), quota.Options{Defaults: quota.Limits{PerMinute: 10}})
	chargeCall := func() string {
		reservation, err := limiter.ReserveQuota(ctx, "alice", 1)
		storetest.RequireNoError(t, err)
		header := http.Header{}
		reservation.SetHeaders(header)
		return header.Get("RateLimit")
	}
	chargeCall()

	server.Signal(syscall.SIGSTOP)
	chargeCall() // It times out, and Redis executes it after SIGCONT.
	chargeCall() // It is never sent.
	server.Signal(syscall.SIGCONT)
	testenv.WaitUntil(t, "Redis has recovered", func() bool { return db.Ping(ctx) == nil })

	if actual := chargeCall(); !strings.Contains(actual, `"minute";r=6;`) {
		t.Errorf("after 4 calls, RateLimit = %s; expected 6 of 10 remaining", actual)
	}
}
