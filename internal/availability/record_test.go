package availability

import (
	"context"
	"testing"
	"time"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/domaintest"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/lookup"
)

var withDetails = CheckOptions{Details: true}

// recordRegistry responds with one record for every registered name.
type recordRegistry struct {
	fakeRegistry
	record lookup.Record
}

func (r recordRegistry) Lookup(ctx context.Context, name domain.Name, entry *tld.Entry) (lookup.Response, error) {
	response, err := r.fakeRegistry.Lookup(ctx, name, entry)
	if response.State == lookup.Registered {
		response.Record = r.record
	}
	return response, err
}

func (upstreams *fakeUpstreams) newRecordChecker(rdapRecord, whoisRecord lookup.Record) *Checker {
	return NewChecker(tlds, Sources{
		DNS:   upstreams,
		RDAP:  recordRegistry{fakeRegistry{upstreams, lookup.RDAP}, rdapRecord},
		WHOIS: recordRegistry{fakeRegistry{upstreams, lookup.WHOIS}, whoisRecord},
	}, Options{})
}

func TestDetailsFetchRecord(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		checker := upstreams.newChecker(Options{})
		assertDetails := func(input, expected string, expectsRecord bool) {
			t.Helper()
			if result := assertResult(t, checker, input, withDetails, expected); (result.Record != nil) != expectsRecord || result.HasDetails != (result.Status == Taken) {
				t.Errorf("Check(%s) = %+v, expected a record: %t", input, result, expectsRecord)
			}
		}
		assertResult(t, checker, "taken-a.dev", CheckOptions{}, "taken dns")
		assertDetails("taken-a.dev", "taken rdap", true)
		assertDetails("taken-a.dev", "taken rdap", true)
		if actual := upstreams.countQueries("rdap taken-a"); actual != 1 {
			t.Errorf("%d registry queries, expected 1", actual)
		}
		if assertResult(t, checker, "taken-a.dev", CheckOptions{}, "taken rdap").HasDetails {
			t.Error("HasDetails = true for a call that did not request details")
		}
		assertDetails("kettlory.dev", "available rdap", false)

		upstreams.override(lookup.RDAP, "taken-b", 0, newLookupError(lookup.Unreachable))
		assertDetails("taken-b.dev", "taken dns registry_unreachable", false)
		assertResult(t, checker, "taken-b.dev", CheckOptions{}, "taken dns")
		upstreams.clearFaults()
		assertDetails("taken-b.dev", "taken rdap", true)

		upstreams.override(lookup.RDAP, "taken-c", lookup.NotFound, nil)
		assertDetails("taken-c.dev", "taken dns", false)
	})
}

func TestWHOISSuppliesExpiryThatRDAPOmits(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		expires := time.Now().AddDate(1, 0, 0)
		checker := upstreams.newRecordChecker(lookup.Record{Registrar: "From RDAP"}, lookup.Record{Registrar: "From WHOIS", Expires: expires})
		upstreams.override(lookup.WHOIS, "", 0, newLookupError(lookup.Unreadable))
		assertResult(t, checker, "taken-shop.fi", withDetails, "taken rdap registry_unreadable")
		upstreams.clearFaults()

		if record := assertResult(t, checker, "taken-shop.fi", withDetails, "taken rdap").Record; !record.Expires.Equal(expires) || record.Registrar != "From RDAP" {
			t.Errorf("Record = %+v, expected RDAP's record with the expiry date %v", record, expires)
		}
		if assertResult(t, checker, "taken-shop.de", withDetails, "taken rdap"); upstreams.countQueries("whois taken-shop.de") != 0 {
			t.Error("WHOIS was queried at a registry that publishes no expiry date")
		}
	})
}

func TestLapsingNameIsCachedForOneMinute(t *testing.T) {
	for title, lapsing := range map[string]lookup.Record{
		"redemption": {Phase: lookup.Redemption}, "pending delete": {Phase: lookup.PendingDelete},
		"expired": {Expires: time.Date(1999, 12, 25, 0, 0, 0, 0, time.UTC)}, // the fake clock starts in 2000
	} {
		runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
			checker := upstreams.newRecordChecker(lapsing, lapsing)
			checkStatus := func() Result {
				return checker.Check(t.Context(), domaintest.MustParse(t, "held-shop.dev"), withDetails)
			}
			if result := checkStatus(); result.Record.DropWindow == nil {
				t.Errorf("%s: DropWindow = nil, expected an estimate", title)
			}
			upstreams.override(lookup.RDAP, "held", lookup.NotFound, nil)
			time.Sleep(59 * time.Second)
			before := checkStatus()
			time.Sleep(time.Second)
			after := checker.Check(t.Context(), domaintest.MustParse(t, "held-shop.dev"), CheckOptions{})
			if before.Status != Taken || after.Status != Available {
				t.Errorf("%s: statuses after 59 s and 60 s = %s and %s, expected taken and available", title, before.Status, after.Status)
			}
		})
	}
}
