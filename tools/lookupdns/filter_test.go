package lookupdns

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/lookup/dns"
)

// A fixedResolver holds the values of each record type.
type fixedResolver map[string][]string

func (r fixedResolver) LookupRecords(_ context.Context, host, recordType string) (dns.Answer, error) {
	answer := dns.Answer{Exists: true}
	for _, value := range r[recordType] {
		answer.Records = append(answer.Records, dns.Record{Name: host, Type: recordType, TTL: 60, Value: value})
	}
	return answer, nil
}

func TestResultIsBounded(t *testing.T) {
	resolver := fixedResolver{"MX": {"10 mail.shop.com."}, "TXT": {strings.Repeat("x", 60_000)}}
	for i := range 1000 {
		resolver["TXT"] = append(resolver["TXT"], fmt.Sprintf(`"token=%0200d"`, i))
		resolver["A"] = append(resolver["A"], fmt.Sprintf("192.0.%d.%d", i/256, i%256))
	}
	resolver["TXT"] = append(resolver["TXT"], `"v=spf1 `+strings.Repeat("a ", 200)+`-all"`)
	tool := New(tld.NewTable(tld.Options{}), resolver, Options{})

	out, err := tool.Call(t.Context(), Input{Domain: "shop.com"})

	text := tool.Text(out)
	if err != nil || len(text) > 8000 || out.Omitted+len(out.Records) != 2003 {
		t.Errorf("%d characters, %d records and %d omitted, %v; expected at most 8,000 and 2,003 in all", len(text), len(out.Records), out.Omitted, err)
	}
	for _, expected := range []string{"v=spf1", "10 mail.shop.com.", fmt.Sprint(out.Omitted)} {
		if !strings.Contains(text, expected) {
			t.Errorf("the text lacks %q", expected)
		}
	}
}

func TestPrivateAddressesAreWithheld(t *testing.T) {
	resolver := fixedResolver{
		"A":    {"10.0.0.1", "172.16.0.1", "192.168.0.1", "127.0.0.1", "169.254.0.1", "100.64.0.1", "0.0.0.0", "192.0.2.1"},
		"AAAA": {"::1", "fd00::1", "fe80::1", "::ffff:10.0.0.1", "2001:db8::1"},
	}
	tlds, in := tld.NewTable(tld.Options{}), Input{Domain: "db.shop.com", Types: []string{"A", "AAAA"}}
	tool := New(tlds, resolver, Options{WithholdPrivateAddresses: true})
	out, err := tool.Call(t.Context(), in)
	expected := "db.shop.com 60 A 192.0.2.1\ndb.shop.com 60 AAAA 2001:db8::1\nPrivate addresses that this server withholds: 11."
	if actual := tool.Text(out); err != nil || actual != expected {
		t.Errorf("text = %q, %v; expected %q", actual, err, expected)
	}
	out, _ = New(tlds, resolver, Options{}).Call(t.Context(), in)
	if !slices.ContainsFunc(out.Records, func(record dns.Record) bool { return record.Value == "10.0.0.1" }) {
		t.Errorf("without the option, records = %v, expected all", out.Records)
	}
}
