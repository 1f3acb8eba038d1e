// Package lookupdns is the lookup_dns tool.
package lookupdns

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/lookup/dns"
	"namebeta-mcp/internal/mcpserver"
	"namebeta-mcp/internal/mcpserver/schema"
	"namebeta-mcp/tools/internal/nametext"
)

const lookupTimeout = 5 * time.Second

// Input is the tool's arguments.
type Input struct {
	Domain string   `json:"domain" jsonschema:"Any host name, such as www.example.com or _dmarc.example.com."`
	Types  []string `json:"types,omitempty" jsonschema:"Record types. The default is all of them."`
}

// Output is the tool's result.
type Output struct {
	Input    string       `json:"-"` // for the text, if cleaning changed it
	Domain   string       `json:"domain" jsonschema:"The ASCII host name that was looked up."`
	Status   Status       `json:"status" jsonschema:"no_such_name does not mean that the domain is available."`
	Records  []dns.Record `json:"records"`
	Absent   []string     `json:"absent,omitempty" jsonschema:"Types of which the host has no record."`
	Failed   []string     `json:"failed,omitempty" jsonschema:"Types whose lookup failed."`
	Omitted  int          `json:"omitted,omitzero" jsonschema:"How many records were left out to bound the result: 6,000 characters of TXT, and 1,200 of each other type."`
	Withheld int          `json:"withheld,omitzero" jsonschema:"How many private addresses a hosted server left out."`
}

// A Status summarizes a successful lookup.
type Status string

// The statuses.
const (
	Found        Status = "found"
	NoSuchRecord Status = "no_such_record"
	NoSuchName   Status = "no_such_name"
)

// JSONSchema implements [schema.Describer].
func (Status) JSONSchema() *jsonschema.Schema { return schema.Enum(Found, NoSuchRecord, NoSuchName) }

// A Resolver looks up one type of record.
type Resolver interface {
	LookupRecords(ctx context.Context, host, recordType string) (dns.Answer, error)
}

// Options configure the tool.
type Options struct {
	// WithholdPrivateAddresses is for a server whose callers are not its operator. Its
	// resolver may answer for the operator's private zones under public names.
	WithholdPrivateAddresses bool
}

// New returns the tool.
func New(tlds *tld.Table, resolver Resolver, options Options) *mcpserver.Tool[Input, Output] {
	return &mcpserver.Tool[Input, Output]{
		Name:  "lookup_dns",
		Title: "Look up DNS records",
		Description: "Get a host's public DNS records: addresses, mail servers, name servers, TXT and more. " +
			"It can't tell whether a domain is available; check_availability does.",
		CustomizeInputSchema: func(s *jsonschema.Schema) { s.Properties["types"].Items = schema.Enum(dns.Types...) },
		Run: func(ctx context.Context, in Input) (Output, error) {
			host, err := domain.ParseHost(in.Domain)
			// A private TLD, or home.arpa, would expose the operator's internal network.
			lastLabel := host[strings.LastIndexByte(host, '.')+1:]
			if _, isPublic := tlds.Lookup(lastLabel); err != nil || !isPublic || lastLabel == "arpa" {
				return Output{}, availability.NewInvalidInputError(err)
			}
			isExcluded := func(recordType string) bool { return len(in.Types) > 0 && !slices.Contains(in.Types, recordType) }
			out, err := lookupRecords(ctx, resolver, host, slices.DeleteFunc(slices.Clone(dns.Types), isExcluded))
			if options.WithholdPrivateAddresses {
				out.withholdPrivateAddresses()
			}
			out.omitOversizedRecords()
			if !strings.EqualFold(strings.TrimSuffix(in.Domain, "."), host) {
				out.Input = in.Domain
			}
			return out, err
		},
		Text: formatText,
	}
}

func lookupRecords(ctx context.Context, resolver Resolver, host string, types []string) (Output, error) {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	answers, errs := make([]dns.Answer, len(types)), make([]error, len(types))
	var group sync.WaitGroup
	for i, recordType := range types {
		group.Go(func() { answers[i], errs[i] = resolver.LookupRecords(ctx, host, recordType) })
	}
	group.Wait()

	out, exists := Output{Domain: host, Status: Found}, false
	type recordKey struct{ name, recordType, value string }
	seen := map[recordKey]bool{} // a CNAME is returned for every type
	for i, recordType := range types {
		if errs[i] != nil {
			out.Failed = append(out.Failed, recordType)
			continue
		}
		exists = exists || answers[i].Exists
		if !slices.ContainsFunc(answers[i].Records, func(record dns.Record) bool { return record.Type == recordType }) {
			out.Absent = append(out.Absent, recordType)
		}
		for _, record := range answers[i].Records {
			if key := (recordKey{record.Name, record.Type, record.Value}); !seen[key] {
				seen[key] = true
				out.Records = append(out.Records, record)
			}
		}
	}
	switch {
	case len(out.Records) > 0:
	case !exists && len(out.Absent) > 0:
		out = Output{Domain: host, Status: NoSuchName}
	case len(out.Failed) > 0:
		return Output{}, nberrors.New(nberrors.LookupFailed, fmt.Sprintf(
			"No response from the DNS resolver for %s records; the domain's own name servers may be down. Please try again.",
			strings.Join(out.Failed, ", ")))
	default:
		out.Status = NoSuchRecord
	}
	return out, nil
}

func formatText(out Output) string {
	var lines []string
	if out.Input != "" {
		lines = append(lines, nametext.Format(out.Input, out.Domain, "")+":")
	}
	for _, record := range out.Records {
		lines = append(lines, fmt.Sprintf("%s %d %s %s", record.Name, record.TTL, record.Type, record.Value))
	}
	return strings.Join(append(lines, out.FormatNotes()...), "\n")
}

// FormatNotes describes the fields other than Records.
func (out *Output) FormatNotes() []string {
	var notes []string
	if out.Status == NoSuchName {
		notes = append(notes, out.Domain+": no such name in DNS. It may be registered all the same.")
	}
	if len(out.Absent) > 0 {
		notes = append(notes, out.Domain+" exists, but has no record of type "+strings.Join(out.Absent, ", ")+".")
	}
	if len(out.Failed) > 0 {
		notes = append(notes, "The lookup failed for "+strings.Join(out.Failed, ", ")+". Try again.")
	}
	if out.Withheld > 0 {
		notes = append(notes, fmt.Sprintf("Private addresses that this server withholds: %d.", out.Withheld))
	}
	if out.Omitted > 0 {
		notes = append(notes, fmt.Sprintf("Records omitted to limit the result's size: %d.", out.Omitted))
	}
	return notes
}
