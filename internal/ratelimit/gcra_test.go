package ratelimit_test

import (
	"testing"
	"time"

	"namebeta-mcp/internal/ratelimit"
)

var testLimit = ratelimit.Limit{Interval: time.Second, Burst: 3}

func TestReserveAllowsBurstThenOneEventPerInterval(t *testing.T) {
	var bucket ratelimit.Bucket
	now := time.Now()
	for i, expected := range []ratelimit.Decision{
		{Allowed: true},
		{Allowed: true},
		{Allowed: true},
		{Allowed: true, RetryAfter: time.Second},
		{Allowed: true, RetryAfter: 2 * time.Second},
		{RetryAfter: 3 * time.Second},
		{RetryAfter: 3 * time.Second}, // the rejected event was not counted
	} {
		if actual := bucket.Reserve(testLimit, now, now.Add(2*time.Second)); actual != expected {
			t.Errorf("event %d: Reserve = %+v, expected %+v", i, actual, expected)
		}
	}
}

func TestZeroLimitAllowsEveryEvent(t *testing.T) {
	var bucket ratelimit.Bucket
	now := time.Now()
	for i := range 100 {
		if actual := bucket.Reserve(ratelimit.Limit{}, now, time.Time{}); !actual.Allowed {
			t.Fatalf("event %d: Reserve = %+v, expected Allowed", i, actual)
		}
	}
}

func TestPauseResumesWithoutBurst(t *testing.T) {
	var bucket ratelimit.Bucket
	now := time.Now()
	bucket.Pause(testLimit, now.Add(time.Minute))
	bucket.Pause(testLimit, now.Add(time.Second)) // a shorter pause has no effect
	for i, expected := range []time.Duration{time.Minute, time.Minute + time.Second} {
		if actual := bucket.Reserve(testLimit, now, now.Add(time.Hour)).RetryAfter; actual != expected {
			t.Errorf("event %d: RetryAfter = %v, expected %v", i, actual, expected)
		}
	}
}
