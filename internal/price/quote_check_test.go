package price_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"namebeta-mcp/internal/domain/domaintest"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/ratelimit"
	"namebeta-mcp/internal/store"
)

const registrarLatency = 250 * time.Millisecond

var (
	standardQuote = price.Quote{Availability: price.Registrable, Tier: price.TierStandard, Row: newUSDRow("20", "20")}
	premiumQuote  = price.Quote{Availability: price.Registrable, Tier: price.TierPremium, Row: newUSDRow("900", "50")}
)

// A fakeRegistrar is a BatchChecker for which a label's prefix selects the quote.
type fakeRegistrar struct {
	mutex      sync.Mutex
	batchSizes []int
	hook       func(ctx context.Context) error
}

func (f *fakeRegistrar) CheckNames(ctx context.Context, requests []price.QuoteRequest) ([]price.Quote, error) {
	f.mutex.Lock()
	f.batchSizes = append(f.batchSizes, len(requests))
	hook := f.hook
	f.mutex.Unlock()
	time.Sleep(registrarLatency)
	if hook != nil {
		if err := hook(ctx); err != nil {
			return nil, err
		}
	}
	quotes := make([]price.Quote, len(requests))
	for i, request := range requests {
		prefix, _, _ := strings.Cut(request.Name.Label(), "-")
		quotes[i] = map[string]price.Quote{"free": standardQuote, "premium": premiumQuote, "withheld": {Availability: price.NotRegistrable}}[prefix]
	}
	return quotes, nil
}

func (f *fakeRegistrar) setHook(hook func(context.Context) error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.hook = hook
}

func (f *fakeRegistrar) getBatchSizes() []int {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return slices.Sorted(slices.Values(f.batchSizes))
}

func (f *fakeRegistrar) toSource(registrar string, limit ratelimit.Limit) price.Source {
	source := newSource(registrar)
	source.BatchChecker, source.MaxBatchSize, source.RateLimit = f, 50, limit
	return source
}

// newCheckCatalog returns a refreshed catalog that checks names at every source with a BatchChecker.
func newCheckCatalog(t *testing.T, options price.Options, sources ...price.Source) *price.Catalog {
	for _, source := range sources {
		options.RegistrarChecks = append(options.RegistrarChecks, source.ID)
	}
	catalog := price.NewCatalog(tlds, sources, options)
	catalog.Refresh(t.Context(), nil)
	return catalog
}

// assertCheckSource checks which source decides name. "" means none.
func assertCheckSource(t *testing.T, catalog *price.Catalog, name, expected string) {
	t.Helper()
	actual := ""
	if quote := catalog.CheckName(t.Context(), domaintest.MustParse(t, name), ""); quote != nil {
		actual = quote.SourceID
	}
	if actual != expected {
		t.Errorf("CheckName(%s) is from %q, expected %q", name, actual, expected)
	}
}

func TestConcurrentChecksAndQuotesShareRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		registrar := new(fakeRegistrar)
		catalog := newCheckCatalog(t, price.Options{}, registrar.toSource("R", ratelimit.Limit{}))
		var group sync.WaitGroup
		for i := range 70 {
			group.Go(func() {
				prefix, expected := []string{"free", "premium"}[i%2], []price.Tier{price.TierStandard, price.TierPremium}[i%2]
				name := domaintest.MustParse(t, fmt.Sprintf("%s-%d.io", prefix, i))
				if quote := catalog.CheckName(t.Context(), name, ""); quote == nil || quote.Tier != expected {
					t.Errorf("CheckName(%s) = %+v, expected tier %v", name, quote, expected)
				}
			})
		}
		synctest.Wait()
		group.Go(func() { assertCheckSource(t, catalog, "free-shop.io", "r") })
		assertComparison(t, catalog, "free-shop.io", threeYears, "R quote 20.00/20.00 = 60.00")
		group.Wait()

		if actual := registrar.getBatchSizes(); !slices.Equal(actual, []int{21, 50}) {
			t.Errorf("batch sizes = %v, expected [21 50]", actual)
		}
	})
}

func TestHourlyWindowLastsUnderSustainedLoad(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const callInterval, volume = 500 * time.Millisecond, 2900 // one request for each call would be 7,200 an hour
		registrar := new(fakeRegistrar)
		limit := ratelimit.Limit{Interval: 200 * time.Millisecond, Burst: 10, Volume: volume, Window: time.Hour}
		catalog := newCheckCatalog(t, price.Options{}, registrar.toSource("R", limit))
		var group sync.WaitGroup
		for i := range int(time.Hour / callInterval) {
			group.Go(func() {
				start, maxElapsed := time.Now(), 1500*time.Millisecond
				if i < 10 {
					maxElapsed = 300 * time.Millisecond
				}
				if assertCheckSource(t, catalog, fmt.Sprintf("free-%d.io", i), "r"); time.Since(start) > maxElapsed {
					t.Errorf("call %d took %v, expected at most %v", i, time.Since(start), maxElapsed)
				}
			})
			time.Sleep(callInterval)
		}
		group.Wait()
		if actual := len(registrar.getBatchSizes()); actual > volume {
			t.Errorf("%d requests, expected at most %d", actual, volume)
		}
	})
}

func TestBudgetIsSharedWithQuotesAndOtherProcesses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, second, options := new(fakeRegistrar), new(fakeRegistrar), price.Options{Budgets: new(store.Memory)}
		startProcess := func() *price.Catalog {
			return newCheckCatalog(t, options, first.toSource("A", ratelimit.Limit{Volume: 2, Window: time.Hour}), second.toSource("B", ratelimit.Limit{}))
		}
		assertCheckSource(t, startProcess(), "free-1.io", "a")
		mustCompare(t, startProcess(), "free-2.io", threeYears)
		assertCheckSource(t, startProcess(), "free-3.io", "b")

		time.Sleep(time.Hour)
		first.setHook(func(context.Context) error { return &price.ThrottledError{RetryAfter: time.Minute} })
		assertCheckSource(t, startProcess(), "free-4.io", "b")
		first.setHook(nil)
		assertCheckSource(t, startProcess(), "free-5.io", "b")
		time.Sleep(time.Minute)
		assertCheckSource(t, startProcess(), "free-6.io", "a")
	})
}

func TestAccountLeavesPartOfVolumeWindowToOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		catalog := newCheckCatalog(t, price.Options{}, new(fakeRegistrar).toSource("R", ratelimit.Limit{Volume: 16, Window: time.Hour}))
		assertAnswerCount := func(account string, expected int) {
			t.Helper()
			actual := 0
			for i := range 20 {
				if catalog.CheckName(t.Context(), domaintest.MustParse(t, fmt.Sprintf("free-%d.io", i)), account) != nil {
					actual++
				}
			}
			if actual != expected {
				t.Errorf("%q got %d answers, expected %d", account, actual, expected)
			}
		}
		assertAnswerCount("ann", 12)
		if comparison := catalog.FetchQuotes(t.Context(), domaintest.MustParse(t, "free-shop.io"), price.FetchOptions{Account: "ann"}).Compare(threeYears); len(comparison.Offers) > 0 {
			t.Errorf("offers = %+v, expected none beyond the share", comparison.Offers)
		}
		assertAnswerCount("bob", 3)
		assertAnswerCount("", 1)
		time.Sleep(30 * time.Minute)
		assertAnswerCount("eve", 0) // requests that get no permit must not count
		time.Sleep(31 * time.Minute)
		assertAnswerCount("eve", 12)
	})
}

func TestFailingRegistrarIsSuspended(t *testing.T) {
	for name, hook := range map[string]func(context.Context) error{
		"error":       func(context.Context) error { return errUnavailable },
		"panic":       func(context.Context) error { panic("free-secret.io") },
		"no response": func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() },
	} {
		synctest.Test(t, func(t *testing.T) {
			registrar := &fakeRegistrar{hook: hook}
			catalog := newCheckCatalog(t, price.Options{}, registrar.toSource("R", ratelimit.Limit{}))
			for range 5 {
				assertCheckSource(t, catalog, "free-shop.io", "")
				time.Sleep(3 * time.Second)
			}
			if actual, health := len(registrar.getBatchSizes()), catalog.Health()[0]; actual != 2 || health.Error == "" || strings.Contains(health.Error, "secret") {
				t.Errorf("%s: %d requests and error %q, expected 2 and an error without the name", name, actual, health.Error)
			}
			registrar.setHook(nil)
			time.Sleep(30 * time.Second)
			assertCheckSource(t, catalog, "free-shop.io", "r")
		})
	}
}

type panickingQuoter struct{}

func (panickingQuoter) FetchQuote(context.Context, price.QuoteRequest) (price.Quote, error) {
	panic("index out of range")
}

func TestQuoterPanicIsAMissingSource(t *testing.T) {
	source := newSource("Q")
	source.Quoter = panickingQuoter{}
	comparison := mustCompare(t, newLoadedCatalog(t, source, newStaticListSource("L", rows{"io": newUSDRow("10", "10")})), "shop.io", threeYears)
	if len(comparison.Offers) != 1 || len(comparison.Missing) != 1 {
		t.Errorf("Compare = %+v, expected one offer and one missing source", comparison)
	}
}

func TestRegistrarIsQueriedOnlyForListedSuffixes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source := new(fakeRegistrar).toSource("R", ratelimit.Limit{})
		source.Lister = &fakeSource{rows: rows{"io": newUSDRow("30", "30")}}
		catalog := newCheckCatalog(t, price.Options{}, source, newStaticListSource("L", rows{"de": newUSDRow("5", "5")}))

		assertCheckSource(t, catalog, "withheld-shop.io", "r")
		assertCheckSource(t, catalog, "withheld-shop.ai", "r") // a two-year suffix
		assertCheckSource(t, catalog, "withheld-shop.de", "")
		assertComparison(t, catalog, "withheld-shop.de", threeYears, "L list 5.00/5.00 = 15.00", "R: no list price for .de")
	})
}

func TestQuoterIsCalledOnlyIfTheCheckHasNoPrices(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source := new(fakeRegistrar).toSource("R", ratelimit.Limit{})
		source.Quoter = &fakeSource{quote: price.Quote{Row: newUSDRow("12", "12")}}
		catalog := newCheckCatalog(t, price.Options{}, source)

		assertComparison(t, catalog, "withheld-shop.io", threeYears, "R list 12.00/12.00 = 36.00")
		assertComparison(t, catalog, "premium-shop.io", threeYears, "R quote 900.00/50.00 = 1000.00")
	})
}

func TestPremiumQuoteSupersedesOlderStandardQuote(t *testing.T) {
	catalog := newLoadedCatalog(t, newQuoteSource("Q", &fakeSource{quote: standardQuote}), newStaticListSource("L", rows{"io": newUSDRow("10", "10")}))
	const excluded = "L: list price does not apply: Q reports the name as premium"
	mustCompare(t, catalog, "shop.io", threeYears)
	options := threeYears
	options.Quote = &price.RegistrarQuote{SourceID: "q", FetchedAt: time.Now(), Quote: premiumQuote}

	assertComparison(t, catalog, "shop.io", options, "Q quote 900.00/50.00 = 1000.00", excluded)
	catalog.SyncPremiumQuote(t.Context(), domaintest.MustParse(t, "shop.io"), "", options.Quote)
	assertComparison(t, catalog, "shop.io", threeYears, "Q quote 900.00/50.00 = 1000.00", excluded)
}

func TestPremiumQuoteOutlivesRegistrarFailureForItsAccountOnly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		registrar, name, options := new(fakeRegistrar), domaintest.MustParse(t, "premium-shop.io"), price.Options{Shared: new(store.Memory)}
		startReplica := func() *price.Catalog {
			return newCheckCatalog(t, options, registrar.toSource("R", ratelimit.Limit{}), newStaticListSource("L", rows{"io": newUSDRow("10", "10")}))
		}
		assertOffer := func(account, expected string) {
			t.Helper()
			comparison := startReplica().FetchQuotes(t.Context(), name, price.FetchOptions{Account: account}).Compare(threeYears)
			if len(comparison.Offers) != 1 || comparison.Offers[0].Registrar != expected {
				t.Errorf("%s: offers = %+v, expected only %s", account, comparison.Offers, expected)
			}
		}
		assertOffer("ann", "R")
		registrar.setHook(func(context.Context) error { return errUnavailable })
		time.Sleep(time.Hour)
		assertOffer("ann", "R")
		assertOffer("bob", "L")

		replica := startReplica()
		for _, step := range []struct {
			quote    *price.RegistrarQuote
			expected bool
		}{
			{nil, true},
			{&price.RegistrarQuote{SourceID: "other", FetchedAt: time.Now(), Quote: standardQuote}, true},
			{&price.RegistrarQuote{SourceID: "r", FetchedAt: time.Now(), Quote: standardQuote}, false},
			{nil, false},
		} {
			replica.SyncPremiumQuote(t.Context(), name, "ann", step.quote)
			if actual := replica.FindPremiumQuote(name, "ann") != nil; actual != step.expected {
				t.Errorf("after quote %+v: premium = %t, expected %t", step.quote, actual, step.expected)
			}
		}
	})
}
