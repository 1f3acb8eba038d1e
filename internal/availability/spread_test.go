package availability

import (
	"testing"
	"time"

	"namebeta-mcp/internal/lookup"
)

func TestQueriesSpreadOnlyOverTrustworthyServices(t *testing.T) {
	for _, testCase := range []struct {
		suffix                     string
		whoisErr                   error
		minRDAP, minWHOIS, maxBoth int
	}{
		{suffix: "org", minRDAP: 70, minWHOIS: 15, maxBoth: 102},
		{suffix: "org", whoisErr: newLookupError(lookup.Refused), minRDAP: 100, maxBoth: 110},
		{suffix: "io", minWHOIS: 100, maxBoth: 102}, // its RDAP hides reservations
	} {
		runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
			upstreams.override(lookup.WHOIS, "", 0, testCase.whoisErr)
			results := make([]Result, 100)
			upstreams.newChecker(Options{}).CheckList(t.Context(), generateNames(t, "free%d."+testCase.suffix, 100), ListOptions{}, func(i int, result Result) { results[i] = result })
			rdapCount, whoisCount := upstreams.countQueries("rdap"), upstreams.countQueries("whois")
			if countAvailable(results) != 100 || rdapCount < testCase.minRDAP || whoisCount < testCase.minWHOIS || rdapCount+whoisCount > testCase.maxBoth {
				t.Errorf("%+v: %d available after %d RDAP and %d WHOIS queries", testCase, countAvailable(results), rdapCount, whoisCount)
			}
		})
	}
}

func TestDeferredNameSpendsNoQueryOnServiceThatHidesReservations(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		results := upstreams.newChecker(Options{}).CheckAll(t.Context(), generateNames(t, "free%d.io", 20), alice)
		if rdapCount := upstreams.countQueries("rdap"); countAvailable(results) != 5 || rdapCount != 0 {
			t.Errorf("%d available after %d RDAP queries, expected 5 after none", countAvailable(results), rdapCount)
		}
	})
}

func TestEstimateQueryDurationPredictsList(t *testing.T) {
	for _, suffix := range []string{"info", "dev", "org"} {
		runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
			checker, start := upstreams.newChecker(Options{}), time.Now()
			_, estimate := checker.EstimateQueryDuration(suffix, 290)
			checker.CheckList(t.Context(), generateNames(t, "free%d."+suffix, 290), ListOptions{}, func(int, Result) {})
			if elapsed := time.Since(start); (elapsed - estimate).Abs() > elapsed/10 {
				t.Errorf(".%s: estimate = %v, expected within 10%% of %v", suffix, estimate, elapsed)
			}
		})
	}
}
