// Package sqlite is the embedded [store.Backend]: one database in a data directory,
// which commands may open while a server runs.
package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"

	"namebeta-mcp/internal/store"
)

// FileName is the name of the database in its directory.
const FileName = "namebeta.db"

const (
	flushInterval = 200 * time.Millisecond
	sweepInterval = time.Second
	maxReaders    = 4
)

// ErrInUse means that another server has locked the data directory.
var ErrInUse = errors.New("another server is using this data directory; stop it, or share state through Redis")

// Options configures [Open].
type Options struct {
	// Exclusive is for servers. Each process keeps its counters in memory, so two
	// servers on one directory would miscount: the second gets ErrInUse.
	Exclusive bool

	// Log receives the errors of background jobs. Nil discards them.
	Log *slog.Logger
}

// A DB is an open data directory.
type DB struct {
	// Readers have their own connections, so they never wait for a disk sync.
	reader, writer *sql.DB
	serverLock     *flock.Flock
	log            *slog.Logger

	path       string
	file       fs.FileInfo // as it was at Open
	hadRecords atomic.Bool

	records  table
	counters *counters

	stop       context.CancelFunc
	background sync.WaitGroup
}

// Open opens the database in dir, creating or migrating it if necessary.
func Open(ctx context.Context, dir string, opts Options) (*DB, error) {
	db, err := open(ctx, dir, opts)
	if err != nil {
		return nil, fmt.Errorf("opening the store in %s: %w", dir, err)
	}
	return db, nil
}

func open(ctx context.Context, dir string, opts Options) (_ *DB, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	if err := makePrivateDir(dir); err != nil {
		return nil, err
	}
	path := filepath.Join(dir, FileName)
	db := &DB{
		serverLock: newServerLock(dir),
		path:       path,
		log:        cmp.Or(opts.Log, slog.New(slog.DiscardHandler)),
	}
	connector, err := sqlite.NewConnector(buildFileURI(filepath.ToSlash(path)))
	if err != nil {
		return nil, err
	}
	db.writer, db.reader = openPool(connector, 1), openPool(connector, maxReaders)
	defer func() {
		if err != nil {
			err = errors.Join(err, db.closeResources())
		}
	}()

	if opts.Exclusive {
		if err := acquireServerLock(db.serverLock); err != nil {
			return nil, err
		}
	}
	if err := migrateDatabase(ctx, db.writer, path); err != nil {
		return nil, err
	}
	if db.file, err = os.Stat(path); err != nil {
		return nil, err
	}
	db.records = table{name: "records", reader: db.reader, writer: db.writer}
	db.counters = newCounters(table{name: "counters", reader: db.reader, writer: db.writer})

	ctx, db.stop = context.WithCancel(context.WithoutCancel(ctx))
	db.runPeriodically(ctx, flushInterval, "saving counters", db.counters.flush)
	db.runPeriodically(ctx, sweepInterval, "removing expired entries", func(ctx context.Context) error {
		return errors.Join(db.records.deleteExpired(ctx), db.counters.table.deleteExpired(ctx))
	})
	return db, nil
}

func newServerLock(dir string) *flock.Flock { return flock.New(filepath.Join(dir, "serve.lock")) }

// acquireServerLock locks the data directory, and removes an earlier server's report of data loss.
func acquireServerLock(lock *flock.Flock) error {
	if locked, err := lock.TryLock(); !locked {
		return cmp.Or(err, ErrInUse)
	}
	_ = os.Remove(filepath.Join(filepath.Dir(lock.Path()), dataLostFileName)) // It rarely exists.
	return nil
}

// openPool returns a pool that opens its connections when they are first needed.
func openPool(connector driver.Connector, maxConnections int) *sql.DB {
	pool := sql.OpenDB(connector)
	pool.SetMaxOpenConns(maxConnections)
	pool.SetMaxIdleConns(maxConnections)
	return pool
}

func buildFileURI(path string) string {
	parameters := url.Values{
		"_pragma": {"busy_timeout(10000)", "synchronous(FULL)", "journal_size_limit(4194304)"},
		// A deferred transaction would fail with SQLITE_BUSY when it upgrades to a write lock.
		"_txlock": {"immediate"},
	}
	// A Windows drive needs a slash before it: file:///C:/data.
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(path, "/"), RawQuery: parameters.Encode()}
	return uri.String()
}

// runPeriodically runs job until ctx is canceled, and logs when it fails or recovers.
func (db *DB) runPeriodically(ctx context.Context, interval time.Duration, jobName string, job func(context.Context) error) {
	db.background.Go(func() {
		ticks := time.Tick(interval)
		for failing := false; ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
			err := job(context.WithoutCancel(ctx))
			switch {
			case err != nil && !failing:
				db.log.Error("the store is failing", "job", jobName, "err", err)
			case err == nil && failing:
				db.log.Info("the store has recovered", "job", jobName)
			}
			failing = err != nil
		}
	})
}

// Records implements [store.Backend]. An update is synced to disk before it returns.
func (db *DB) Records() store.Store { return db.records }

// Counters implements [store.Backend]. An update is made in memory and flushed every flushInterval.
func (db *DB) Counters() store.Store { return db.counters }

// Ping implements [store.Backend].
func (db *DB) Ping(ctx context.Context) error {
	_, err := db.records.Get(ctx, "")
	return err
}

// Close flushes the counters and unlocks the data directory.
func (db *DB) Close() error {
	db.stop()
	db.background.Wait()
	return errors.Join(db.counters.flush(context.Background()), db.closeResources())
}

func (db *DB) closeResources() error {
	return errors.Join(db.reader.Close(), db.writer.Close(), db.serverLock.Unlock())
}
