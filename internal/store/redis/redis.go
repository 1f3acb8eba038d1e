// Package redis is the [store.Backend] that replicas share, on Redis or Valkey. The server
// runs no application logic: each change is computed in this process and applied by
// compare-and-swap.
package redis

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"golang.org/x/time/rate"

	"namebeta-mcp/internal/store"
)

const (
	// namespace prefixes every key, so the database can be shared with other applications.
	namespace = "namebeta:"

	probeInterval = 100 * time.Millisecond
)

// Options configures [Open].
type Options struct {
	// Log receives outages and configuration warnings. Nil discards them.
	Log *slog.Logger

	// IsDurable is the operator's statement that Redis keeps its data without an append-only file.
	IsDurable bool

	TLS TLSFiles
}

// A DB is a Redis connection pool. During an outage its stores fail immediately, and it
// reconnects in the background.
type DB struct {
	client    *goredis.Client
	sentinels *sentinelGroup // nil without Sentinel
	replicaID string         // identifies this process in swap.lua
	log       *slog.Logger

	records, counters, metadata *keyspace
	identity                    store.Entry // as it was at Open

	outage          atomic.Pointer[error] // nil while Redis responds
	errorLogLimiter rate.Sometimes
	isClosed        atomic.Bool
}

// Open connects to the Redis at a redis://, rediss:// or unix:// URL, or to the master that
// the Sentinels in a URL with master_name report. It rejects a server whose configuration
// could lose records.
func Open(ctx context.Context, url string, opts Options) (*DB, error) {
	client, sentinels, err := newClient(url, opts.TLS)
	if err != nil {
		return nil, err
	}
	db := &DB{
		client:          client,
		sentinels:       sentinels,
		replicaID:       rand.Text(),
		log:             cmp.Or(opts.Log, slog.New(slog.DiscardHandler)),
		errorLogLimiter: rate.Sometimes{Interval: time.Minute},
	}
	db.records = newKeyspace(db, "record:", true)
	db.counters = newKeyspace(db, "counter:", false)
	db.metadata = newKeyspace(db, "metadata:", true)
	if err := db.validateServer(ctx, opts.IsDurable); err != nil {
		return nil, errors.Join(fmt.Errorf("opening Redis at %s: %w", db.getAddress(), err), db.Close())
	}
	return db, nil
}

func (db *DB) getAddress() string {
	if db.sentinels != nil {
		return "Sentinel master " + db.sentinels.masterName
	}
	return db.client.Options().Addr
}

// Records implements [store.Backend]. An update is in Redis's append-only file, and under
// Sentinel on its replicas, before it returns.
func (db *DB) Records() store.Store { return db.records }

// Counters implements [store.Backend].
func (db *DB) Counters() store.Store { return db.counters }

// Ping implements [store.Backend].
func (db *DB) Ping(ctx context.Context) error {
	_, err := runCommand(ctx, db, func(ctx context.Context) (string, error) { return db.client.Ping(ctx).Result() })
	return err
}

// Close implements [store.Backend].
func (db *DB) Close() error {
	db.isClosed.Store(true)
	if db.sentinels != nil {
		return errors.Join(db.client.Close(), db.sentinels.closeClients())
	}
	return db.client.Close()
}

// runCommand runs command, unless Redis is known to be down. A nil response yields the zero
// value of T.
func runCommand[T any](ctx context.Context, db *DB, command func(context.Context) (T, error)) (T, error) {
	var zero T
	if outage := db.outage.Load(); outage != nil {
		return zero, *outage
	}
	if err := ctx.Err(); err != nil {
		return zero, err
	}
	// The client's timeouts bound the command. Ignoring ctx keeps a cancellation from being
	// classified as an outage.
	response, err := command(context.WithoutCancel(ctx))
	switch {
	case err == nil, err == goredis.Nil: //nolint:errorlint // A wrapped Nil is a Sentinel that does not know the master.
		return response, nil
	case isServerError(err):
		db.errorLogLimiter.Do(func() { db.log.Error("Redis rejected a command", "err", err) })
		return zero, fmt.Errorf("rejected by Redis: %w", err)
	}
	outage := fmt.Errorf("no response from Redis: %w", err)
	if !db.isClosed.Load() && db.outage.CompareAndSwap(nil, &outage) {
		db.log.Error("Redis is down", "err", err)
		go db.waitUntilRecovered()
	}
	return zero, outage
}

// isServerError reports whether err is an error response from a Redis that is operational.
func isServerError(err error) bool {
	_, ok := errors.AsType[goredis.Error](err)
	return ok && !goredis.IsLoadingError(err)
}

func (db *DB) waitUntilRecovered() {
	for range time.Tick(probeInterval) {
		switch err := db.client.Ping(context.Background()).Err(); {
		case db.isClosed.Load():
			return
		case err == nil:
			db.log.Info("Redis has recovered")
			db.outage.Store(nil)
			return
		}
	}
}
