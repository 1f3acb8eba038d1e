package cache

import (
	"context"
	"time"

	"golang.org/x/sync/singleflight"
)

// A Future blocks until its value is ready or the context is done. Call it at most once.
type Future[V any] func(context.Context) (V, error)

// SingleFlight deduplicates concurrent calls by key. The zero value is ready to use.
type SingleFlight[V any] struct {
	group singleflight.Group
}

// Start runs call in a new goroutine, unless a call for key is in flight. Other
// callers may join it, so timeout cancels the call and ctx does not.
func (f *SingleFlight[V]) Start(ctx context.Context, key string, timeout time.Duration, call func(context.Context) (V, error)) Future[V] {
	done := f.group.DoChan(key, func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
		defer cancel()
		return call(ctx)
	})
	return func(ctx context.Context) (value V, err error) {
		select {
		case result := <-done:
			value, _ = result.Val.(V)
			return value, result.Err
		case <-ctx.Done():
			return value, ctx.Err()
		}
	}
}
