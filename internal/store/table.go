package store

import (
	"context"
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"strings"
	"time"
)

// jsonOptions define the stored representation. The v1 package only supplies the
// duration option, which v2 lacks.
var jsonOptions = json.JoinOptions(
	jsonv1.FormatDurationAsNano(true),
	json.FormatNilSliceAsNull(true), // a nil slice decodes as nil again
	jsontext.AllowInvalidUTF8(true), // registries send it; it is stored as U+FFFD
)

// A Table stores values of one type, as JSON, under one key prefix.
type Table[T any] struct {
	store  Store
	prefix string
}

// A Row is one value of a [Table].
type Row[T any] struct {
	Value   T
	Exists  bool
	Expires time.Time // zero means never
}

// NewTable returns the table whose keys are "name:id".
func NewTable[T any](s Store, name string) Table[T] {
	return Table[T]{store: s, prefix: name + ":"}
}

// Get returns the row with this id, which may not exist.
func (t Table[T]) Get(ctx context.Context, id string) (Row[T], error) {
	e, err := t.store.Get(ctx, t.prefix+id)
	if err != nil {
		return Row[T]{}, err
	}
	return t.decode(e)
}

// Update applies edit to a row atomically, under the contract of [Change]. The row is
// deleted if Exists is false afterwards.
func (t Table[T]) Update(ctx context.Context, id string, edit func(*Row[T]) error) error {
	return t.store.Update(ctx, t.prefix+id, func(old Entry) (Entry, error) {
		row, err := t.decode(old)
		if err != nil {
			return Entry{}, err
		}
		if err := edit(&row); err != nil || !row.Exists {
			return Entry{}, err
		}
		value, err := json.Marshal(row.Value, jsonOptions)
		return Entry{Value: value, Expires: row.Expires}, err
	})
}

// Put stores value, replacing any existing row.
func (t Table[T]) Put(ctx context.Context, id string, value T, expires time.Time) error {
	return t.Update(ctx, id, func(row *Row[T]) error {
		*row = Row[T]{Value: value, Exists: true, Expires: expires}
		return nil
	})
}

// Delete removes a row, if it exists.
func (t Table[T]) Delete(ctx context.Context, id string) error {
	return t.store.Update(ctx, t.prefix+id, func(Entry) (Entry, error) { return Entry{}, nil })
}

// Scan visits every row, in unspecified order.
func (t Table[T]) Scan(ctx context.Context, visit func(id string, value T) error) error {
	return t.store.Scan(ctx, t.prefix, func(key string, e Entry) error {
		row, err := t.decode(e)
		if err != nil {
			return err
		}
		return visit(strings.TrimPrefix(key, t.prefix), row.Value)
	})
}

func (t Table[T]) decode(e Entry) (Row[T], error) {
	row := Row[T]{Exists: e.Exists(), Expires: e.Expires}
	if !row.Exists {
		return row, nil
	}
	if err := json.Unmarshal(e.Value, &row.Value, jsonOptions); err != nil {
		return Row[T]{}, fmt.Errorf("decoding a %s row: %w", strings.TrimSuffix(t.prefix, ":"), err)
	}
	return row, nil
}
