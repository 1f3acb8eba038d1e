package dns

import (
	"context"
	"regexp"
	"strconv"
	"strings"

	"github.com/miekg/dns"

	"namebeta-mcp/internal/lookup"
)

// Types lists the record types that [Client.LookupRecords] supports.
var Types = []string{"A", "AAAA", "CNAME", "MX", "NS", "TXT", "CAA", "SOA"}

// A Record is one resource record. Its value is in zone-file form, where
// anything but printable ASCII is escaped.
type Record struct {
	Name  string `json:"name"`
	Type  string `json:"type"`
	TTL   uint32 `json:"ttl" jsonschema:"Seconds"`
	Value string `json:"value"`
}

// An Answer is the resolver's result for one host and record type.
type Answer struct {
	Exists  bool     // the host exists, with or without such records
	Records []Record // includes the CNAME records that were followed
}

// LookupRecords queries host for recordType, one of [Types]. Every error is a [*lookup.Error].
func (c *Client) LookupRecords(ctx context.Context, host, recordType string) (Answer, error) {
	response, err := c.queryResolvers(ctx, host, dns.StringToType[recordType])
	if err != nil {
		return Answer{}, lookup.AsError(err)
	}
	var answer Answer
	for _, rr := range response.Answer {
		header := rr.Header()
		if typeName := dns.TypeToString[header.Rrtype]; typeName == recordType || typeName == "CNAME" {
			answer.Records = append(answer.Records, Record{
				Name:  strings.ToLower(strings.TrimSuffix(header.Name, ".")),
				Type:  typeName,
				TTL:   header.Ttl,
				Value: strings.TrimPrefix(rr.String(), header.String()),
			})
		}
	}
	// NXDOMAIN after a CNAME refers to the CNAME's target (RFC 6604).
	answer.Exists = response.Rcode == dns.RcodeSuccess || len(answer.Records) > 0
	return answer, nil
}

// LookupTXT returns the raw octets of host's TXT records, with the strings of each record joined.
// Every error is a [*lookup.Error].
func (c *Client) LookupTXT(ctx context.Context, host string) ([]string, error) {
	response, err := c.queryResolvers(ctx, host, dns.TypeTXT)
	if err != nil {
		return nil, lookup.AsError(err)
	}
	var texts []string
	for _, rr := range response.Answer {
		if txt, ok := rr.(*dns.TXT); ok {
			texts = append(texts, escapePattern.ReplaceAllStringFunc(strings.Join(txt.Txt, ""), decodeEscape))
		}
	}
	return texts, nil
}

// escapePattern matches the zone-file escapes in which miekg/dns returns TXT strings.
var escapePattern = regexp.MustCompile(`\\(?:[0-9]{3}|.)`)

func decodeEscape(escape string) string {
	if octet, err := strconv.ParseUint(escape[1:], 10, 8); err == nil {
		return string([]byte{byte(octet)})
	}
	return escape[1:]
}
