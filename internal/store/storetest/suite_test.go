package storetest_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"namebeta-mcp/internal/store"
	"namebeta-mcp/internal/store/storetest"
)

// replicas is one store as each replica sees it.
type replicas []store.Store

func (r replicas) getReplica(i int) store.Store { return r[i%len(r)] }

var suite = map[string]func(*testing.T, replicas){
	"entries round-trip":            testRoundTrip,
	"a failed change does nothing":  testFailedChange,
	"a change sees the last update": testLatest,
	"expired entries are absent":    testExpiry,
	"scan takes a literal prefix":   testScan,
	"updates are atomic":            testAtomic,
	"a panic leaves the key usable": testPanic,
}

func TestStoreConformance(t *testing.T) {
	for _, kind := range storetest.Kinds {
		t.Run(kind.Name, func(t *testing.T) {
			var records, counters replicas
			for _, b := range kind.Open(t) {
				storetest.RequireNoError(t, b.Ping(t.Context()))
				records, counters = append(records, b.Records()), append(counters, b.Counters())
			}
			storetest.RequireNoError(t, storetest.Put(t.Context(), records[0], "separate", "x"))
			assertEntry(t, counters[0], "separate", store.Entry{})

			for name, test := range suite {
				t.Run("records/"+name, func(t *testing.T) { test(t, records) })
				t.Run("counters/"+name, func(t *testing.T) { test(t, counters) })
			}
		})
	}
}

func setEntry(t *testing.T, s store.Store, key string, e store.Entry) {
	t.Helper()
	storetest.RequireNoError(t, s.Update(t.Context(), key, func(store.Entry) (store.Entry, error) { return e, nil }))
}

func assertEntry(t *testing.T, s store.Store, key string, expected store.Entry) {
	t.Helper()
	actual, err := s.Get(t.Context(), key)
	if err != nil || !actual.Equal(expected) {
		t.Errorf("Get(%q) = %v, %v; expected %v", key, actual, err, expected)
	}
}

func testRoundTrip(t *testing.T, r replicas) {
	later := time.Now().Add(time.Hour).Truncate(time.Microsecond)
	for _, key := range []string{"trip", "trip:ü ' \" %_\r\n", "trip:\x00\xff"} {
		for i, e := range []store.Entry{
			{Value: []byte("text")},
			{Value: []byte("text"), Expires: later},
			{Value: []byte{0, 255, '\r', '\n'}, Expires: later.AddDate(500, 0, 0)},
			{Value: []byte{}},
			{Value: []byte(strings.Repeat("large", 20_000))},
			{},
		} {
			setEntry(t, r.getReplica(i), key, e)
			assertEntry(t, r.getReplica(i+1), key, e)
			// Scan makes a write-behind store flush and read from disk.
			if value, ok := storetest.Dump(t, r.getReplica(i+2), key)[key]; ok != e.Exists() || value != string(e.Value) {
				t.Errorf("Scan(%q) gave %.20q, %t for entry %d", key, value, ok, i)
			}
		}
	}
}

func testFailedChange(t *testing.T, r replicas) {
	kept := store.Entry{Value: []byte("kept")}
	setEntry(t, r[0], "failed", kept)
	changeErr := errors.New("no")
	err := r.getReplica(1).Update(t.Context(), "failed", func(store.Entry) (store.Entry, error) {
		return store.Entry{Value: []byte("lost")}, changeErr
	})
	if err != changeErr { //nolint:errorlint // The contract is that it is not wrapped.
		t.Errorf("Update = %v, expected the change's own error", err)
	}
	assertEntry(t, r[0], "failed", kept)
}

func testLatest(t *testing.T, r replicas) {
	setEntry(t, r[0], "latest", store.Entry{Value: []byte("closed")})
	setEntry(t, r.getReplica(1), "latest", store.Entry{Value: []byte("open")})
	storetest.RequireNoError(t, r[0].Update(t.Context(), "latest", func(old store.Entry) (store.Entry, error) {
		if string(old.Value) != "open" {
			return store.Entry{}, fmt.Errorf("the change saw %q", old.Value)
		}
		return old, nil
	}))
}

func testExpiry(t *testing.T, r replicas) {
	soon := time.Now().Add(30 * time.Millisecond)
	setEntry(t, r[0], "expiry:past", store.Entry{Value: []byte("7"), Expires: time.Now().Add(-time.Hour)})
	setEntry(t, r[0], "expiry:soon", store.Entry{Value: []byte("7"), Expires: soon})
	time.Sleep(time.Until(soon))

	assertEntry(t, r.getReplica(1), "expiry:past", store.Entry{})
	assertEntry(t, r.getReplica(1), "expiry:soon", store.Entry{})
	if actual := storetest.Dump(t, r[0], "expiry:"); len(actual) > 0 {
		t.Errorf("Scan = %v, expected nothing", actual)
	}
	if n, err := storetest.Increment(t.Context(), r[0], "expiry:soon"); n != 1 || err != nil {
		t.Errorf("Increment = %d, %v; expected 1", n, err)
	}
}

func testScan(t *testing.T, r replicas) {
	const prefix = `scan[a]*?\%_:`
	expected := map[string]string{prefix: "", prefix + "1": "one", prefix + "é": "two"}
	for key, value := range expected {
		storetest.RequireNoError(t, storetest.Put(t.Context(), r[0], key, value))
	}
	for _, other := range []string{"scan", `scanaxy%_:1`, `scan[a]*?\%_;`, `SCAN[a]*?\%_:1`} {
		storetest.RequireNoError(t, storetest.Put(t.Context(), r[0], other, "other"))
	}
	if diff := cmp.Diff(expected, storetest.Dump(t, r.getReplica(1), prefix)); diff != "" {
		t.Errorf("Scan (-expected +actual):\n%s", diff)
	}

	stop, visits := errors.New("stop"), 0
	err := r[0].Scan(t.Context(), prefix, func(key string, _ store.Entry) error {
		visits++
		setEntry(t, r[0], key, store.Entry{})
		return stop
	})
	if !errors.Is(err, stop) || visits != 1 {
		t.Errorf("Scan = %v after %d visits, expected it to stop after one", err, visits)
	}
}

func testAtomic(t *testing.T, r replicas) {
	const workers, each = 30, 10
	var sums sync.Map
	var wg sync.WaitGroup
	for i := range workers {
		wg.Go(func() {
			for range each {
				n, err := storetest.Increment(t.Context(), r.getReplica(i), "atomic")
				if _, duplicate := sums.LoadOrStore(n, true); duplicate || err != nil {
					t.Errorf("Increment = %d, %v; expected a unique sum", n, err)
				}
			}
		})
	}
	wg.Wait()
	assertEntry(t, r[0], "atomic", store.Entry{Value: fmt.Append(nil, workers*each)})
}

func testPanic(t *testing.T, r replicas) {
	func() {
		defer func() {
			if recover() == nil {
				t.Error("the panic did not reach the caller")
			}
		}()
		_ = r[0].Update(t.Context(), "panic", func(store.Entry) (store.Entry, error) { panic("bug") })
	}()
	if n, err := storetest.Increment(t.Context(), r[0], "panic"); n != 1 || err != nil {
		t.Errorf("Increment = %d, %v; expected 1", n, err)
	}
}
