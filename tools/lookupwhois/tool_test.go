package lookupwhois_test

import (
	"context"
	"encoding/json/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/lookup"
	"namebeta-mcp/internal/lookup/aftermarket"
	"namebeta-mcp/tools/lookupwhois"
)

// stubChecker returns the same result for every name.
type stubChecker availability.Result

func (stubChecker) Parse(input string) (domain.Name, error) { return domain.Parse(input) }

func (f stubChecker) Check(_ context.Context, _ domain.Name, options availability.CheckOptions) availability.Result {
	if f.CheckedAt = time.Now().In(time.FixedZone("", 2*3600)); !options.Fresh {
		f.CheckedAt = f.CheckedAt.Add(-90 * time.Second)
	}
	return availability.Result(f)
}

func TestOutputOmitsUnknownFields(t *testing.T) {
	const checked = `"checked_at":"2000-01-01T00:00:00Z"}` // the fake clock's start
	tests := []struct {
		name       string
		result     stubChecker
		json, text string
	}{
		{
			"a full record",
			stubChecker{Status: availability.Taken, Source: lookup.RDAP, Phase: lookup.PendingDelete, Record: &lookup.Record{
				Registrar:   "Kettle Names Ltd",
				Updated:     time.Date(1999, 12, 30, 0, 0, 0, 0, time.UTC),
				DropWindow:  &lookup.DropWindow{Earliest: time.Date(2000, 1, 3, 0, 0, 0, 0, time.UTC), Latest: time.Date(2000, 1, 5, 0, 0, 0, 0, time.UTC)},
				Created:     time.Date(1995, 3, 4, 5, 6, 7, 800, time.UTC),
				Expires:     time.Date(1999, 11, 4, 0, 30, 0, 0, time.FixedZone("", 12*3600)),
				Statuses:    []string{"about to be deleted", "expired"},
				NameServers: []string{"a.example.net", "b.example.net"},
				DNSSEC:      new(false),
			}},
			`"status":"taken","phase":"pending_delete","registrar":"Kettle Names Ltd","created":"1995-03-04T05:06:07Z",` +
				`"updated":"1999-12-30T00:00:00Z","expires":"1999-11-04T00:30:00+12:00","expired":true,` +
				`"drop_window":{"earliest":"2000-01-03T00:00:00Z","latest":"2000-01-05T00:00:00Z"},"statuses":["about to be deleted","expired"],` +
				`"name_servers":["a.example.net","b.example.net"],"dnssec":false,"source":"rdap",`,
			"taken\nPhase: pending delete\nRegistrar: Kettle Names Ltd\nCreated: 1995-03-04T05:06:07Z\nUpdated: 1999-12-30T00:00:00Z\n" +
				"Expired: 1999-11-04T00:30:00+12:00 (the date has passed, but the name is still registered)\n" +
				"Drop window: 2000-01-03 to 2000-01-05 (an estimate, unless it is renewed, restored or auctioned)\n" +
				"Statuses: about to be deleted; expired\nName servers: a.example.net, b.example.net\nDNSSEC: unsigned\nSource: rdap",
		},
		{
			"an empty record",
			stubChecker{Status: availability.Taken, Source: lookup.WHOIS, Record: &lookup.Record{}},
			`"status":"taken","source":"whois",`, "taken\nSource: whois",
		},
		{
			"a listing",
			stubChecker{Status: availability.Taken, Source: lookup.RDAP, Listing: &aftermarket.Listing{Status: aftermarket.StatusParked}},
			`"status":"taken","aftermarket":{"status":"parked"},"source":"rdap",`,
			"taken\nAftermarket: " + (&aftermarket.Listing{Status: aftermarket.StatusParked}).FormatNote() + "\nSource: rdap",
		},
		{
			"a registry with no lookup",
			stubChecker{Status: availability.Taken, Source: lookup.DNS},
			`"status":"taken","source":"dns",`, "taken\nNo record: the name is in DNS, but its registry publishes nothing\nSource: dns",
		},
		{
			"a registry timeout",
			stubChecker{Status: availability.Taken, Source: lookup.DNS, Reason: availability.RegistryTimeout},
			`"status":"taken","reason":"registry_timeout","source":"dns",`, "taken\nNo record: " + availability.RegistryTimeout.Explain() + "\nSource: dns",
		},
		{
			"a restriction and a suggestion",
			stubChecker{Status: availability.Unconfirmed, Source: lookup.RDAP, Restriction: "Only banks", Suggestion: "kettle.com.pg"},
			`"status":"unconfirmed","restriction":"Only banks","suggestion":"kettle.com.pg","source":"rdap",`,
			"unconfirmed\nLikely name: kettle.com.pg\nRestriction: Only banks\nSource: rdap",
		},
		{
			"a reserved name",
			stubChecker{Status: availability.Reserved, Source: lookup.RDAP, Reason: availability.RegistryReserved},
			`"status":"reserved","reason":"registry_reserved","source":"rdap",`, "reserved\nReason: " + availability.RegistryReserved.Explain() + "\nSource: rdap",
		},
	}
	for _, testCase := range tests {
		synctest.Test(t, func(t *testing.T) {
			tool := lookupwhois.New(testCase.result)
			out, err := tool.Call(t.Context(), lookupwhois.Input{Domain: "https://www.Küche.de/", Fresh: true})
			if err != nil {
				t.Fatal(err)
			}
			actual, err := json.Marshal(out)
			if expected := `{"domain":"xn--kche-0ra.de","unicode":"küche.de",` + testCase.json + checked; err != nil || string(actual) != expected {
				t.Errorf("%s: JSON = %s, %v\nexpected %s", testCase.name, actual, err, expected)
			}
			if actual, expected := tool.Text(out), `xn--kche-0ra.de = küche.de (for "https://www.Küche.de/"): `+testCase.text+", checked at 2000-01-01T00:00:00Z"; actual != expected {
				t.Errorf("text = %q\nexpected %q", actual, expected)
			}
		})
	}
}

func TestCachedResultShowsItsAge(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tool := lookupwhois.New(stubChecker{Status: availability.Taken, Source: lookup.RDAP})

		out, err := tool.Call(t.Context(), lookupwhois.Input{Domain: "kettle.com"})

		if text := tool.Text(out); err != nil || out.AgeSeconds != 90 || !strings.Contains(text, "cached 1m30s ago") {
			t.Errorf("Call = %+v, %v with text %q; expected an age of 90 s", out, err, text)
		}
	})
}

func TestInvalidNameIsRejected(t *testing.T) {
	_, err := lookupwhois.New(stubChecker{}).Call(t.Context(), lookupwhois.Input{Domain: "!!!"})

	if !nberrors.Is(err, nberrors.InvalidDomain) {
		t.Errorf("Call(!!!) = %v, expected an invalid domain", err)
	}
}

func TestFailedLookupIsRetryable(t *testing.T) {
	checker := stubChecker{Status: availability.Unknown, Reason: availability.RegistryThrottled, FailedHosts: []string{"rdap.example.net"}, RetryAfter: 3 * time.Second}

	_, err := lookupwhois.New(checker).Call(t.Context(), lookupwhois.Input{Domain: "kettle.com"})

	if err == nil || !strings.Contains(err.Error(), "rdap.example.net") {
		t.Fatalf("Call = %v, expected an error that names the server", err)
	}
	if detail := nberrors.From(err).Detail(); !detail.Retryable || detail.RetryAfterSeconds != 3 {
		t.Errorf("detail = %+v, expected a retry after 3 s", detail)
	}
}

func TestOutputSchemaRequiresOnlyUnconditionalFields(t *testing.T) {
	schema, err := json.Marshal(lookupwhois.New(stubChecker{}).Definition().OutputSchema)

	if expected := `"required":["domain","status","source","checked_at"]`; err != nil || !strings.Contains(string(schema), expected) {
		t.Errorf("schema = %s, %v; expected it to contain %s", schema, err, expected)
	}
}
