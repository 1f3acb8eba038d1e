// Package lookupwhois is the lookup_whois tool: the non-personal fields of one
// registration, from RDAP or WHOIS.
package lookupwhois

import (
	"context"
	"time"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/lookup"
	"namebeta-mcp/internal/lookup/aftermarket"
	"namebeta-mcp/internal/mcpserver"
	"namebeta-mcp/internal/web/resultsview"
)

// A Checker fetches a name's record, as [availability.Checker] does.
type Checker interface {
	Parse(input string) (domain.Name, error)
	Check(ctx context.Context, name domain.Name, options availability.CheckOptions) availability.Result
}

// Input is the tool's arguments.
type Input struct {
	Domain string `json:"domain" jsonschema:"A domain name, URL or host."`
	Fresh  bool   `json:"fresh,omitzero" jsonschema:"Skip the cache."`
}

// Output is the tool's result.
type Output struct {
	Input       string              `json:"-"` // for the text
	Domain      string              `json:"domain" jsonschema:"The ASCII name that was looked up"`
	Unicode     string              `json:"unicode,omitempty" jsonschema:"The Unicode form of an internationalized name"`
	Status      availability.Status `json:"status" jsonschema:"taken, available, reserved or unconfirmed, as in check_availability"`
	Reason      availability.Reason `json:"reason,omitempty" jsonschema:"Why the name is reserved or unconfirmed, or why a taken name's record is missing or incomplete"`
	Restriction string              `json:"restriction,omitempty" jsonschema:"Who may register under this suffix"`
	Suggestion  string              `json:"suggestion,omitempty" jsonschema:"The likely name, if the suffix is a mistake"`
	Record
	Aftermarket *aftermarket.Listing `json:"aftermarket,omitempty" jsonschema:"For a taken name, inferred from DNS"`
	Source      lookup.Protocol      `json:"source" jsonschema:"The source of the result: rdap, whois, dns, registrar or rules"`
	CheckedAt   time.Time            `json:"checked_at"`
	AgeSeconds  int                  `json:"age_seconds,omitzero" jsonschema:"The age of a cached result"`
}

// New returns the tool.
func New(checker Checker) *mcpserver.Tool[Input, Output] {
	return &mcpserver.Tool[Input, Output]{
		Name:  "lookup_whois",
		Title: "Look up a domain's registration",
		Description: "Get one domain's registration record (WHOIS or RDAP): registrar, dates, statuses, name servers, " +
			"when a lapsing name may drop, and whether it is for sale. Never returns the holder's details. " +
			"To learn only whether names are available, use check_availability.",
		View: resultsview.URI,
		Run: func(ctx context.Context, in Input) (Output, error) {
			name, err := checker.Parse(in.Domain)
			if err != nil {
				return Output{}, availability.NewInvalidInputError(err)
			}
			result := checker.Check(ctx, name, availability.CheckOptions{Account: mcpserver.AccountFromContext(ctx), Fresh: in.Fresh, Details: true})
			if err := availability.JoinFailures(result); err != nil {
				return Output{}, err
			}
			return buildOutput(in.Domain, name, result), nil
		},
		Text: formatText,
	}
}

func buildOutput(input string, name domain.Name, result availability.Result) Output {
	out := Output{
		Input: input, Restriction: result.Restriction, Suggestion: result.Suggestion,
		Domain: name.ASCII(), Status: result.Status, Reason: result.Reason, Record: NewRecord(result), Aftermarket: result.Listing,
		Source: result.Source, CheckedAt: result.CheckedAt.UTC().Truncate(time.Second), AgeSeconds: max(0, int(time.Since(result.CheckedAt).Seconds())),
	}
	if unicode := name.Unicode(); unicode != out.Domain {
		out.Unicode = unicode
	}
	return out
}
