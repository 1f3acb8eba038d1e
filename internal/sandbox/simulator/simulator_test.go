package simulator_test

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/domaintest"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/lookup"
	"namebeta-mcp/internal/lookup/dns"
	"namebeta-mcp/internal/lookup/rdap"
	"namebeta-mcp/internal/lookup/whois"
	"namebeta-mcp/internal/sandbox/simulator"
)

func startSimulator(t *testing.T, opts simulator.Options) *simulator.Server {
	t.Helper()
	s, err := simulator.Start(opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func newDNSClient(s *simulator.Server) *dns.Client {
	return dns.New(dns.Options{Resolvers: []string{s.DNSAddr}, ZonePort: s.ZonePort})
}

var registries = []simulator.Protocol{simulator.RDAP, simulator.WHOIS}

// queryRegistry queries with the production client, and returns the registration state or error kind.
func queryRegistry(ctx context.Context, s *simulator.Server, p simulator.Protocol, n domain.Name) (string, lookup.Record) {
	query := whois.New().Lookup
	if p == simulator.RDAP {
		query = rdap.New(&http.Transport{DisableKeepAlives: true}, "test").Lookup
	}
	response, err := query(ctx, n, &tld.Entry{RDAP: s.RDAPURL, WHOIS: s.WHOISAddr})
	if err != nil {
		return string(lookup.AsError(err).Kind), lookup.Record{}
	}
	return response.State.String(), response.Record
}

func TestPrefixSelectsBehavior(t *testing.T) {
	s := startSimulator(t, simulator.Options{})
	expectedStates := map[string]string{
		"shop.com": "not found", "premium-a.io": "not found", "mistaken-a.com": "not found",
		"taken-a.com": "registered", "held-a.co.uk": "registered", "reserved-a.de": "reserved",
		"throttled-a.com": "throttled", "garbled-a.com": "unreadable", "flaky-a.com": "unreachable",
	}
	for _, p := range registries {
		for domain, expected := range expectedStates {
			if got, _ := queryRegistry(t.Context(), s, p, domaintest.MustParse(t, domain)); got != expected {
				t.Errorf("%s over %s: %s, expected %s", domain, p, got, expected)
			}
		}
		if got, _ := queryRegistry(t.Context(), s, p, domaintest.MustParse(t, "flaky-a.com")); got != "not found" {
			t.Errorf("flaky-a.com again over %s: %s, expected not found", p, got)
		}
		if got, expected := s.Queries(p), len(expectedStates)+1; got != expected {
			t.Errorf("Queries(%s) = %d, expected %d", p, got, expected)
		}
	}
}

func TestRegisteredNamesHaveFixedData(t *testing.T) {
	s := startSimulator(t, simulator.Options{})
	for _, p := range registries {
		_, r := queryRegistry(t.Context(), s, p, domaintest.MustParse(t, "held-a.com"))
		if r.Registrar != simulator.Registrar || r.Phase != lookup.Hold || len(r.NameServers) != 2 ||
			r.Created.Format(time.RFC3339) != simulator.Created || r.Expires.Format(time.RFC3339) != simulator.Expires {
			t.Errorf("record over %s = %+v", p, r)
		}
	}
}

func TestFaultHookInjectsEachFault(t *testing.T) {
	for _, tt := range []struct {
		fault       simulator.Fault
		rdap, whois lookup.ErrorKind
	}{
		{simulator.Fault{Delay: time.Minute}, lookup.Timeout, lookup.Timeout},
		{simulator.Fault{Kind: simulator.FaultHang}, lookup.Timeout, lookup.Timeout},
		{simulator.Fault{Kind: simulator.FaultDrop}, lookup.Unreachable, lookup.Unreadable},
		{simulator.Fault{Kind: simulator.FaultTruncate}, lookup.Unreachable, lookup.Unreadable},
		{simulator.Fault{Kind: simulator.FaultCorrupt}, lookup.Unreadable, lookup.Unreadable},
		{simulator.Fault{Kind: simulator.FaultThrottle}, lookup.Throttled, lookup.Throttled},
		{simulator.Fault{Kind: simulator.FaultOutage}, lookup.Unreachable, lookup.Unreachable},
		{simulator.Fault{Kind: simulator.FaultInfiniteBody}, lookup.Unreadable, lookup.Unreadable},
	} {
		s := startSimulator(t, simulator.Options{Fault: func(simulator.Query) simulator.Fault { return tt.fault }})
		timeout := time.Minute
		if tt.rdap == lookup.Timeout {
			timeout = 50 * time.Millisecond
		}
		for p, expected := range map[simulator.Protocol]lookup.ErrorKind{simulator.RDAP: tt.rdap, simulator.WHOIS: tt.whois} {
			ctx, cancel := context.WithTimeout(t.Context(), timeout)
			if got, _ := queryRegistry(ctx, s, p, domaintest.MustParse(t, "a.com")); got != string(expected) {
				t.Errorf("%+v over %s: %s, expected %s", tt.fault, p, got, expected)
			}
			cancel()
		}
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		if answer, err := newDNSClient(s).LookupRecords(ctx, "taken-a.com", "A"); err == nil {
			t.Errorf("%+v over DNS gave %+v, expected a failure", tt.fault, answer)
		}
		cancel()
	}
}

func TestOnlyTakenNamesAreInDNS(t *testing.T) {
	client := newDNSClient(startSimulator(t, simulator.Options{}))
	for domain, expected := range map[string]int{"taken-a.com": 2, "taken-a.co.uk": 2, "held-a.com": 0, "shop.com": 0} {
		if servers, err := client.LookupDelegation(t.Context(), domaintest.MustParse(t, domain)); err != nil || len(servers) != expected {
			t.Errorf("LookupDelegation(%s) = %v, %v, expected %d servers", domain, servers, err, expected)
		}
	}
	for _, kind := range dns.Types {
		answer, err := client.LookupRecords(t.Context(), "www.taken-a.com", kind)
		if err != nil || !slices.ContainsFunc(answer.Records, func(r dns.Record) bool { return r.Type == kind }) {
			t.Errorf("LookupRecords(%s) = %+v, %v", kind, answer, err)
		}
	}
}

func TestZoneServersAreTheSimulator(t *testing.T) {
	s := startSimulator(t, simulator.Options{})
	if got, err := newDNSClient(s).LookupZoneServers(t.Context(), "co.uk"); err != nil || strings.Join(got, " ") != s.DNSAddr {
		t.Errorf("LookupZoneServers = %v, %v, expected %s", got, err, s.DNSAddr)
	}
}

func TestFlakyNameFailsOneDNSLookup(t *testing.T) {
	client := newDNSClient(startSimulator(t, simulator.Options{}))
	if _, err := client.LookupRecords(t.Context(), "flaky-a.com", "A"); err == nil {
		t.Error("the first lookup succeeded")
	}
	if _, err := client.LookupRecords(t.Context(), "flaky-a.com", "A"); err != nil {
		t.Errorf("the second lookup failed: %v", err)
	}
}
