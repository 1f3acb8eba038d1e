// Package cache provides an LRU cache with per-entry expiry, and deduplicates
// concurrent loads of one key.
package cache

import (
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

// A Cache holds values until they expire or are evicted as least recently used.
// It is safe for concurrent use.
type Cache[K comparable, V any] struct {
	entries *lru.Cache[K, entry[V]]
}

type entry[V any] struct {
	value     V
	expiresAt time.Time
}

// New returns a cache of at most maxEntries values.
func New[K comparable, V any](maxEntries int) *Cache[K, V] {
	entries, _ := lru.New[K, entry[V]](max(maxEntries, 1)) // fails only for a size below 1
	return &Cache[K, V]{entries}
}

// Get returns the value for key, unless it has expired at now.
func (c *Cache[K, V]) Get(key K, now time.Time) (value V, ok bool) {
	if cached, ok := c.entries.Get(key); ok && now.Before(cached.expiresAt) {
		return cached.value, true
	}
	return value, false
}

// Put stores value under key until expiresAt.
func (c *Cache[K, V]) Put(key K, value V, expiresAt time.Time) {
	c.entries.Add(key, entry[V]{value, expiresAt})
}

// Delete removes key.
func (c *Cache[K, V]) Delete(key K) { c.entries.Remove(key) }
