package cache

import (
	"context"
	"time"
)

// A Loader returns a value and the TTL for which to cache it.
type Loader[V any] func(context.Context) (value V, ttl time.Duration, err error)

// A LoadingCache is a [Cache] that loads missing values.
type LoadingCache[V any] struct {
	*Cache[string, V]
	loads       SingleFlight[V]
	loadTimeout time.Duration
}

// NewLoadingCache returns a cache of at most maxEntries values, which cancels a load after loadTimeout.
func NewLoadingCache[V any](maxEntries int, loadTimeout time.Duration) *LoadingCache[V] {
	return &LoadingCache[V]{Cache: New[string, V](maxEntries), loadTimeout: loadTimeout}
}

// GetOrLoad returns the cached value for key, or calls load once for all
// concurrent callers. Errors are not cached. The load outlives a canceled ctx,
// so that its result is available to the next caller.
func (c *LoadingCache[V]) GetOrLoad(ctx context.Context, key string, load Loader[V]) (V, error) {
	return c.Start(ctx, key, load)(ctx)
}

// Start is the non-blocking form of [LoadingCache.GetOrLoad].
func (c *LoadingCache[V]) Start(ctx context.Context, key string, load Loader[V]) Future[V] {
	if value, ok := c.Get(key, time.Now()); ok {
		return func(context.Context) (V, error) { return value, nil }
	}
	return c.loads.Start(ctx, key, c.loadTimeout, func(ctx context.Context) (V, error) {
		// Another load may have completed since the cache miss above.
		if value, ok := c.Get(key, time.Now()); ok {
			return value, nil
		}
		value, ttl, err := load(ctx)
		if err == nil {
			c.Put(key, value, time.Now().Add(ttl))
		}
		return value, err
	})
}
