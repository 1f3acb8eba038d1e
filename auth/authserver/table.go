package authserver

import (
	"context"
	"time"

	"namebeta-mcp/internal/store"
)

// getOrCreateRow returns the value for id. If there is none, it stores the result of newValue,
// with no expiry. Concurrent replicas agree on one value.
func getOrCreateRow[T any](ctx context.Context, table store.Table[T], id string, newValue func() (T, error)) (T, error) {
	row, err := table.Get(ctx, id)
	if err != nil || row.Exists {
		return row.Value, err
	}
	value, err := newValue()
	if err != nil {
		return value, err
	}
	return createRowIfAbsent(ctx, table, id, value, time.Time{})
}

// createRowIfAbsent atomically stores value unless id has a row, and returns the stored value.
func createRowIfAbsent[T any](ctx context.Context, table store.Table[T], id string, value T, expires time.Time) (stored T, err error) {
	err = table.Update(ctx, id, func(row *store.Row[T]) error {
		if !row.Exists {
			*row = store.Row[T]{Value: value, Exists: true, Expires: expires}
		}
		stored = row.Value
		return nil
	})
	return stored, err
}
