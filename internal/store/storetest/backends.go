package storetest

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"namebeta-mcp/internal/store"
	"namebeta-mcp/internal/store/redis"
	"namebeta-mcp/internal/store/sqlite"
	"namebeta-mcp/internal/testenv"
)

// A Kind is a deployment of the store.
type Kind struct {
	Name string

	// Open returns an empty store, as each replica sees it.
	Open func(testing.TB) []store.Backend
}

// Kinds lists every deployment, for tests and benchmarks that apply to all of them.
var Kinds = []Kind{
	{"memory", func(testing.TB) []store.Backend { return []store.Backend{&Memory{}} }},
	{"sqlite", func(t testing.TB) []store.Backend { return []store.Backend{OpenSQLite(t, t.TempDir())} }},
	{"redis", func(t testing.TB) []store.Backend { return []store.Backend{OpenRedis(t, testenv.StartRedis(t).URL())} }},
	{"three redis clients", func(t testing.TB) []store.Backend {
		url := testenv.StartRedis(t).URL()
		return []store.Backend{OpenRedis(t, url), OpenRedis(t, url), OpenRedis(t, url)}
	}},
}

// OpenSQLite opens a data directory until the test ends.
func OpenSQLite(t testing.TB, dir string) *sqlite.DB {
	t.Helper()
	db, err := sqlite.Open(t.Context(), dir, sqlite.Options{})
	return closeOnCleanup(t, db, err)
}

// OpenRedis connects to a server until the test ends.
func OpenRedis(t testing.TB, url string) *redis.DB {
	t.Helper()
	db, err := redis.Open(t.Context(), url, redis.Options{})
	return closeOnCleanup(t, db, err)
}

func closeOnCleanup[B store.Backend](t testing.TB, db B, err error) B {
	t.Helper()
	RequireNoError(t, err)
	t.Cleanup(func() {
		if err := db.Close(); err != nil {
			t.Errorf("Close: %v", err)
		}
	})
	return db
}

// Memory is a [store.Backend] that simulates an outage while Down is set.
type Memory struct {
	Down atomic.Bool

	records, counters store.Memory
}

// ErrDown is the error of a [Memory] that is down.
var ErrDown = errors.New("the store is down")

// Records implements [store.Backend].
func (m *Memory) Records() store.Store { return faultInjectingStore{m, &m.records} }

// Counters implements [store.Backend].
func (m *Memory) Counters() store.Store { return faultInjectingStore{m, &m.counters} }

// Ping implements [store.Backend].
func (m *Memory) Ping(ctx context.Context) error {
	if m.Down.Load() {
		return ErrDown
	}
	return ctx.Err()
}

// CheckHealth implements [store.Backend].
func (m *Memory) CheckHealth(ctx context.Context) error { return m.Ping(ctx) }

// Close implements [store.Backend].
func (m *Memory) Close() error { return nil }

type faultInjectingStore struct {
	backend *Memory
	store.Store
}

func (f faultInjectingStore) Get(ctx context.Context, key string) (store.Entry, error) {
	if err := f.backend.Ping(ctx); err != nil {
		return store.Entry{}, err
	}
	return f.Store.Get(ctx, key)
}

func (f faultInjectingStore) Update(ctx context.Context, key string, change store.Change) error {
	if err := f.backend.Ping(ctx); err != nil {
		return err
	}
	return f.Store.Update(ctx, key, change)
}

func (f faultInjectingStore) Scan(ctx context.Context, prefix string, visit func(string, store.Entry) error) error {
	if err := f.backend.Ping(ctx); err != nil {
		return err
	}
	return f.Store.Scan(ctx, prefix, visit)
}
