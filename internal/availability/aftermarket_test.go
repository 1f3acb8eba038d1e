package availability

import (
	"testing"

	"namebeta-mcp/internal/domain/domaintest"
	"namebeta-mcp/internal/lookup"
	"namebeta-mcp/internal/lookup/aftermarket"
)

func TestAftermarketClassCostsNoQuery(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		checker := upstreams.newChecker(Options{})
		for range 2 { // the second result is cached
			if result := assertResult(t, checker, "taken-sale.com", CheckOptions{}, "taken dns"); result.Aftermarket != aftermarket.Afternic || len(upstreams.queries) != 1 {
				t.Errorf("class = %d after the queries %q, expected Afternic after one", result.Aftermarket, upstreams.queries)
			}
		}
	})
}

func TestLookupListing(t *testing.T) {
	checker := new(fakeUpstreams).newChecker(Options{})
	for _, c := range []struct {
		name     string
		result   Result
		expected string
	}{
		{"taken-sale.com", Result{Status: Taken}, "for sale, asking 999 EUR"},
		{"taken-sale.com", Result{Status: Available}, ""},
		{"taken-unreachable.com", Result{Status: Taken, Aftermarket: aftermarket.Parked}, "parked"},
	} {
		if actual := checker.LookupListing(t.Context(), domaintest.MustParse(t, c.name), c.result).FormatNote(); actual != c.expected {
			t.Errorf("LookupListing(%s, %+v) = %q, expected %q", c.name, c.result, actual, c.expected)
		}
	}
}

func TestNameOnHoldIsNotForSale(t *testing.T) {
	for phase, expected := range map[lookup.Phase]aftermarket.Class{"": aftermarket.Afternic, lookup.Hold: aftermarket.None} {
		record := &lookup.Record{Phase: phase, NameServers: []string{"ns1.afternic.com"}}
		if actual := classifyRecord(domaintest.MustParse(t, "kettle.com"), record); actual != expected {
			t.Errorf("classifyRecord in phase %q = %d, expected %d", phase, actual, expected)
		}
	}
}
