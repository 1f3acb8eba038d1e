package availability

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/lookup"
	"namebeta-mcp/internal/store"
)

func TestRetryAfterPausesHost(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		checker := upstreams.newChecker(Options{})
		assertResult(t, checker, "free-shop.dev", alice, "available rdap")
		upstreams.override(lookup.RDAP, "", 0, &lookup.Error{Kind: lookup.Throttled, RetryAfter: 30 * time.Second})
		assertResult(t, checker, "first-shop.dev", alice, "unknown rdap registry_throttled")
		upstreams.clearFaults()
		if result := assertResult(t, checker, "second-shop.app", bob, "unknown rdap registry_paused"); result.RetryAfter < 29*time.Second || upstreams.countQueries("rdap second") != 0 {
			t.Errorf("retry after %v; queries: %q", result.RetryAfter, upstreams.queries)
		}
		assertResult(t, checker, "free.com", bob, "available rdap")
		time.Sleep(25 * time.Second)
		assertResult(t, checker, "third-shop.dev", bob, "available rdap")
	})
}

func TestRetryAfterOfServerErrorPausesHost(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		checker := upstreams.newChecker(Options{})
		upstreams.override(lookup.RDAP, "first", 0, &lookup.Error{Kind: lookup.Unreachable, RetryAfter: time.Minute})
		assertResult(t, checker, "first.com", alice, "available whois")
		assertResult(t, checker, "second.com", alice, "available whois")
		time.Sleep(time.Minute)
		assertResult(t, checker, "third.com", alice, "available rdap")
	})
}

func TestLongWHOISRetryAfterAppliesOnlyIfRepeated(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		checker := upstreams.newChecker(Options{})
		upstreams.override(lookup.WHOIS, "busy", 0, &lookup.Error{Kind: lookup.Throttled, RetryAfter: time.Hour})
		if result := assertResult(t, checker, "busy-a.it", alice, "unknown whois registry_throttled"); result.RetryAfter != time.Hour || upstreams.countQueries("whois busy") != 1 {
			t.Errorf("retry after %v; queries: %q", result.RetryAfter, upstreams.queries)
		}
		assertResult(t, checker, "first.it", bob, "available whois")
		assertResult(t, checker, "busy-b.it", alice, "unknown whois registry_throttled")
		assertResult(t, checker, "second.it", bob, "unknown whois registry_paused")
	})
}

func TestRateLimitPerNameIsolatesFaults(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		checker := upstreams.newChecker(Options{RateLimitPerName: true})
		upstreams.override(lookup.RDAP, "busy", 0, &lookup.Error{Kind: lookup.Throttled, RetryAfter: time.Minute})
		assertResult(t, checker, "busy-shop.dev", alice, "unknown rdap registry_throttled")
		assertResult(t, checker, "free-shop.dev", alice, "available rdap")
	})
}

func TestCircuitBreakerOpensAndCloses(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		checker := upstreams.newChecker(Options{})
		upstreams.override(lookup.RDAP, "", 0, newLookupError(lookup.Unreachable))
		go checker.CheckAll(t.Context(), generateNames(t, "first%d.com", 8), alice)
		time.Sleep(time.Second)
		assertResult(t, checker, "second.com", bob, "available whois")
		if upstreams.countQueries("rdap second") != 0 {
			t.Error("a host with an open circuit was queried")
		}
		upstreams.clearFaults()
		time.Sleep(2 * time.Second)
		for _, result := range checker.CheckAll(t.Context(), generateNames(t, "third%d.com", 20), alice) {
			if formatResult(result) != "available rdap" {
				t.Errorf("result after the outage = %s, expected available rdap", formatResult(result))
			}
		}
	})
}

func TestOverloadIsShedFairly(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		checker := upstreams.newChecker(Options{})
		var (
			wg        sync.WaitGroup
			mu        sync.Mutex
			shedCount int
		)
		// Ten times the registry's rate limit, for 30 s.
		for i, name := range generateNames(t, "heavy%d.dev", 300) {
			wg.Go(func() {
				time.Sleep(time.Duration(i) * 100 * time.Millisecond)
				start := time.Now()
				result := checker.Check(t.Context(), name, alice)
				mu.Lock()
				defer mu.Unlock()
				if result.Reason == RegistryBusy && result.RetryAfter > 0 && time.Since(start) == dnsLatency {
					shedCount++
				}
			})
		}
		for _, name := range generateNames(t, "light%d.dev", 5) {
			time.Sleep(4 * time.Second)
			assertResult(t, checker, name.ASCII(), bob, "available rdap")
		}
		wg.Wait()
		if queries := upstreams.countQueries("rdap"); shedCount < 200 || queries > 9+38 {
			t.Errorf("%d of 300 names shed immediately and %d queries sent, expected at least 200 and at most 47", shedCount, queries)
		}
	})
}

func TestForbiddenHostReceivesFewQueries(t *testing.T) {
	for _, suffix := range []string{"com", "info", "dev"} {
		runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
			upstreams.override(lookup.RDAP, "", 0, &lookup.Error{Kind: lookup.Refused, HTTPStatus: http.StatusForbidden})
			resultCount, start := 0, time.Now()
			upstreams.newChecker(Options{}).CheckList(t.Context(), generateNames(t, "free%d."+suffix, 100), ListOptions{}, func(int, Result) { resultCount++ })
			if queryCount, elapsed := upstreams.countQueries("rdap"), time.Since(start); resultCount != 100 || queryCount >= 30 || elapsed > 2*time.Minute {
				t.Errorf(".%s: %d results after %d RDAP queries and %v, expected 100 after under 30 and 2m", suffix, resultCount, queryCount, elapsed)
			}
		})
	}
}

func TestHostIsProbedDuringLongRetryAfterOfServerError(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		checker := upstreams.newChecker(Options{})
		upstreams.override(lookup.RDAP, "first", 0, &lookup.Error{Kind: lookup.Unreachable, RetryAfter: time.Hour})
		result := assertResult(t, checker, "first-shop.dev", alice, "unknown rdap registry_unreachable")
		assertResult(t, checker, "second-shop.dev", alice, "unknown rdap registry_paused")
		if time.Sleep(result.RetryAfter); result.RetryAfter > time.Minute {
			t.Errorf("RetryAfter = %v, expected the time of the next probe", result.RetryAfter)
		}
		assertResult(t, checker, "third-shop.dev", alice, "available rdap")
	})
}

func TestHostsOfOneOperatorShareVolumeWindow(t *testing.T) {
	for _, suffixes := range [][]string{{"io", "ai", "me"}, {"club", "biz", "design"}} {
		runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
			budgets := new(store.Memory)
			var group sync.WaitGroup
			for _, suffix := range suffixes {
				checker := upstreams.newChecker(Options{Budgets: budgets}) // a process for each suffix
				group.Go(func() {
					for _, name := range generateNames(t, "free-shop-%d."+suffix, 30) {
						for checker.Check(t.Context(), name, CheckOptions{}).Status != Available {
							time.Sleep(time.Second)
						}
					}
				})
			}
			time.Sleep(59 * time.Second)
			if actual, expected := upstreams.countQueries("whois"), defaultRates[lookup.WHOIS].Volume; actual != expected {
				t.Errorf("%v: %d WHOIS queries in one window, expected %d", suffixes, actual, expected)
			}
			group.Wait()
		})
	}
}

func TestThrottlePausesAllHostsOfOperator(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		checker := upstreams.newChecker(Options{})
		for range 2 { // a long delay from a WHOIS server applies only if repeated
			entry, _ := tlds.Lookup("io")
			service := checker.listServices(entry)[0]
			checker.backOff(service, checker.buildSchedulerHost(service, domain.Name{}), &lookup.Error{Kind: lookup.Throttled, RetryAfter: time.Hour}, false)
		}
		if result := assertResult(t, checker, "free-shop.ai", alice, "unknown whois registry_paused"); result.RetryAfter < 59*time.Minute {
			t.Errorf("RetryAfter = %v, expected about an hour", result.RetryAfter)
		}
		assertResult(t, checker, "free-shop.club", alice, "available whois")
	})
}
