// Package checkavailability is the check_availability tool.
package checkavailability

import (
	"context"

	"github.com/google/jsonschema-go/jsonschema"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/mcpserver"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/web/resultsview"
	"namebeta-mcp/tools/internal/pricing"
)

// MaxDomains is the maximum number of names in one call.
const MaxDomains = 20

// Input is the tool's arguments.
type Input struct {
	Domains  []string `json:"domains" jsonschema:"Names, URLs or e-mail addresses. A name with no dot means .com."`
	Fresh    bool     `json:"fresh,omitzero" jsonschema:"Skip the cache and zone index, as just before buying."`
	Details  bool     `json:"details,omitzero" jsonschema:"Add each taken name's registrar, expiry and renewal price. Slower."`
	Currency string   `json:"currency,omitempty"`
}

// Output is the tool's result.
type Output struct {
	Results []Row `json:"results" jsonschema:"One row for each input, in order."`
}

// A Checker determines availability, as [availability.Checker] does.
type Checker interface {
	Parse(input string) (domain.Name, error)
	CheckAll(ctx context.Context, names []domain.Name, options availability.CheckOptions) []availability.Result
}

// New returns the tool.
func New(checker Checker, prices Prices) *mcpserver.Tool[Input, Output] {
	return &mcpserver.Tool[Input, Output]{
		Name:  "check_availability",
		Title: "Check domain availability",
		Description: "Check whether up to 20 exact domain names can be registered, with the best price for each available one. " +
			`Only the status "available" means registrable: "unknown" is a failed lookup, and "unconfirmed" needs a registrar's confirmation.`,
		View: resultsview.URI,
		CustomizeInputSchema: func(s *jsonschema.Schema) {
			domains := s.Properties["domains"]
			domains.MinItems, domains.MaxItems = new(1), new(MaxDomains)
			pricing.CustomizeCurrencySchema(s)
		},
		Run: func(ctx context.Context, in Input) (Output, error) {
			currency, err := pricing.ParseCurrency(prices, in.Currency)
			if err != nil {
				return Output{}, err
			}
			batch := Parse(checker, in.Domains)
			if len(batch.Names) == 0 {
				return Output{}, availability.NewInvalidInputError(batch.errs...)
			}
			results := checker.CheckAll(ctx, batch.Names, availability.CheckOptions{Account: mcpserver.AccountFromContext(ctx), Fresh: in.Fresh, Details: in.Details})
			if err := availability.JoinFailures(results...); err != nil {
				return Output{}, err
			}
			return Output{Results: batch.BuildRows(results, prices, price.Query{Currency: currency})}, nil
		},
		Text: func(out Output) string { return FormatRows(out.Results) },
	}
}
