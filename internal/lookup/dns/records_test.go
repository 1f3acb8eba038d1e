package dns

import (
	"net"
	"slices"
	"testing"

	"github.com/miekg/dns"
)

func TestLookupTXTReturnsRawOctets(t *testing.T) {
	resolver := respondWithRecords(`%s TXT "v=FORSALE1;" "ftxt=\"\195\188\\065\""`)
	actual, err := newTestClient(t, resolver, dropQuery).LookupTXT(t.Context(), "_for-sale.example.com")
	if expected := []string{`v=FORSALE1;ftxt="ü\065"`}; err != nil || !slices.Equal(actual, expected) {
		t.Errorf("LookupTXT = %q, %v; expected %q", actual, err, expected)
	}
}

func TestQueryIsRepeatedWithoutEDNSAfterFORMERR(t *testing.T) {
	packets, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer packets.Close()
	go func() {
		_ = dns.ActivateAndServe(nil, packets, dns.HandlerFunc(func(w dns.ResponseWriter, query *dns.Msg) {
			response := new(dns.Msg).SetRcodeFormatError(query) // which omits the question
			if query.IsEdns0() == nil {
				response.SetReply(query).Answer = mustParseRecords("example.com. A 192.0.2.1")
			}
			_ = w.WriteMsg(response)
		}))
	}()
	answer, err := New(Options{Resolvers: []string{packets.LocalAddr().String()}}).LookupRecords(t.Context(), "example.com", "A")
	if err != nil || len(answer.Records) != 1 {
		t.Errorf("LookupRecords = %+v, %v; expected one record", answer, err)
	}
}
