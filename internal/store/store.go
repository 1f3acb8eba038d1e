// Package store defines the key-value interface for shared state. Each update changes one
// key atomically. The caller supplies the logic as a [Change], so no backend depends on
// access keys or quotas.
package store

import (
	"bytes"
	"context"
	"errors"
	"time"
)

// ErrIndeterminate means that an update was sent but not confirmed, so it may have been applied.
var ErrIndeterminate = errors.New("the update may have been applied")

// An Entry is the value of a key, with its expiry. The zero Entry represents an absent key.
type Entry struct {
	Value []byte

	// Expires is the expiry time. Zero means never.
	Expires time.Time
}

// Exists reports whether the entry holds a value.
func (e Entry) Exists() bool { return e.Value != nil }

// UnlessExpired returns e, or the zero Entry if e has expired.
func (e Entry) UnlessExpired() Entry {
	if !e.Expires.IsZero() && !time.Now().Before(e.Expires) {
		return Entry{}
	}
	return e
}

// Equal reports whether two entries have the same value and expiry.
func (e Entry) Equal(other Entry) bool {
	return e.Exists() == other.Exists() && bytes.Equal(e.Value, other.Value) && e.Expires.Equal(other.Expires)
}

// A Change computes a key's next entry from its current one. Returning the zero Entry
// deletes the key, and returning an error leaves it unchanged. A store may call a Change
// more than once, initially with a stale entry, and applies only the last result. A Change
// must not block or call the store.
type Change func(old Entry) (Entry, error)

// A Store is safe for concurrent use. A Value must not be modified after it has been passed
// to or returned by a Store.
type Store interface {
	// Get returns the zero Entry for a key that is absent or expired.
	Get(ctx context.Context, key string) (Entry, error)

	// Update applies change atomically, and returns its error unwrapped. After
	// [ErrIndeterminate] the change may have been applied, but not more than once.
	Update(ctx context.Context, key string, change Change) error

	// Scan visits the entries whose keys start with prefix, in unspecified order.
	Scan(ctx context.Context, prefix string, visit func(key string, e Entry) error) error
}

// A Backend is a database that provides two stores with separate keyspaces.
type Backend interface {
	// Records is durable: an update is persisted before it returns.
	Records() Store

	// Counters is for frequent updates. A crash may lose those of the last second.
	Counters() Store

	// Ping reports whether the database responds.
	Ping(ctx context.Context) error

	// CheckHealth verifies that the database accepts writes and still holds the data that it had
	// when it was opened. [ClassifyProblem] interprets the error.
	CheckHealth(ctx context.Context) error

	Close() error
}
