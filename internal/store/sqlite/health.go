package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"namebeta-mcp/internal/store"
)

// dataLostFileName tells other processes, such as doctor, that the server has detected a loss.
// The next server removes it.
const dataLostFileName = "data-lost"

// CheckDirectory returns [store.ErrDataLost] if dir shows that its database was deleted or
// replaced, and otherwise [fs.ErrNotExist] if it has none. It creates nothing.
func CheckDirectory(dir string) error {
	exists := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	_, err := os.Stat(filepath.Join(dir, FileName))
	if exists(dataLostFileName) || errors.Is(err, fs.ErrNotExist) && exists(setupLockFileName) {
		return store.ErrDataLost
	}
	return err
}

// CheckHealth implements [store.Backend].
func (db *DB) CheckHealth(ctx context.Context) error {
	// An open database keeps working after its file is unlinked, but commands no longer reach it.
	file, err := os.Stat(db.path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(file, db.file) {
		return db.reportDataLoss()
	}
	if err != nil {
		return err
	}
	var hasRecords bool
	if err := db.reader.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM records WHERE expires IS NULL)").Scan(&hasRecords); err != nil {
		return err
	}
	if hasRecords {
		db.hadRecords.Store(true)
	} else if db.hadRecords.Load() { // Access keys are never deleted.
		return db.reportDataLoss()
	}
	// An open file stays writable after chmod, but the next start would fail.
	if file.Mode().Perm()&0o200 == 0 {
		return fmt.Errorf("%w: %s has mode %v", store.ErrReadOnly, db.path, file.Mode())
	}
	return db.probeWrite(ctx)
}

func (db *DB) reportDataLoss() error {
	if dir := filepath.Dir(db.path); db.serverLock.Locked() && makePrivateDir(dir) == nil {
		_ = makePrivateFile(filepath.Join(dir, dataLostFileName)) // The loss is the more important error.
	}
	return store.ErrDataLost
}

// probeWrite commits a transaction that writes to disk and leaves the data unchanged.
func (db *DB) probeWrite(ctx context.Context) error {
	const key = "probe"
	err := runTransaction(ctx, db.writer, func(tx *sql.Tx) error {
		if err := db.records.write(ctx, tx, key, store.Entry{Value: []byte{}}); err != nil {
			return err
		}
		return db.records.write(ctx, tx, key, store.Entry{})
	})
	if sqliteErr, ok := errors.AsType[*sqlite.Error](err); ok {
		switch primaryCode := sqliteErr.Code() & 0xff; primaryCode {
		case sqlite3.SQLITE_FULL:
			return fmt.Errorf("%w: %w", store.ErrFull, err)
		case sqlite3.SQLITE_READONLY, sqlite3.SQLITE_IOERR:
			return fmt.Errorf("%w: %w", store.ErrReadOnly, err)
		}
	}
	return err
}
