package availability

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"namebeta-mcp/internal/lookup"
)

func TestCanaryPassExpiresAfterTwoMinutes(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		checker := upstreams.newChecker(Options{})
		assertResult(t, checker, "kettlory.dev", alice, "available rdap")
		upstreams.override(lookup.RDAP, "", lookup.NotFound, nil)
		time.Sleep(2 * time.Minute)
		if actual := upstreams.countQueries("rdap nic."); actual != 1 {
			t.Errorf("%d canary queries, expected no renewal for an idle registry", actual)
		}
		assertResult(t, checker, "held-shop.dev", alice, "unknown rdap registry_unreliable")
	})
}

func TestCanaryRenewalDelaysNoCall(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		checker := upstreams.newChecker(Options{})
		assertResult(t, checker, "kettlory.dev", alice, "available rdap")
		upstreams.override(lookup.RDAP, "nic.", 0, errNoResponse)
		time.Sleep(canaryRenewalAge)
		start := time.Now()
		assertResult(t, checker, "kettlorix.dev", alice, "available rdap")
		if elapsed := time.Since(start); elapsed > dnsLatency+registryLatency {
			t.Errorf("elapsed = %v, expected the call not to wait for the renewal", elapsed)
		}
	})
}

func TestCanaryPassIsRenewedWhileNamesAreChecked(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		checker := upstreams.newChecker(Options{})
		upstreams.override(lookup.RDAP, "nic.", lookup.NotFound, nil)
		for i := range 30 {
			assertResult(t, checker, fmt.Sprintf("kettlory%d.dev", i), alice, "available rdap")
			time.Sleep(10 * time.Second)
		}
		if upstreams.countQueries("rdap nic.") != 1 || upstreams.countQueries("rdap google.") != 4 {
			t.Errorf("queries = %q, expected 3 renewals, each with the canary name that passed", upstreams.queries)
		}
	})
}

func TestDeniedDelegatedNameWithdrawsCanaryPass(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		var log strings.Builder
		checker := upstreams.newChecker(Options{Logger: slog.New(slog.NewTextHandler(&log, nil))})
		assertResult(t, checker, "kettlory.dev", alice, "available rdap")
		upstreams.override(lookup.RDAP, "", lookup.NotFound, nil)

		assertResult(t, checker, "taken-shop.dev", CheckOptions{Details: true}, "taken dns registry_unreliable")
		assertResult(t, checker, "held-shop.dev", alice, "unknown rdap registry_unreliable")

		if strings.Count(log.String(), "canary pass withdrawn") != 1 || strings.Contains(log.String(), "shop") {
			t.Errorf("log = %q, expected one withdrawal and no queried name", log.String())
		}
	})
}

func TestDNSFailureRequiresNewCanaryQuery(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		checker := upstreams.newChecker(Options{})
		assertResult(t, checker, "kettlory.dev", alice, "available rdap")
		upstreams.override(lookup.DNS, "", 0, newLookupError(lookup.Unreachable))

		if actual := countAvailable(checker.CheckAll(t.Context(), generateNames(t, "kettlory%d.dev", 4), alice)); actual != 4 || upstreams.countQueries("rdap nic.") != 2 {
			t.Errorf("%d names are available after %q, expected 4 that share one new canary query", actual, upstreams.queries)
		}
		upstreams.override(lookup.RDAP, "", lookup.NotFound, nil)
		assertResult(t, checker, "taken-shop.dev", alice, "unknown rdap registry_unreliable")
	})
}
