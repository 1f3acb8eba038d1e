package availability

import (
	"context"
	"strings"
	"testing"
	"time"

	"namebeta-mcp/internal/domain/domaintest"
	"namebeta-mcp/internal/lookup"
	"namebeta-mcp/internal/price"
)

const registrarProtocol = string(Registrar) + " "

// A fakeRegistrar is a price.BatchChecker for which a label's prefix selects the quote.
type fakeRegistrar struct{ *fakeUpstreams }

func (r fakeRegistrar) CheckNames(ctx context.Context, requests []price.QuoteRequest) ([]price.Quote, error) {
	quotes := make([]price.Quote, len(requests))
	for i, request := range requests {
		if _, err := r.handleQuery(ctx, Registrar, request.Name, registryLatency); err != nil {
			return nil, err
		}
		switch prefix, _, _ := strings.Cut(request.Name.Label(), "-"); prefix {
		case "held", "reserved", "withheld":
			quotes[i].Availability = price.NotRegistrable
		case "unsold":
		case "premium":
			quotes[i] = price.Quote{Availability: price.Registrable, Tier: price.TierPremium}
		default:
			quotes[i] = price.Quote{Availability: price.Registrable, Tier: price.TierStandard}
		}
	}
	return quotes, nil
}

// newRegistrarChecker returns a checker whose catalog has one registrar, "fake".
func (upstreams *fakeUpstreams) newRegistrarChecker(checkIDs ...string) (*Checker, *price.Catalog) {
	source := price.Source{ID: "fake", BatchChecker: fakeRegistrar{upstreams}, MaxBatchSize: 50}
	catalog := price.NewCatalog(tlds, []price.Source{source}, price.Options{RegistrarChecks: checkIDs})
	checker := upstreams.newChecker(Options{})
	checker.sources.Registrars = catalog
	return checker, catalog
}

func TestRegistrarCheck(t *testing.T) {
	for _, tt := range []struct {
		name, expected string
		isSent         bool
	}{
		{"kettlory.org", "available registrar", true},
		{"qx.org", "available registrar", true},
		{"held-kettlory.org", "taken rdap hold", true},
		{"reserved-kettlory.org", "reserved rdap registry_reserved", true},
		{"withheld-kettlory.org", "unconfirmed rdap registrar_refused", true},
		{"unsold-kettlory.org", "available rdap", true},
		{"taken-kettlory.org", "taken dns", false},
		{"kettlory.com", "available rdap", false},
		{"kettlory.net", "available rdap", false},
		{"www.kettlory.pg", "unconfirmed rdap unlisted_suffix", false},
		{"kettlory.google", "reserved rdap closed_suffix", false},
	} {
		runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
			checker, _ := upstreams.newRegistrarChecker("fake")
			result := assertResult(t, checker, tt.name, alice, tt.expected)
			if isSent := upstreams.countQueries(registrarProtocol) > 0; isSent != tt.isSent {
				t.Errorf("%s: sent to the registrar = %t, expected %t", tt.name, isSent, tt.isSent)
			}
			if queryCount := upstreams.countQueries("rdap"); result.Source == Registrar && (queryCount > 0 || result.Quote == nil) {
				t.Errorf("%s: %d RDAP queries and quote %v, expected none and a quote", tt.name, queryCount, result.Quote)
			}
			if described := checker.Check(t.Context(), domaintest.MustParse(t, tt.name), withDetails); described.Status != result.Status {
				t.Errorf("Check(%s).Status with details = %s, expected %s", tt.name, described.Status, result.Status)
			}
		})
	}
}

func TestRegistryDecidesIfRegistrarFails(t *testing.T) {
	for _, err := range []error{newLookupError(lookup.Unreachable), errNoResponse} {
		runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
			checker, _ := upstreams.newRegistrarChecker("fake")
			upstreams.override(Registrar, "", 0, err)
			assertResult(t, checker, "kettlory.org", alice, "available rdap")
			assertResult(t, checker, "held-kettlory.org", alice, "taken rdap hold")
		})
	}
}

func TestRefusedNameIsUnknownIfRegistryFails(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		checker, _ := upstreams.newRegistrarChecker("fake")
		upstreams.override(lookup.RDAP, "withheld", 0, newLookupError(lookup.Unreachable))
		upstreams.override(lookup.WHOIS, "withheld", 0, newLookupError(lookup.Unreachable))
		assertResult(t, checker, "withheld-kettlory.org", alice, "unknown rdap registry_unreachable")
	})
}

func TestPremiumQuoteIsKeptForItsAccount(t *testing.T) {
	for _, checkIDs := range [][]string{{"fake"}, nil} {
		runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
			checker, catalog := upstreams.newRegistrarChecker(checkIDs...)
			name := domaintest.MustParse(t, "premium-kettlory.org")
			checker.Check(t.Context(), name, alice)
			if checkIDs == nil {
				if queryCount := upstreams.countQueries(registrarProtocol); queryCount > 0 {
					t.Errorf("%d registrar queries with checks off, expected none", queryCount)
				}
				catalog.FetchQuotes(t.Context(), name, price.FetchOptions{Account: alice.Account})
			}
			upstreams.override(Registrar, "", 0, newLookupError(lookup.Unreachable))

			for _, options := range []CheckOptions{alice, {Account: alice.Account, Fresh: true}, bob} {
				result := checker.Check(t.Context(), name, options)
				if isPremium := result.Quote != nil && result.Quote.Tier == price.TierPremium; isPremium != (options.Account == alice.Account) {
					t.Errorf("checks %v, options %+v: Quote = %+v, expected premium only for alice", checkIDs, options, result.Quote)
				}
			}
		})
	}
}

func TestRefusalIsKeptForItsAccountWhileRegistrarFails(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		const name, refused = "withheld-kettlory.org", "unconfirmed rdap registrar_refused"
		checker, _ := upstreams.newRegistrarChecker("fake")
		assertResult(t, checker, name, alice, refused)
		upstreams.override(Registrar, "", 0, newLookupError(lookup.Unreachable))
		time.Sleep(volatileTTL)
		assertResult(t, checker, name, alice, refused)
		assertResult(t, checker, name, bob, "available rdap")
		time.Sleep(refusalTTL)
		assertResult(t, checker, name, alice, "available rdap")
	})
}
