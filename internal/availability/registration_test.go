package availability

import (
	"testing"
	"time"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/lookup"
)

func TestSubdomainRegistriesHaveTheirOwnEntries(t *testing.T) {
	for _, suffix := range domain.SubdomainRegistries {
		if entry, _ := tlds.Lookup(suffix); entry.Registry != suffix {
			t.Errorf("suffix %s routes to the .%s registry, which reports all its names as not found", suffix, entry.Registry)
		}
	}
}

func TestUpstreamFailuresFallBackOrReturnUnknown(t *testing.T) {
	for title, testCase := range map[string]struct {
		input            string
		dns, rdap, whois error
		expected         string
		maxElapsed       time.Duration
	}{
		"DNS fails":              {"free.com", newLookupError(lookup.Unreachable), nil, nil, "available rdap", 130 * time.Millisecond},
		"DNS times out":          {"taken-shop.com", errNoResponse, nil, nil, "taken rdap", 1300 * time.Millisecond},
		"DNS-only TLD times out": {"free.gr", errNoResponse, nil, nil, "unknown dns dns_failed", 8 * time.Second},
		"RDAP fails":             {"free.com", nil, newLookupError(lookup.Unreadable), nil, "available whois", 230 * time.Millisecond},
		"RDAP times out":         {"held-shop.com", nil, errNoResponse, nil, "taken whois hold", 2130 * time.Millisecond},
		"RDAP throttles":         {"free.com", nil, newLookupError(lookup.Throttled), nil, "available whois", 230 * time.Millisecond},
		"both time out":          {"free.com", nil, errNoResponse, errNoResponse, "unknown rdap registry_timeout", 8 * time.Second},
		"both throttle":          {"free.com", nil, newLookupError(lookup.Throttled), newLookupError(lookup.Throttled), "unknown rdap registry_throttled", 2 * time.Second},
		"WHOIS-only TLD rejects": {"free.it", nil, nil, newLookupError(lookup.Refused), "unknown whois registry_refused", 130 * time.Millisecond},
		"a closed suffix fails":  {"free.google", nil, newLookupError(lookup.Unreachable), nil, "unknown rdap registry_unreachable", 130 * time.Millisecond},
	} {
		t.Run(title, func(t *testing.T) {
			runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
				upstreams.override(lookup.DNS, testCase.input, 0, testCase.dns)
				upstreams.override(lookup.RDAP, testCase.input, 0, testCase.rdap)
				upstreams.override(lookup.WHOIS, testCase.input, 0, testCase.whois)
				start := time.Now()
				assertResult(t, upstreams.newChecker(Options{}), testCase.input, CheckOptions{}, testCase.expected)
				if elapsed := time.Since(start); elapsed > testCase.maxElapsed {
					t.Errorf("elapsed = %v, expected at most %v", elapsed, testCase.maxElapsed)
				}
			})
		})
	}
}

func TestDisputedNotFoundIsNeverAvailable(t *testing.T) {
	for _, kind := range []lookup.ErrorKind{lookup.Unreadable, lookup.Throttled} {
		for input, expected := range map[string]string{"kettlory.org": "unknown rdap registry_" + string(kind), "held-shop.org": "taken whois hold"} {
			runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
				upstreams.override(lookup.RDAP, input, 0, &lookup.Error{Kind: kind, Cause: lookup.ErrDisputed})
				assertResult(t, upstreams.newChecker(Options{}), input, alice, expected)
			})
		}
	}
}
