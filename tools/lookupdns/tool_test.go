package lookupdns

import (
	"context"
	"encoding/json/v2"
	"errors"
	"slices"
	"strings"
	"testing"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/availability/availabilitytest"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/lookup/dns"
	"namebeta-mcp/internal/sandbox/simulator"
)

func TestCallReturnsStatus(t *testing.T) {
	env := availabilitytest.Start(t, 0, nil)
	tool := New(env.TLDs, env.DNS, Options{})

	out, err := tool.Call(t.Context(), Input{Domain: "https://TAKEN-shop.com/"})
	if err != nil || out.Status != Found || !slices.Equal(out.Absent, []string{"CNAME"}) {
		t.Errorf("Call with a delegated name = %+v, %v", out, err)
	}
	for _, testCase := range []struct {
		in       Input
		expected Status
	}{
		{Input{Domain: "taken-shop.com", Types: []string{"CNAME"}}, NoSuchRecord},
		{Input{Domain: "free-shop.com"}, NoSuchName},
	} {
		out, err := tool.Call(t.Context(), testCase.in)
		encoded, _ := json.Marshal(out)
		if err != nil || out.Status != testCase.expected || !strings.Contains(string(encoded), `"records":[]`) {
			t.Errorf("Call(%+v) = %+v, %v; expected %s", testCase.in, out, err, testCase.expected)
		}
	}
}

func TestOnlyPublicNamesAreQueried(t *testing.T) {
	env := availabilitytest.Start(t, 0, nil)
	for _, domain := range []string{"localhost", "db.internal", "printer.local", "router.home.arpa", "127.0.0.1", "example.com@127.0.0.1", "!!!"} {
		if _, err := New(env.TLDs, env.DNS, Options{}).Call(t.Context(), Input{Domain: domain}); !nberrors.Is(err, nberrors.InvalidDomain) {
			t.Errorf("Call(%s) = %v", domain, err)
		}
	}
	if actual := env.Registries.Queries(simulator.DNS); actual != 0 {
		t.Errorf("%d queries were sent, expected 0", actual)
	}
}

// failingMXResolver fails for MX, and returns only its CNAME records for other types.
type failingMXResolver struct{ alias []dns.Record }

func (r failingMXResolver) LookupRecords(_ context.Context, _, recordType string) (dns.Answer, error) {
	if recordType == "MX" {
		return dns.Answer{}, errors.New("SERVFAIL")
	}
	return dns.Answer{Exists: true, Records: r.alias}, nil
}

func TestFailureIsNotAbsence(t *testing.T) {
	tlds, in := tld.NewTable(tld.Options{}), Input{Domain: "www.shop.com", Types: []string{"MX", "A", "TXT", "A"}}
	if _, err := New(tlds, failingMXResolver{}, Options{}).Call(t.Context(), in); !nberrors.Is(err, nberrors.LookupFailed) {
		t.Errorf("Call with no records and a failed type = %v, expected lookup_failed", err)
	}
	tool := New(tlds, failingMXResolver{[]dns.Record{{Name: "www.shop.com", Type: "CNAME", TTL: 60, Value: "shop.com."}}}, Options{})
	out, err := tool.Call(t.Context(), in)
	expected := "www.shop.com 60 CNAME shop.com.\nwww.shop.com exists, but has no record of type A, TXT.\nThe lookup failed for MX. Try again."
	if actual := tool.Text(out); err != nil || actual != expected {
		t.Errorf("text = %q, %v; expected %q", actual, err, expected)
	}
}

func TestFirstLineStatesThatInputWasChanged(t *testing.T) {
	tool := New(tld.NewTable(tld.Options{}), failingMXResolver{}, Options{})
	out, err := tool.Call(t.Context(), Input{Domain: "my shop.com", Types: []string{"A"}})
	if actual, expected := tool.Text(out), `myshop.com (for "my shop.com"):`; err != nil || !strings.HasPrefix(actual, expected) {
		t.Errorf("text = %q, %v; expected the prefix %q", actual, err, expected)
	}
}
