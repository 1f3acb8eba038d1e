package filestore_test

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"namebeta-mcp/internal/store"
	"namebeta-mcp/internal/store/filestore"
	"namebeta-mcp/internal/store/storetest"
)

func mustOpenTable(t *testing.T, directory string) store.Table[int] {
	t.Helper()
	files, err := filestore.Open(directory)
	storetest.RequireNoError(t, err)
	return store.NewTable[int](files, "count")
}

func TestUpdatesOfSeparateStoresAreAtomic(t *testing.T) {
	const storeCount, updateCount, id = 4, 50, "rdap ../[::1]:443"
	directory := t.TempDir()
	var group sync.WaitGroup
	for range storeCount {
		table := mustOpenTable(t, directory)
		for range updateCount {
			group.Go(func() {
				if err := table.Update(t.Context(), id, func(row *store.Row[int]) error {
					row.Value, row.Exists = row.Value+1, true
					return nil
				}); err != nil {
					t.Error(err)
				}
			})
		}
	}
	group.Wait()
	if row, err := mustOpenTable(t, directory).Get(t.Context(), id); err != nil || row.Value != storeCount*updateCount {
		t.Errorf("Get = %+v, %v; expected %d", row, err, storeCount*updateCount)
	}
}

func TestScanOmitsExpiredDeletedAndTruncatedEntries(t *testing.T) {
	directory := filepath.Join(t.TempDir(), "budgets")
	table := mustOpenTable(t, directory)
	storetest.RequireNoError(t, os.RemoveAll(directory)) // the store recreates it
	for id, expires := range map[string]time.Time{"a b": time.Now().Add(time.Hour), "expired": time.Now().Add(-time.Second), "deleted": {}} {
		storetest.RequireNoError(t, table.Put(t.Context(), id, 1000, expires))
		storetest.RequireNoError(t, table.Put(t.Context(), id, 1, expires))
	}
	storetest.RequireNoError(t, table.Delete(t.Context(), "deleted"))
	storetest.RequireNoError(t, os.WriteFile(filepath.Join(directory, "count%3Atruncated.entry"), []byte{1}, 0o600))

	values := map[string]int{}
	storetest.RequireNoError(t, table.Scan(t.Context(), func(id string, value int) error {
		values[id] = value
		return nil
	}))
	if len(values) != 1 || values["a b"] != 1 {
		t.Errorf("Scan visited %v, expected only \"a b\" with 1", values)
	}
}
