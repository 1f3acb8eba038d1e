// Package storetest opens each kind of store for tests. Its own tests are the conformance
// suite that every kind must pass.
package storetest

import (
	"context"
	"strconv"
	"testing"

	"namebeta-mcp/internal/store"
)

// RequireNoError ends the test if err is not nil.
func RequireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Put stores a value that never expires.
func Put(ctx context.Context, s store.Store, key, value string) error {
	return s.Update(ctx, key, func(store.Entry) (store.Entry, error) {
		return store.Entry{Value: []byte(value)}, nil
	})
}

// Increment adds one to the decimal number under key, and returns the sum.
func Increment(ctx context.Context, s store.Store, key string) (n int, err error) {
	err = s.Update(ctx, key, func(old store.Entry) (store.Entry, error) {
		n, _ = strconv.Atoi(string(old.Value)) // An absent key counts as zero.
		n++
		return store.Entry{Value: []byte(strconv.Itoa(n))}, nil
	})
	return n, err
}

// Dump returns the values under a prefix.
func Dump(t testing.TB, s store.Store, prefix string) map[string]string {
	t.Helper()
	values := map[string]string{}
	RequireNoError(t, s.Scan(t.Context(), prefix, func(key string, e store.Entry) error {
		if _, duplicate := values[key]; duplicate {
			t.Errorf("Scan visited %q twice", key)
		}
		values[key] = string(e.Value)
		return nil
	}))
	return values
}
