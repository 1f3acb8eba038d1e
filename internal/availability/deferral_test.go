package availability

import (
	"slices"
	"strings"
	"testing"
	"time"

	"namebeta-mcp/internal/domain/domaintest"
	"namebeta-mcp/internal/lookup"
)

func TestDeferredNamesHaveDNSEvidenceAndTrueRetryAfter(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		checker, names, start := upstreams.newChecker(Options{}), generateNames(t, "free%d.dev", 20), time.Now()
		results := checker.CheckAll(t.Context(), names, alice)
		end := time.Now()
		if elapsed := end.Sub(start); countAvailable(results) != 9 || elapsed > dnsLatency+maxPermitWait+registryLatency {
			t.Errorf("%d available after %v, expected 9 within maxPermitWait", countAvailable(results), elapsed)
		}
		for i, result := range results {
			if result.Status == Available {
				continue
			}
			if formatResult(result) != "unknown rdap registry_busy" || result.Delegated == nil || *result.Delegated {
				t.Errorf("%s = %s with Delegated %v, expected registry_busy and false", names[i], formatResult(result), result.Delegated)
			}
			time.Sleep(time.Until(end.Add(result.RetryAfter)))
			retryStart := time.Now()
			assertResult(t, checker, names[i].ASCII(), alice, "available rdap")
			if elapsed := time.Since(retryStart); elapsed != dnsLatency+registryLatency {
				t.Errorf("the retry of %s after %v took %v, expected no wait for a permit", names[i], result.RetryAfter, elapsed)
			}
		}
	})
}

func TestOnlyCallWithNoOtherResultWaitsForPermit(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		checker := upstreams.newChecker(Options{})
		upstreams.override(lookup.RDAP, "busy", 0, &lookup.Error{Kind: lookup.Throttled, RetryAfter: 5 * time.Second})
		names := slices.Concat(generateNames(t, "taken-%d.com", 1), generateNames(t, "busy%d.dev", 1))
		start := time.Now()
		results := checker.CheckAll(t.Context(), names, alice)
		if elapsed := time.Since(start); formatResult(results[1]) != "unknown rdap registry_throttled" || elapsed != dnsLatency+registryLatency {
			t.Errorf("%s = %s after %v, expected registry_throttled with no wait", names[1], formatResult(results[1]), elapsed)
		}
		assertResult(t, checker, "kettlory.dev", bob, "available rdap")
		if elapsed := time.Since(start); elapsed < 5*time.Second {
			t.Errorf("a query was sent after %v, expected none in the pause of 5s", elapsed)
		}
	})
}

func TestDeferredNamesAreRetriedWhileSlowUpstreamHoldsCall(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		upstreams.override(lookup.WHOIS, "silent", 0, errNoResponse)
		names := slices.Concat(generateNames(t, "silent%d.it", 1), generateNames(t, "free%d.dev", 12))
		if results := upstreams.newChecker(Options{}).CheckAll(t.Context(), names, alice); countAvailable(results) != 12 {
			t.Errorf("%d available, expected all 12 .dev names", countAvailable(results))
		}
	})
}

func TestSingleNameWaitsForPermitOfItsRecord(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		checker := upstreams.newChecker(Options{})
		checker.CheckAll(t.Context(), generateNames(t, "free%d.shop", 1), alice) // with its canary query, the whole burst
		if result := checker.Check(t.Context(), domaintest.MustParse(t, "taken-name.shop"), CheckOptions{Details: true}); result.Record == nil {
			t.Errorf("result = %s, expected a record", formatResult(result))
		}
	})
}

func TestDelegatedIsSetOnlyIfDNSDidNotFindInconclusiveName(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		checker := upstreams.newChecker(Options{})
		upstreams.override(lookup.RDAP, "broken", 0, newLookupError(lookup.Unreachable))
		upstreams.override(lookup.DNS, "broken-dns", 0, newLookupError(lookup.Unreachable))
		for input, expected := range map[string]bool{"kettlory.gr": true, "broken-rdap.dev": true, "broken-dns.dev": false, "kettlory.com": false, "taken-shop.com": false} {
			result := checker.Check(t.Context(), domaintest.MustParse(t, input), alice)
			if (result.Delegated != nil) != expected {
				t.Errorf("%s is %s with Delegated %v, expected set: %t", input, formatResult(result), result.Delegated, expected)
			}
			if err := JoinFailures(result); err != nil && strings.Contains(err.Error(), "DNS found none") != expected {
				t.Errorf("JoinFailures(%s) = %v, expected DNS evidence: %t", input, err, expected)
			}
		}
	})
}

func TestAccountDoesNotInheritAnotherQueueForSameName(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		checker, names := upstreams.newChecker(Options{}), generateNames(t, "free%d.dev", 28)
		go checker.CheckList(t.Context(), names, ListOptions{CheckOptions: alice}, func(int, Result) {})
		time.Sleep(time.Second / 2)
		start := time.Now()
		assertResult(t, checker, names[27].ASCII(), bob, "available rdap")
		if elapsed := time.Since(start); elapsed > maxPermitWait {
			t.Errorf("the second account waited %v, expected at most %v", elapsed, maxPermitWait)
		}
	})
}

func TestAlwaysDefersDoesNotWaitForPermit(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		checker := upstreams.newChecker(Options{})
		checker.CheckAll(t.Context(), generateNames(t, "free%d.shop", 1), alice) // with its canary query, the whole burst
		start := time.Now()
		result := checker.Check(t.Context(), domaintest.MustParse(t, "kettlory.shop"), CheckOptions{Account: alice.Account, AlwaysDefers: true})
		if elapsed := time.Since(start); formatResult(result) != "unknown rdap registry_busy" || elapsed != dnsLatency {
			t.Errorf("result = %s after %v, expected registry_busy after %v", formatResult(result), elapsed, dnsLatency)
		}
	})
}
