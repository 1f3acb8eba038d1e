package ratelimit

import (
	"context"
	"encoding/binary"
	"time"

	"namebeta-mcp/internal/store"
)

// An Encoding is the stored format of a [Bucket], in big-endian Unix times.
type Encoding int

const (
	// BasicEncoding stores the theoretical arrival time in nanoseconds.
	BasicEncoding Encoding = iota
	// PausableEncoding stores the theoretical arrival time and the end of the pause, in
	// microseconds, then the window log, if any, as varints: its length and its deltas.
	// [Limiter.IsPaused] and a [Limit] with a Volume require it.
	PausableEncoding
)

// A Limiter keeps one [Bucket] per key in a store that replicas share. While that
// store fails it uses buckets in process memory, so its methods return no error.
type Limiter struct {
	shared    store.Store
	fallback  store.Memory
	keyPrefix string
	encoding  Encoding
}

// NewLimiter returns a limiter that stores each bucket in shared, under keyPrefix
// followed by its key. If shared is nil, buckets are local to the limiter.
func NewLimiter(shared store.Store, keyPrefix string, encoding Encoding) *Limiter {
	l := &Limiter{shared: shared, keyPrefix: keyPrefix, encoding: encoding}
	if shared == nil {
		l.shared = &l.fallback
	}
	return l
}

// Reserve applies [Bucket.Reserve] to the bucket for key, atomically.
func (l *Limiter) Reserve(ctx context.Context, key string, limit Limit, deadline time.Time) (decision Decision) {
	l.updateEntry(ctx, key, func(entry store.Entry) (store.Entry, error) {
		bucket := l.decodeBucket(entry)
		if decision = bucket.Reserve(limit, time.Now(), deadline); !decision.Allowed {
			return entry, nil
		}
		return l.encodeBucket(bucket, limit), nil
	})
	return decision
}

// Pause applies [Bucket.Pause] to the bucket for key, atomically.
func (l *Limiter) Pause(ctx context.Context, key string, limit Limit, until time.Time) {
	l.updateEntry(ctx, key, func(entry store.Entry) (store.Entry, error) {
		bucket := l.decodeBucket(entry)
		bucket.Pause(limit, until)
		return l.encodeBucket(bucket, limit), nil
	})
}

// IsPaused reports whether the bucket for key is paused. A caller that waited for
// its reservation uses it to detect a pause that began during the wait.
func (l *Limiter) IsPaused(ctx context.Context, key string) bool {
	return time.Now().Before(l.LoadBucket(ctx, key).pausedUntil)
}

// LoadBucket returns a copy of the bucket for key.
func (l *Limiter) LoadBucket(ctx context.Context, key string) Bucket {
	entry, err := l.shared.Get(ctx, l.keyPrefix+key)
	if err != nil {
		entry, _ = l.fallback.Get(ctx, l.keyPrefix+key) // store.Memory cannot fail
	}
	return l.decodeBucket(entry)
}

func (l *Limiter) updateEntry(ctx context.Context, key string, change store.Change) {
	if err := l.shared.Update(ctx, l.keyPrefix+key, change); err != nil {
		_ = l.fallback.Update(ctx, l.keyPrefix+key, change) // neither store.Memory nor change can fail
	}
}

// encodeBucket returns an entry that expires when bucket allows a full burst again.
func (l *Limiter) encodeBucket(bucket Bucket, limit Limit) store.Entry {
	if tat := bucket.theoreticalArrivalTime; l.encoding == BasicEncoding {
		return store.Entry{Value: binary.BigEndian.AppendUint64(nil, uint64(tat.UnixNano())), Expires: tat}
	}
	return store.Entry{Value: bucket.Encode(nil), Expires: bucket.GetExpiry(limit)}
}

// decodeBucket returns the zero Bucket for an absent or malformed entry.
func (l *Limiter) decodeBucket(entry store.Entry) Bucket {
	if l.encoding == BasicEncoding && len(entry.Value) == 8 {
		return Bucket{theoreticalArrivalTime: time.Unix(0, int64(binary.BigEndian.Uint64(entry.Value)))}
	}
	bucket, _ := DecodeBucket(entry.Value)
	return bucket
}
