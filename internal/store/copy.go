package store

import (
	"bytes"
	"context"
	"fmt"
)

// Copy adds the entries of source to destination, and returns the number of records and
// counters in source. It writes nothing if destination has a different record under the same
// key. Existing counters are left unchanged, so an interrupted copy can be repeated.
func Copy(ctx context.Context, source, destination Backend) (records, counters int, err error) {
	err = source.Records().Scan(ctx, "", func(key string, e Entry) error {
		existing, err := destination.Records().Get(ctx, key)
		if err != nil {
			return err
		}
		return checkConflict(key, e, existing)
	})
	if err != nil {
		return 0, 0, fmt.Errorf("comparing records: %w", err)
	}
	if records, err = copyMissing(ctx, source.Records(), destination.Records(), checkConflict); err != nil {
		return 0, 0, fmt.Errorf("copying records: %w", err)
	}
	ignoreConflict := func(string, Entry, Entry) error { return nil }
	if counters, err = copyMissing(ctx, source.Counters(), destination.Counters(), ignoreConflict); err != nil {
		return 0, 0, fmt.Errorf("copying counters: %w", err)
	}
	return records, counters, nil
}

func checkConflict(key string, e, existing Entry) error {
	if existing.Exists() && !bytes.Equal(e.Value, existing.Value) {
		return fmt.Errorf("the destination holds different data under %q; copy into one that no server has used", key)
	}
	return nil
}

// copyMissing copies the entries that destination lacks, and calls check for the others.
func copyMissing(ctx context.Context, source, destination Store, check func(key string, e, existing Entry) error) (n int, err error) {
	err = source.Scan(ctx, "", func(key string, e Entry) error {
		n++
		return destination.Update(ctx, key, func(existing Entry) (Entry, error) {
			if existing.Exists() {
				return existing, check(key, e, existing)
			}
			return e, nil
		})
	})
	return n, err
}
