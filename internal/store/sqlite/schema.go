package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const setupLockFileName = "setup.lock"

// migrations[n] migrates a database from format n to format n+1. A released one is
// never edited. Expiry is in Unix microseconds, and null means never.
var migrations = []string{`
	CREATE TABLE records (key TEXT PRIMARY KEY, value BLOB NOT NULL, expires INTEGER) STRICT, WITHOUT ROWID;
	CREATE TABLE counters (key TEXT PRIMARY KEY, value BLOB NOT NULL, expires INTEGER) STRICT, WITHOUT ROWID;
	CREATE INDEX records_expires ON records (expires) WHERE expires IS NOT NULL;
	CREATE INDEX counters_expires ON counters (expires) WHERE expires IS NOT NULL;
`}

// migrateDatabase creates the database at path, or migrates it to the current format.
func migrateDatabase(ctx context.Context, writer *sql.DB, path string) error {
	// SQLite fails, rather than waits, when two processes switch to WAL at once.
	lock := flock.New(filepath.Join(filepath.Dir(path), setupLockFileName))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()

	if err := makePrivateFile(path); err != nil {
		return err
	}
	format, err := readFormat(ctx, writer)
	if err != nil {
		return err
	}
	if _, err := writer.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	for ; format < len(migrations); format++ {
		err := runTransaction(ctx, writer, func(tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, fmt.Sprintf("%s; PRAGMA user_version = %d", migrations[format], format+1))
			return err
		})
		if err != nil {
			return fmt.Errorf("upgrading to format %d: %w", format+1, err)
		}
	}
	return nil
}

// readFormat returns the format version of database, or an error if this program cannot read it.
func readFormat(ctx context.Context, database *sql.DB) (format int, err error) {
	if err := database.QueryRowContext(ctx, "PRAGMA user_version").Scan(&format); err != nil {
		return 0, err
	}
	if format < 0 || format > len(migrations) {
		return 0, fmt.Errorf("its data is in format %d and this program reads up to format %d; run a newer version, or restore an older backup",
			format, len(migrations))
	}
	return format, nil
}
