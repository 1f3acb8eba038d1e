package ratelimit_test

import (
	"bytes"
	"testing"
	"time"

	"namebeta-mcp/internal/ratelimit"
)

var windowedLimit = ratelimit.Limit{Interval: time.Second, Burst: 2, Volume: 4, Window: time.Minute}

func TestReserveAndEstimateDelayAgreeOnVolumeWindow(t *testing.T) {
	var bucket, unused ratelimit.Bucket
	now := time.Unix(1_000_000, 0)
	for i, seconds := range []time.Duration{0, 0, 1, 2, 60, 60, 61, 62, 120} {
		estimate, actual := unused.EstimateDelay(windowedLimit, now, i+1), bucket.Reserve(windowedLimit, now, now.Add(time.Hour)).RetryAfter
		// Simultaneous events are logged a microsecond apart.
		if expected := seconds * time.Second; estimate != expected || actual.Truncate(time.Millisecond) != expected {
			t.Errorf("event %d: EstimateDelay = %v and RetryAfter = %v, expected %v", i, estimate, actual, expected)
		}
		bucket, _ = ratelimit.DecodeBucket(bucket.Encode(nil))
	}
}

func FuzzDecodeBucket(f *testing.F) {
	var bucket ratelimit.Bucket
	bucket.Reserve(windowedLimit, time.Unix(1_000_000, 0), time.Time{})
	f.Add(bucket.Encode([]byte("trailer")))
	f.Add(append(make([]byte, 16), 0xff, 0xff, 0xff, 0x7f))
	f.Fuzz(func(t *testing.T, data []byte) {
		bucket, trailer := ratelimit.DecodeBucket(data)
		encoded := bucket.Encode(trailer)
		if decoded, trailer := ratelimit.DecodeBucket(encoded); !bytes.Equal(decoded.Encode(trailer), encoded) {
			t.Errorf("encoding %x does not survive a round trip", encoded)
		}
	})
}
