package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"namebeta-mcp/internal/store"
)

// maxRowsPerSweep keeps one sweep from blocking other writers.
const maxRowsPerSweep = 5000

// A table is a [store.Store] whose every update is a transaction.
type table struct {
	name           string
	reader, writer *sql.DB
}

type querier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

func (t table) Get(ctx context.Context, key string) (store.Entry, error) {
	return t.read(ctx, t.reader, key)
}

func (t table) Update(ctx context.Context, key string, change store.Change) error {
	return runTransaction(ctx, t.writer, func(tx *sql.Tx) error {
		old, err := t.read(ctx, tx, key)
		if err != nil {
			return err
		}
		next, err := change(old)
		if err != nil || next.Equal(old) {
			return err
		}
		return t.write(ctx, tx, key, next)
	})
}

func (t table) Scan(ctx context.Context, prefix string, visit func(string, store.Entry) error) error {
	// Reading all rows first releases the connection, which visit may need.
	entries, err := t.readAll(ctx, prefix)
	if err != nil {
		return fmt.Errorf("reading %s: %w", t.name, err)
	}
	for key, e := range entries {
		if err := visit(key, e); err != nil {
			return err
		}
	}
	return nil
}

func (t table) read(ctx context.Context, q querier, key string) (store.Entry, error) {
	var r row
	err := q.QueryRowContext(ctx, "SELECT value, expires FROM "+t.name+" WHERE key = ?", key).Scan(&r.value, &r.expires)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return store.Entry{}, nil
	case err != nil:
		return store.Entry{}, fmt.Errorf("reading %s: %w", t.name, err)
	}
	return r.toEntry(), nil
}

func (t table) readAll(ctx context.Context, prefix string) (map[string]store.Entry, error) {
	rows, err := t.reader.QueryContext(ctx, "SELECT key, value, expires FROM "+t.name+" WHERE key >= ? ORDER BY key", prefix)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	entries := map[string]store.Entry{}
	for rows.Next() {
		var key string
		var r row
		if err := rows.Scan(&key, &r.value, &r.expires); err != nil {
			return nil, err
		}
		if !strings.HasPrefix(key, prefix) {
			break
		}
		if e := r.toEntry(); e.Exists() {
			entries[key] = e
		}
	}
	return entries, rows.Err()
}

func (t table) write(ctx context.Context, tx *sql.Tx, key string, e store.Entry) (err error) {
	if e.Exists() {
		expires := sql.NullInt64{Int64: e.Expires.UnixMicro(), Valid: !e.Expires.IsZero()}
		_, err = tx.ExecContext(ctx, "REPLACE INTO "+t.name+" (key, value, expires) VALUES (?, ?, ?)", key, e.Value, expires)
	} else {
		_, err = tx.ExecContext(ctx, "DELETE FROM "+t.name+" WHERE key = ?", key)
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", t.name, err)
	}
	return nil
}

func (t table) deleteExpired(ctx context.Context) error {
	_, err := t.writer.ExecContext(ctx,
		"DELETE FROM "+t.name+" WHERE key IN (SELECT key FROM "+t.name+" WHERE expires <= ? LIMIT ?)",
		time.Now().UnixMicro(), maxRowsPerSweep)
	return err
}

type row struct {
	value   []byte
	expires sql.NullInt64
}

func (r row) toEntry() store.Entry {
	e := store.Entry{Value: r.value}
	if e.Value == nil {
		e.Value = []byte{} // The driver reads an empty value as nil.
	}
	if r.expires.Valid {
		e.Expires = time.UnixMicro(r.expires.Int64)
	}
	return e.UnlessExpired()
}

// runTransaction commits unless work fails, whose error it returns unwrapped.
func runTransaction(ctx context.Context, writer *sql.DB, work func(*sql.Tx) error) error {
	tx, err := writer.BeginTx(ctx, nil)
	if err != nil {
		return fmt.Errorf("starting a transaction: %w", err)
	}
	defer tx.Rollback() //nolint:errcheck // It fails after a commit, and otherwise adds nothing to work's error.
	if err := work(tx); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		return fmt.Errorf("committing: %w", err)
	}
	return nil
}
