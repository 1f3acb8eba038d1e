package hedge

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

// newTimedAttempt returns an attempt that calls startNext after one second. After duration it
// returns value, or an error if value is empty.
func newTimedAttempt(duration time.Duration, value string) Attempt[string] {
	return func(ctx context.Context, startNext func()) (string, error) {
		defer time.AfterFunc(time.Second, startNext).Stop()
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case <-time.After(duration):
		}
		if value == "" {
			return "", errors.New("failed at " + duration.String())
		}
		return value, nil
	}
}

func TestRun(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		first, second Attempt[string]
		expected      string
		elapsed       time.Duration
	}{
		"fast success skips the second attempt": {newTimedAttempt(900*ms, "a"), newTimedAttempt(0, "b"), "a", 900 * ms},
		"failure starts the second attempt":     {newTimedAttempt(10*ms, ""), newTimedAttempt(10*ms, "b"), "b", 20 * ms},
		"hedge delay starts the second attempt": {newTimedAttempt(time.Hour, "a"), newTimedAttempt(10*ms, "b"), "b", 1010 * ms},
		"slow attempt can still succeed":        {newTimedAttempt(3000*ms, "a"), newTimedAttempt(10*ms, ""), "a", 3000 * ms},
		"errors are joined in attempt order":    {newTimedAttempt(3000*ms, ""), newTimedAttempt(10*ms, ""), "failed at 3s\nfailed at 10ms", 3000 * ms},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				got, err := Run(t.Context(), c.first, c.second)
				if err != nil {
					got = err.Error()
				}
				if got != c.expected || time.Since(start) != c.elapsed {
					t.Errorf("got %q after %v, expected %q after %v", got, time.Since(start), c.expected, c.elapsed)
				}
			})
		})
	}
}
