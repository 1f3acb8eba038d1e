package availability

import (
	"testing"
	"time"

	"namebeta-mcp/internal/lookup"
)

// The order in which goroutines reach the scheduler varies between iterations.
func TestCanaryQueryNeverQueuesBehindBurst(t *testing.T) {
	for range 50 {
		runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
			if actual := countAvailable(upstreams.newChecker(Options{}).CheckAll(t.Context(), generateNames(t, "free%d.hk", 20), CheckOptions{})); actual != 4 {
				t.Errorf("%d names are available, expected 4: the burst of 5 minus the canary query", actual)
			}
		})
	}
}

func TestCanaryFailureRejectsNotFound(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		checker := upstreams.newChecker(Options{})
		upstreams.override(lookup.RDAP, "", lookup.NotFound, nil)
		assertResult(t, checker, "held-shop.com", CheckOptions{}, "taken whois hold")
		assertResult(t, checker, "held-shop.dev", CheckOptions{}, "unknown rdap registry_unreliable")

		queryCount := upstreams.countQueries("rdap")
		assertResult(t, checker, "free-shop.dev", CheckOptions{}, "unknown rdap registry_unreliable")
		if upstreams.countQueries("rdap") != queryCount {
			t.Error("a service that failed its canary query was queried again")
		}
		upstreams.clearFaults()
		time.Sleep(canaryFailTTL)
		assertResult(t, checker, "free-shop.dev", CheckOptions{}, "available rdap")
	})
}

func TestCanaryQueryOutcomes(t *testing.T) {
	for title, testCase := range map[string]struct {
		setUp    func(*fakeUpstreams)
		expected string
	}{
		"query fails": {func(upstreams *fakeUpstreams) {
			upstreams.override(lookup.RDAP, "nic.", 0, newLookupError(lookup.Unreachable))
		}, "unknown rdap registry_unreachable"},
		"first canary name is unreadable": {
			func(upstreams *fakeUpstreams) {
				upstreams.override(lookup.RDAP, "nic.", 0, newLookupError(lookup.Unreadable))
			}, "available rdap"},
		"no canary name is registered": {func(upstreams *fakeUpstreams) {
			for _, prefix := range []string{"nic.", "google."} {
				upstreams.override(lookup.RDAP, prefix, lookup.NotFound, nil)
				upstreams.override(lookup.DNS, prefix, lookup.NotFound, nil)
			}
		}, "unconfirmed rdap untested_registry"},
		"not found while DNS fails": {func(upstreams *fakeUpstreams) {
			upstreams.override(lookup.RDAP, "", lookup.NotFound, nil)
			upstreams.override(lookup.DNS, "", 0, newLookupError(lookup.Timeout))
		}, "unknown rdap registry_unreliable"},
	} {
		t.Run(title, func(t *testing.T) {
			runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
				testCase.setUp(upstreams)
				assertResult(t, upstreams.newChecker(Options{}), "free-shop.dev", CheckOptions{}, testCase.expected)
			})
		})
	}
}
