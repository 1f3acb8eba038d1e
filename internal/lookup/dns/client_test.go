package dns

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/miekg/dns"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/lookup"
)

// A responder fills in the response to a query for host. Returning false drops the query.
type responder func(m *dns.Msg, host string, tcp bool) bool

// startServer serves DNS on one loopback port, over UDP and TCP, and returns its address.
func startServer(t *testing.T, answer responder) string {
	t.Helper()
	handler := dns.HandlerFunc(func(w dns.ResponseWriter, query *dns.Msg) {
		m := new(dns.Msg).SetReply(query)
		if answer(m, query.Question[0].Name, w.LocalAddr().Network() == "tcp") {
			_ = w.WriteMsg(m)
		}
	})
	for {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { listener.Close() })
		packets, err := net.ListenPacket("udp", listener.Addr().String())
		if err != nil {
			continue // the UDP port is in use
		}
		t.Cleanup(func() { packets.Close() })
		go func() { _ = dns.ActivateAndServe(listener, nil, handler) }()
		go func() { _ = dns.ActivateAndServe(nil, packets, handler) }()
		return listener.Addr().String()
	}
}

func mustParseRecords(format string, args ...any) (rrs []dns.RR) {
	for line := range strings.Lines(fmt.Sprintf(format, args...)) {
		rr, err := dns.NewRR(line)
		if err != nil {
			panic(err)
		}
		rrs = append(rrs, rr)
	}
	return rrs
}

func respondWithRcode(code int) responder {
	return func(m *dns.Msg, _ string, _ bool) bool { m.Rcode = code; return true }
}

func dropQuery(*dns.Msg, string, bool) bool { return false }

// delegateOneName delegates only shop.co.uk, in the section that selectSection returns.
func delegateOneName(selectSection func(*dns.Msg) *[]dns.RR) responder {
	return func(m *dns.Msg, host string, _ bool) bool {
		if host == "shop.co.uk." {
			*selectSection(m) = mustParseRecords("SHOP.co.uk. NS ns.example.net.")
		} else {
			m.Rcode = dns.RcodeNameError
		}
		return true
	}
}

var (
	respondAsResolver   = delegateOneName(func(m *dns.Msg) *[]dns.RR { return &m.Answer })
	respondWithReferral = delegateOneName(func(m *dns.Msg) *[]dns.RR { return &m.Ns })
)

func respondWithRecords(format string) responder {
	return func(m *dns.Msg, host string, _ bool) bool { m.Answer = mustParseRecords(format, host); return true }
}

// newTestClient returns a client whose resolver also resolves the servers of the .uk zone.
func newTestClient(t *testing.T, resolver, zone responder) *Client {
	_, port, _ := net.SplitHostPort(startServer(t, zone))
	return New(Options{ZonePort: port, Resolvers: []string{startServer(t, func(m *dns.Msg, host string, tcp bool) bool {
		switch host {
		case "co.uk.":
		case "uk.":
			m.Answer = mustParseRecords("uk. NS ns.nic.uk.")
		case "ns.nic.uk.":
			m.Answer = mustParseRecords("ns.nic.uk. A 127.0.0.1")
		default:
			return resolver(m, host, tcp)
		}
		return true
	})}})
}

func TestLookupDelegation(t *testing.T) {
	truncating := func(m *dns.Msg, host string, tcp bool) bool {
		m.Truncated = !tcp
		return !tcp || respondAsResolver(m, host, tcp)
	}
	rewriting := func(m *dns.Msg, host string, tcp bool) bool {
		if respondAsResolver(m, host, tcp); m.Rcode == dns.RcodeNameError {
			m.Rcode, m.Answer = dns.RcodeSuccess, mustParseRecords("%s NS ads.example.org.", host)
		}
		return true
	}
	slowWildcardProbe := func(m *dns.Msg, host string, tcp bool) bool {
		if host != "shop.co.uk." && host != "free.co.uk." {
			time.Sleep(hedgeDelay + 100*time.Millisecond)
		}
		return rewriting(m, host, tcp)
	}
	wildcardReferral := func(m *dns.Msg, host string, _ bool) bool {
		m.Ns = mustParseRecords("%s NS ns.parking.example.", host)
		return true
	}
	for title, c := range map[string]struct {
		resolver, zone responder
		isDelegated    bool // expected result for shop.co.uk
	}{
		"a plain resolver":                      {respondAsResolver, dropQuery, true},
		"SERVFAIL falls back to the zone":       {respondWithRcode(dns.RcodeServerFailure), respondWithReferral, true},
		"timeout falls back to the zone":        {dropQuery, respondWithReferral, true},
		"truncation falls back to TCP":          {truncating, dropQuery, true},
		"NXDOMAIN rewritten as NS":              {rewriting, dropQuery, true},
		"rewritten, with a slow wildcard probe": {slowWildcardProbe, respondWithReferral, true},
		"a wildcard referral":                   {respondWithRcode(dns.RcodeServerFailure), wildcardReferral, false},
		"a wildcard address":                    {respondWithRecords("%s A 192.0.2.1"), dropQuery, false},
		"a wildcard alias with a zone":          {respondWithRecords("%s CNAME park.example.\npark.example. NS ns.example."), dropQuery, false},
		"a wildcard delegation":                 {respondWithRecords("%s NS ns.parking.example."), dropQuery, false},
		"the parent's servers in the answer":    {respondWithRecords("co.uk. NS ns.nic.uk. ; %s"), dropQuery, false},
	} {
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			client := newTestClient(t, c.resolver, c.zone)
			for input, expected := range map[string]bool{"shop.co.uk": c.isDelegated, "free.co.uk": false} {
				n, _ := domain.Parse(input)
				if servers, err := client.LookupDelegation(t.Context(), n); err != nil || (len(servers) > 0) != expected {
					t.Errorf("LookupDelegation(%s) = %q, %v; expected delegated: %t", n, servers, err, expected)
				}
			}
		})
	}
}

func TestLookupDelegationFailsWhenBothRoutesFail(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 400*time.Millisecond)
	defer cancel()
	n, _ := domain.Parse("shop.co.uk")
	_, err := newTestClient(t, respondWithRcode(dns.RcodeServerFailure), dropQuery).LookupDelegation(ctx, n)
	if err == nil || strings.Contains(lookup.AsError(err).Error(), "shop") {
		t.Errorf("got %v, expected an error that omits the queried name", err)
	}
}

func TestLookupRecords(t *testing.T) {
	alias := respondWithRecords("%s 60 CNAME b.example.com.\nb.example.com. 30 TXT \"x\\027[0m\"")
	got, err := newTestClient(t, alias, dropQuery).LookupRecords(t.Context(), "a.example.com", "TXT")
	expected := []Record{{"a.example.com", "CNAME", 60, "b.example.com."}, {"b.example.com", "TXT", 30, `"x\027[0m"`}}
	if err != nil || !got.Exists || !slices.Equal(got.Records, expected) {
		t.Errorf("LookupRecords = %+v, %v; expected %+v", got, err, expected)
	}
	for code, expected := range map[int]string{
		dns.RcodeSuccess: "true false", dns.RcodeNameError: "false false", dns.RcodeServerFailure: "false true",
	} {
		answer, err := newTestClient(t, respondWithRcode(code), dropQuery).LookupRecords(t.Context(), "a.example.com", "MX")
		if got := fmt.Sprint(answer.Exists, err != nil); got != expected {
			t.Errorf("%s: exists and failed = %s, expected %s", dns.RcodeToString[code], got, expected)
		}
	}
}

func TestListResolversDetectsSystemResolvers(t *testing.T) {
	resolvers, err := New(Options{}).ListResolvers(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if _, port, err := net.SplitHostPort(resolvers[0]); err != nil || port != "53" {
		t.Errorf("ListResolvers = %q", resolvers)
	}
}
