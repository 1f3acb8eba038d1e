package availability

import (
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/domaintest"
	"namebeta-mcp/internal/lookup"
	"namebeta-mcp/internal/lookup/aftermarket"
	"namebeta-mcp/internal/lookup/zoneindex"
	"namebeta-mcp/internal/lookup/zoneindex/zonetest"
)

const testZoneAge = 10 * time.Hour

// runWithZone runs test with a .com index, in which dropped.com is a name that has since been released.
func runWithZone(t *testing.T, test func(t *testing.T, upstreams *fakeUpstreams, checker *Checker)) {
	synctest.Test(t, func(t *testing.T) {
		directory, upstreams := t.TempDir(), new(fakeUpstreams)
		zone := zonetest.FormatZone("com", 1, "taken-old", "taken-sale ns1.afternic.com", "dropped")
		zonetest.Import(t, directory, strings.NewReader(zone), zoneindex.ImportOptions{Time: time.Now().Add(-testZoneAge)})
		checker := upstreams.newChecker(Options{})
		checker.sources.Zones = zoneindex.NewSet(directory, slog.New(slog.DiscardHandler))
		test(t, upstreams, checker)
		time.Sleep(time.Minute) // ends the background queries
	})
}

func assertSource(t *testing.T, checker *Checker, input string, options CheckOptions, status Status, source lookup.Protocol) {
	t.Helper()
	if result := checker.Check(t.Context(), domaintest.MustParse(t, input), options); result.Status != status || result.Source != source {
		t.Errorf("Check(%s, %+v) = %s from %s, expected %s from %s", input, options, result.Status, result.Source, status, source)
	}
}

func TestZoneHitMakesNoQuery(t *testing.T) {
	runWithZone(t, func(t *testing.T, upstreams *fakeUpstreams, checker *Checker) {
		names := []domain.Name{domaintest.MustParse(t, "taken-sale.com")}
		results := checker.CheckAll(t.Context(), names, CheckOptions{})
		appendResult := func(_ int, result Result) { results = append(results, result) }
		checker.Screen(t.Context(), slices.All(names), appendResult)
		checker.CheckList(t.Context(), names, ListOptions{}, appendResult)
		checker.CheckList(t.Context(), names, ListOptions{DNSOnly: true}, appendResult)
		for i, result := range results {
			if result.Status != Taken || result.Source != Zone || time.Since(result.CheckedAt) != testZoneAge || result.Aftermarket != aftermarket.Afternic {
				t.Errorf("results[%d] = %+v, expected taken at the zone's time, for sale", i, result)
			}
		}
		if len(results) != 4 || len(upstreams.queries) > 0 {
			t.Errorf("%d results and queries %q, expected 4 and none", len(results), upstreams.queries)
		}
	})
}

func TestNewerEvidenceOverridesZone(t *testing.T) {
	runWithZone(t, func(t *testing.T, _ *fakeUpstreams, checker *Checker) {
		assertSource(t, checker, "dropped.com", CheckOptions{}, Taken, Zone)
		assertSource(t, checker, "dropped.com", CheckOptions{Fresh: true}, Available, lookup.RDAP)
		assertSource(t, checker, "dropped.com", CheckOptions{}, Available, lookup.RDAP)
		assertSource(t, checker, "dropped.com", CheckOptions{Account: "other", Details: true}, Available, lookup.RDAP)
		assertSource(t, checker, "taken-old.com", CheckOptions{Fresh: true}, Taken, lookup.DNS)
		checker.CheckList(t.Context(), []domain.Name{domaintest.MustParse(t, "taken-old.com")}, ListOptions{Fresh: true, DNSOnly: true}, func(_ int, result Result) {
			if result.Source != lookup.DNS {
				t.Errorf("a fresh list has Source %s, expected dns", result.Source)
			}
		})
		time.Sleep(zoneindex.MaxAge - testZoneAge)
		assertSource(t, checker, "taken-sale.com", CheckOptions{}, Taken, lookup.DNS)
	})
}

func TestZoneMissQueriesDNSAndRegistryConcurrently(t *testing.T) {
	runWithZone(t, func(t *testing.T, upstreams *fakeUpstreams, checker *Checker) {
		upstreams.override(lookup.RDAP, "taken-denied", lookup.NotFound, nil)
		for _, c := range []struct {
			input    string
			status   Status
			source   lookup.Protocol
			duration time.Duration
		}{
			{"kettle.com", Available, lookup.RDAP, registryLatency},
			{"held-kettle.com", Taken, lookup.RDAP, registryLatency},
			{"taken-new.com", Taken, lookup.DNS, dnsLatency},
			{"taken-denied.com", Taken, lookup.DNS, dnsLatency},
			{"kettle.net", Available, lookup.RDAP, dnsLatency + registryLatency},
		} {
			start := time.Now()
			if assertSource(t, checker, c.input, CheckOptions{}, c.status, c.source); time.Since(start) != c.duration {
				t.Errorf("Check(%s) took %v, expected %v", c.input, time.Since(start), c.duration)
			}
		}
	})
}

func TestZoneMissIsNoEvidenceWhenDNSFails(t *testing.T) {
	runWithZone(t, func(t *testing.T, upstreams *fakeUpstreams, checker *Checker) {
		assertSource(t, checker, "kettle.com", CheckOptions{}, Available, lookup.RDAP) // the canary query passes
		time.Sleep(5 * time.Second)
		upstreams.override(lookup.DNS, "taken-new", 0, errNoResponse)
		upstreams.override(lookup.RDAP, "", lookup.NotFound, nil)
		upstreams.override(lookup.WHOIS, "", lookup.NotFound, nil)
		if result := checker.Check(t.Context(), domaintest.MustParse(t, "taken-new.com"), CheckOptions{}); result.Status != Unknown {
			t.Errorf("Check() = %+v, expected unknown", result)
		}
	})
}

func TestLongListSendsNoRegistryQueryForDelegatedNames(t *testing.T) {
	runWithZone(t, func(t *testing.T, upstreams *fakeUpstreams, checker *Checker) {
		names := generateNames(t, "taken-new%d.com", 30)
		checker.CheckList(t.Context(), names, ListOptions{}, func(int, Result) {})
		if dnsCount, rdapCount := upstreams.countQueries("dns"), upstreams.countQueries("rdap"); dnsCount != len(names) || rdapCount > 0 {
			t.Errorf("%d DNS and %d RDAP queries, expected %d and 0", dnsCount, rdapCount, len(names))
		}
	})
}
