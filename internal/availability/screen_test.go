package availability

import (
	"context"
	"slices"
	"testing"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/domaintest"
	"namebeta-mcp/internal/lookup"
)

func TestScreenQueriesNoRegistryAndCachesNothing(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		upstreams.override(lookup.DNS, "failing", 0, newLookupError(lookup.Unreachable))
		checker := upstreams.newChecker(Options{})
		var names []domain.Name
		for _, input := range []string{"taken-kettle.com", "kettlory.com", "held-kettle.com", "kettlory.gov", "failing-kettle.com"} {
			names = append(names, domaintest.MustParse(t, input))
		}
		actual := make([]string, len(names))

		checker.Screen(t.Context(), slices.All(names), func(i int, result Result) { actual[i] = formatResult(result) })

		expected := []string{"taken dns", "unconfirmed dns dns_only", "unconfirmed dns dns_only", "reserved dns closed_suffix", "unknown dns dns_failed"}
		if !slices.Equal(actual, expected) || upstreams.countQueries("") != len(names) {
			t.Errorf("Screen = %q after the queries %q, expected %q from DNS alone", actual, upstreams.queries, expected)
		}
		assertResult(t, checker, "kettlory.com", CheckOptions{}, "available rdap")
		assertResult(t, checker, "held-kettle.com", CheckOptions{}, "taken rdap hold")
	})
}

func TestScreenStopsWhenCanceled(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		ctx, cancel := context.WithTimeout(t.Context(), dnsLatency*3/2)
		defer cancel()
		resultCount := 0
		upstreams.newChecker(Options{}).Screen(ctx, slices.All(generateNames(t, "kettle%d.com", 2000)), func(_ int, result Result) {
			if resultCount++; result.Reason != DNSOnly {
				t.Errorf("result = %s, expected no failure", formatResult(result))
			}
		})
		if resultCount == 0 || upstreams.countQueries("") > 1000 {
			t.Errorf("%d results from %d queries, expected one round of results", resultCount, upstreams.countQueries(""))
		}
	})
}
