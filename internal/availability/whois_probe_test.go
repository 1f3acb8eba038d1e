package availability

import (
	"context"
	"errors"
	"net"
	"testing"
	"time"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/lookup"
)

func TestWHOISDecidesWhereRDAPHidesReservations(t *testing.T) {
	errConnect := &lookup.Error{Kind: lookup.Unreachable, Cause: lookup.ErrConnect}
	for title, testCase := range map[string]struct {
		input, faultPrefix string
		whoisErr           error
		expected           string
	}{
		"reserved at Identity Digital": {"reserved-shop.io", "", nil, "reserved whois registry_reserved"},
		"reserved at GoDaddy Registry": {"reserved-shop.club", "", nil, "reserved whois registry_reserved"},
		"WHOIS is unreadable":          {"kettlory.io", "", newLookupError(lookup.Unreadable), "unknown whois registry_unreadable"},
		"WHOIS does not respond":       {"kettlory.io", "", errNoResponse, "unknown whois registry_timeout"},
		"one WHOIS server is down":     {"kettlory.io", "kettlory", errConnect, "unknown whois registry_unreachable"},
		"port 43 is blocked":           {"kettlory.io", "", errConnect, "unconfirmed rdap no_whois"},
		"RDAP has a registration":      {"held-shop.io", "", errConnect, "taken rdap hold"},
	} {
		t.Run(title, func(t *testing.T) {
			runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
				upstreams.override(lookup.RDAP, "reserved", lookup.NotFound, nil)
				upstreams.override(lookup.WHOIS, testCase.faultPrefix, 0, testCase.whoisErr)
				checker := upstreams.newRecordChecker(lookup.Record{Phase: lookup.Hold, Expires: time.Now().AddDate(1, 0, 0)}, lookup.Record{})
				assertResult(t, checker, testCase.input, alice, testCase.expected)
				assertResult(t, checker, testCase.input, withDetails, testCase.expected)
			})
		})
	}
}

func TestUnregisteredNameCostsOneQueryWhereWHOISDecides(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		assertResult(t, upstreams.newChecker(Options{}), "kettlory.io", alice, "available whois")
		if upstreams.countQueries("whois kettlory") != 1 || upstreams.countQueries("rdap") != 0 {
			t.Errorf("queries = %q, expected one WHOIS query and its canary query", upstreams.queries)
		}
	})
}

func TestBlockedPortIsProbedAgain(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		checker := upstreams.newChecker(Options{})
		upstreams.override(lookup.WHOIS, "", 0, &lookup.Error{Kind: lookup.Timeout, Cause: lookup.ErrConnect})
		assertResult(t, checker, "kettlory.io", alice, "unconfirmed rdap no_whois")
		assertResult(t, checker, "kettlory.ai", alice, "unconfirmed rdap no_whois")
		if actual := upstreams.countQueries("whois kettlory.ai"); actual != 0 {
			t.Errorf("%d WHOIS queries while port 43 is known to be blocked, expected 0", actual)
		}
		upstreams.clearFaults()
		time.Sleep(whoisProbeTTL)
		assertResult(t, checker, "kettlory.io", bob, "available whois")
	})
}

// A droppedPortRegistry is a WHOIS client behind a firewall that drops packets.
type droppedPortRegistry struct{}

func (droppedPortRegistry) Lookup(ctx context.Context, _ domain.Name, _ *tld.Entry) (lookup.Response, error) {
	select {
	case <-ctx.Done():
	case <-time.After(3500 * time.Millisecond):
	}
	return lookup.Response{}, &lookup.Error{Kind: lookup.Timeout, Cause: lookup.ErrConnect}
}

func TestPortThatDropsPacketsGivesUnconfirmed(t *testing.T) {
	for _, deadline := range []time.Duration{8 * time.Second, 4 * time.Second, 2 * time.Second} {
		runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
			checker := upstreams.newChecker(Options{Deadline: deadline})
			checker.sources.WHOIS = droppedPortRegistry{}
			for _, result := range checker.CheckAll(t.Context(), generateNames(t, "kettlory%d.io", 3), alice) {
				if actual, expected := formatResult(result), "unconfirmed rdap no_whois"; actual != expected {
					t.Errorf("deadline %v: result = %s, expected %s", deadline, actual, expected)
				}
			}
		})
	}
}

func TestResolverOutageDisablesWHOISOnlyBriefly(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		checker := upstreams.newChecker(Options{})
		cause := errors.Join(lookup.ErrConnect, &net.DNSError{IsTimeout: true})
		upstreams.override(lookup.WHOIS, "", 0, &lookup.Error{Kind: lookup.Timeout, Cause: cause})
		assertResult(t, checker, "kettlory.io", alice, "unconfirmed rdap no_whois")
		upstreams.clearFaults()
		time.Sleep(whoisProbeDNSFailureTTL)
		assertResult(t, checker, "kettlory.io", bob, "available whois")
	})
}
