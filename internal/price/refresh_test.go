package price_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
)

var comRows = rows{"com": newUSDRow("10", "10")}

func assertElapsed(t *testing.T, expected time.Duration, f func()) {
	t.Helper()
	start := time.Now()
	if f(); time.Since(start) != expected {
		t.Errorf("took %v, expected %v", time.Since(start), expected)
	}
}

func TestFetchQuotesWaitsForListsUntilCallTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		catalog := startCatalog(t, price.Options{},
			newListSource("Quick", &fakeSource{rows: comRows, delay: time.Second}), newListSource("Slow", &fakeSource{rows: comRows, delay: 15 * time.Second}))

		assertBestOffer(t, catalog, "com", "")
		assertElapsed(t, 3*time.Second, func() {
			assertComparison(t, catalog, "shop.com", threeYears, "Quick list 10.00/10.00 = 30.00", "Slow! price list is still loading")
		})
		time.Sleep(13 * time.Second)
		assertElapsed(t, 0, func() {
			assertComparison(t, catalog, "shop.com", threeYears, "Quick list 10.00/10.00 = 30.00", "Slow list 10.00/10.00 = 30.00")
		})
	})
}

func TestRunBacksOffThenRefreshesOnSchedule(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fakeSource{rows: comRows, err: errUnavailable}
		catalog := startCatalog(t, price.Options{}, newListSource("A", f))
		assertDownloadCount := func(after time.Duration, expected int) {
			t.Helper()
			time.Sleep(after)
			if synctest.Wait(); f.getCallCount() != expected {
				t.Errorf("%d downloads, expected %d", f.getCallCount(), expected)
			}
		}

		assertDownloadCount(14*time.Second, 1)
		assertElapsed(t, 0, func() { assertComparison(t, catalog, "shop.com", threeYears, "A! returned HTTP 503") })
		assertDownloadCount(time.Second, 2)
		assertDownloadCount(29*time.Second, 2)
		f.runLocked(func() { f.err = nil })
		assertDownloadCount(time.Second, 3)
		assertBestOffer(t, catalog, "com", "A 10.00/10.00")
		assertDownloadCount(12*time.Hour-time.Second, 3)
		assertDownloadCount(time.Second, 4)
	})
}

func TestInvalidDownloadsRetainSnapshotUntilExpiry(t *testing.T) {
	good := rows{"com": newUSDRow("10", "10"), "net": newUSDRow("1", "1"), "org": newUSDRow("1", "1")}
	old := modifyRow(newUSDRow("1", "1"), func(r *price.Row) { r.AsOf = time.Date(1999, 1, 1, 0, 0, 0, 0, time.UTC) })
	for reason, bad := range map[string]rows{
		"price list is empty": {},
		"unexpected list format: only 1 of 5 rows have prices": {"com": newUSDRow("1", "1"), "net": {}, "org": {}, "io": {}, "de": {}},
		"list dated 1999-01-01 has expired":                    {"com": old, "net": old},
	} {
		synctest.Test(t, func(t *testing.T) {
			f := &fakeSource{rows: good}
			catalog := startCatalog(t, price.Options{}, newListSource("A", f))
			synctest.Wait()
			f.runLocked(func() { f.rows = bad })

			time.Sleep(29 * day)
			assertComparison(t, catalog, "shop.com", threeYears, "A list 10.00/10.00 = 30.00")
			if h := catalog.Health()[0]; h.Error != reason || h.Rows != 3 || time.Since(h.Updated) != 29*day {
				t.Errorf("Health() = %+v, expected 3 rows, 29 days old, and %q", h, reason)
			}
			time.Sleep(day)
			assertComparison(t, catalog, "shop.com", threeYears, "A! "+reason+"; list dated 2000-01-01 has expired")
			assertBestOffer(t, catalog, "com", "")
		})
	}
}

func TestListWithUnderHalfTheRowsIsRejected(t *testing.T) {
	f := &fakeSource{rows: rows{"com": newUSDRow("10", "10"), "net": newUSDRow("1", "1"), "org": newUSDRow("1", "1")}}
	catalog := newLoadedCatalog(t, newListSource("A", f))
	f.rows = rows{"com": newUSDRow("1", "1")}

	if h := catalog.Probe(t.Context())[0]; h.Error != "price list shrank from 3 rows to 1" {
		t.Errorf("Health() = %+v, expected a row count error", h)
	}
	assertBestOffer(t, catalog, "com", "A 10.00/10.00")
}

func TestSecondRefreshUsesPersistedState(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow, down, blocked := &fakeSource{rows: comRows, delay: 15 * time.Second}, &fakeSource{err: errUnavailable}, &fakeSource{delay: day}
		options := price.Options{CacheDirectory: filepath.Join(t.TempDir(), "prices")}
		runCommand := func(wait time.Duration) (progress [][]string) {
			t.Helper()
			catalog := price.NewCatalog(tlds, []price.Source{newListSource("Slow", slow), newListSource("Down", down), newListSource("Blocked", blocked)}, options)
			assertElapsed(t, wait, func() {
				catalog.Refresh(t.Context(), func(pending []string) { progress = append(progress, pending) })
				assertComparison(t, catalog, "shop.com", threeYears, "Slow list 10.00/10.00 = 30.00", "Down! returned HTTP 503", "Blocked! request timed out")
			})
			return progress
		}

		if diff := cmp.Diff([][]string{{"Slow", "Down", "Blocked"}, {"Slow", "Blocked"}, {"Blocked"}, {}}, runCommand(time.Minute)); diff != "" {
			t.Errorf("progress (-expected +actual):\n%s", diff)
		}
		if diff := cmp.Diff([][]string{{"Down"}, {}}, runCommand(0)); diff != "" {
			t.Errorf("progress of the second command (-expected +actual):\n%s", diff)
		}
	})
}

func TestNextRefreshRetriesUnlessThrottled(t *testing.T) {
	for err, expected := range map[error]string{errUnavailable: "A 10.00/10.00", &price.ThrottledError{}: ""} {
		synctest.Test(t, func(t *testing.T) {
			options := price.Options{CacheDirectory: t.TempDir()}
			price.NewCatalog(tlds, []price.Source{newListSource("A", &fakeSource{err: err, delay: 100 * time.Millisecond})}, options).Refresh(t.Context(), nil)
			time.Sleep(2 * time.Second)

			catalog := price.NewCatalog(tlds, []price.Source{newStaticListSource("A", comRows)}, options)
			catalog.Refresh(t.Context(), nil)
			assertBestOffer(t, catalog, "com", expected)
		})
	}
}

func TestExpiredSnapshotIsRefreshedImmediately(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		options := price.Options{CacheDirectory: t.TempDir()}
		aged := modifyRow(newUSDRow("1", "1"), func(r *price.Row) { r.AsOf = time.Now().Add(time.Hour - 30*day) })
		price.NewCatalog(tlds, []price.Source{newStaticListSource("A", rows{"com": aged})}, options).Refresh(t.Context(), nil)
		time.Sleep(2 * time.Hour)

		catalog := startCatalog(t, options, newStaticListSource("A", comRows))
		assertElapsed(t, 0, func() { assertComparison(t, catalog, "shop.com", threeYears, "A list 10.00/10.00 = 30.00") })
	})
}

func TestWaitUntilLoadedReturnsAfterFirstList(t *testing.T) {
	const ms = time.Millisecond
	for _, tt := range []struct{ first, second, expected time.Duration }{
		{100 * ms, 200 * ms, 200 * ms},
		{100 * ms, day, 500 * ms},
		{1200 * ms, day, 1500 * ms},
		{day, day, 3000 * ms},
	} {
		synctest.Test(t, func(t *testing.T) {
			catalog := startCatalog(t, price.Options{}, newListSource("A", &fakeSource{rows: comRows, delay: tt.second}), newListSource("B", &fakeSource{rows: comRows, delay: tt.first}))
			assertElapsed(t, tt.expected, func() { catalog.WaitUntilLoaded(t.Context()) })
		})
	}
}

func TestCanceledRefreshRecordsNoFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sources, options := []price.Source{newListSource("A", &fakeSource{rows: comRows, delay: 15 * time.Second})}, price.Options{CacheDirectory: t.TempDir()}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		price.NewCatalog(tlds, sources, options).Refresh(ctx, nil)

		catalog := price.NewCatalog(tlds, sources, options)
		catalog.Refresh(t.Context(), nil)
		assertBestOffer(t, catalog, "com", "A 10.00/10.00")
	})
}

func TestCachedFileAvoidsDownload(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		row := modifyRow(withCurrency("EUR", newUSDRow("8.49", "13.49")), func(r *price.Row) { r.Promo, r.MinYears = money.ParseDecimal("4"), 2 })
		list, exchange := &fakeSource{rows: rows{"com": row}}, &fakeSource{}
		options := price.Options{CacheDirectory: t.TempDir(), Exchange: exchange}
		price.NewCatalog(tlds, []price.Source{newListSource("A", list)}, options).Refresh(t.Context(), nil)
		time.Sleep(time.Hour)

		loaded := price.NewCatalog(tlds, []price.Source{newListSource("A", list)}, options)
		loaded.Load()
		assertBestOffer(t, loaded, "com", "A 5.00/16.86")
		assertComparison(t, startCatalog(t, options, newListSource("A", list)), "shop.com", threeYears, "A list 5.00/16.86 = 26.86")
		if synctest.Wait(); list.getCallCount() != 1 || exchange.getCallCount() != 1 {
			t.Errorf("%d and %d downloads, expected one each", list.getCallCount(), exchange.getCallCount())
		}
	})
}

func TestCorruptOrUnwritableCacheIsIgnored(t *testing.T) {
	for _, content := range []string{
		"", "\x00\xff", "null", `{"rows":{"com":`, `{"rows":[1]}`,
		`{"fetched":"2999-01-01T00:00:00Z","expires":"2999-02-01T00:00:00Z","retry":"2999-01-01T00:00:00Z","failures":1,"rows":{"com":{}}}`,
	} {
		dir := t.TempDir()
		for _, file := range []string{"a.v1.json", "a-failures.v1.json"} {
			if err := os.WriteFile(filepath.Join(dir, file), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		// The second directory cannot be created, because its parent is a file.
		for _, dir := range []string{dir, filepath.Join(dir, "a.v1.json", "prices")} {
			catalog := price.NewCatalog(tlds, []price.Source{newStaticListSource("A", comRows)}, price.Options{CacheDirectory: dir})
			catalog.Refresh(t.Context(), nil)
			assertBestOffer(t, catalog, "com", "A 10.00/10.00")
		}
	}
}

func TestCatalogsShareCacheDirectory(t *testing.T) {
	options := price.Options{CacheDirectory: t.TempDir()}
	price.NewCatalog(tlds, []price.Source{newStaticListSource("A", comRows)}, options).Refresh(t.Context(), nil)
	var wg sync.WaitGroup
	for _, err := range []error{nil, errUnavailable, nil, errUnavailable} {
		wg.Go(func() {
			for range 5 {
				price.NewCatalog(tlds, []price.Source{newListSource("A", &fakeSource{rows: comRows, err: err})}, options).Probe(t.Context())
				reader := price.NewCatalog(tlds, []price.Source{newStaticListSource("A", nil)}, options)
				reader.Load()
				assertBestOffer(t, reader, "com", "A 10.00/10.00")
			}
		})
	}
	wg.Wait()
}

func TestProbeQueriesEveryUpstream(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		both := newStaticListSource("Both", comRows)
		both.Quoter = &fakeSource{err: errUnavailable}
		catalog := newLoadedCatalog(t, both, newQuoteSource("Blocked", &fakeSource{delay: day}), newQuoteSource("Healthy", &fakeSource{}))
		time.Sleep(time.Minute)

		now := time.Now()
		expected := []price.Health{
			{ID: "both", Role: price.RoleList, Updated: now, Rows: 1},
			{ID: "ecb", Role: price.RoleList, Updated: now, Rows: 3},
			{ID: "both", Role: price.RoleLookup, Error: "returned HTTP 503"},
			{ID: "blocked", Role: price.RoleLookup, Error: "request timed out"},
			{ID: "healthy", Role: price.RoleLookup, Updated: now},
		}
		if diff := cmp.Diff(expected, catalog.Probe(t.Context())); diff != "" {
			t.Errorf("Probe (-expected +actual):\n%s", diff)
		}
	})
}

// The monotonic clock stops during system suspend, which would delay refresh and expiry.
func TestSnapshotTimesHaveNoMonotonicReading(t *testing.T) {
	for _, health := range newLoadedCatalog(t, newStaticListSource("A", comRows)).Health() {
		if health.Updated.IsZero() || strings.Contains(health.Updated.String(), " m=") {
			t.Errorf("%s: Updated = %v, expected a wall clock time only", health.ID, health.Updated)
		}
	}
}

func TestLoadOrFetchDownloadsOnlyWhatRowsCannotDoWithout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		quick, slow, exchange := &fakeSource{rows: rows{"com": newUSDRow("9", "9")}}, &fakeSource{delay: time.Hour}, &fakeSource{}
		sources := []price.Source{newListSource("Quick", quick), newListSource("Slow", slow)}
		options := price.Options{Exchange: exchange, CacheDirectory: t.TempDir()}
		for i, step := range []struct {
			after, expectedWait time.Duration
			expectedRatesCalls  int
		}{{0, 3 * time.Second, 1}, {day, 0, 1}, {10 * day, 0, 2}} {
			time.Sleep(step.after)
			catalog, start := price.NewCatalog(tlds, sources, options), time.Now()

			catalog.LoadOrFetch(t.Context())

			assertBestOffer(t, catalog, "com", "Quick 9.00/9.00")
			if time.Since(start) != step.expectedWait || quick.getCallCount() != 1 || exchange.getCallCount() != step.expectedRatesCalls || !catalog.IsLoading() {
				t.Errorf("step %d: waited %v for %d list and %d rates downloads, IsLoading = %t; expected %+v, 1 list download and true",
					i, time.Since(start), quick.getCallCount(), exchange.getCallCount(), catalog.IsLoading(), step)
			}
		}
	})
}
