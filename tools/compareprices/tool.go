// Package compareprices implements the compare_prices tool, which ranks registrars by total cost.
package compareprices

import (
	"context"
	"slices"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/lookup/aftermarket"
	"namebeta-mcp/internal/mcpserver"
	"namebeta-mcp/internal/mcpserver/schema"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/web/resultsview"
	"namebeta-mcp/tools/internal/pricing"
)

// Input is the tool's arguments.
type Input struct {
	Domain   string `json:"domain" jsonschema:"A full domain name, such as example.com"`
	Currency string `json:"currency,omitempty"`
	Years    int    `json:"years,omitzero" jsonschema:"Years that the totals cover"`
	Fresh    bool   `json:"fresh,omitzero" jsonschema:"Skip cached status and quotes"`
}

// Checker determines a name's availability. *availability.Checker implements it.
type Checker interface {
	Parse(input string) (domain.Name, error)
	Check(ctx context.Context, name domain.Name, options availability.CheckOptions) availability.Result
	LookupListing(ctx context.Context, name domain.Name, result availability.Result) *aftermarket.Listing
}

// New returns the tool.
func New(checker Checker, catalog *price.Catalog) *mcpserver.Tool[Input, Output] {
	return &mcpserver.Tool[Input, Output]{
		Name:  "compare_prices",
		Title: "Compare registrar prices",
		Description: "Rank registrars by the total cost of one domain name, and report whether it is available or for sale. " +
			"A premium name costs more than a list price. For several names, use check_availability.",
		View:                 resultsview.URI,
		CustomizeInputSchema: customizeInputSchema,
		Run:                  handler{checker, catalog}.comparePrices,
		Text:                 formatText,
	}
}

func customizeInputSchema(inputSchema *jsonschema.Schema) {
	schema.SetPattern(inputSchema.Properties["domain"], `\S[.。．｡]\S`, "A full domain name is required")
	pricing.CustomizeCurrencySchema(inputSchema)
	pricing.CustomizeYearsSchema(inputSchema)
}

type handler struct {
	checker Checker
	catalog *price.Catalog
}

func (h handler) comparePrices(ctx context.Context, input Input) (Output, error) {
	name, err := h.checker.Parse(input.Domain)
	if err != nil {
		return Output{}, availability.NewInvalidInputError(err)
	}
	currency, err := pricing.ParseCurrency(h.catalog, input.Currency)
	if err != nil {
		return Output{}, err
	}

	account := mcpserver.AccountFromContext(ctx)
	var quotes *price.QuoteSet
	var wg sync.WaitGroup
	wg.Go(func() {
		quotes = h.catalog.FetchQuotes(ctx, name, price.FetchOptions{Account: account, Fresh: input.Fresh})
	})
	result := h.checker.Check(ctx, name, availability.CheckOptions{Account: account, Fresh: input.Fresh})
	listing := h.checker.LookupListing(ctx, name, result)
	wg.Wait()
	if _, err := pricing.ParseCurrency(h.catalog, input.Currency); err != nil { // the rates may have loaded since
		return Output{}, err
	}

	options := price.CompareOptions{
		Currency: currency, Years: input.Years, Basis: price.BasisRegister, Quote: result.Quote,
		MayBeTaken: result.Status == availability.Taken || result.Status == availability.Unknown,
	}
	if result.Status == availability.Taken {
		options.Basis = price.BasisRenew
	}
	comparison := quotes.Compare(options)
	if err := checkOutage(comparison); err != nil {
		return Output{}, err
	}
	output := buildOutput(input, name, result, options.Query, comparison)
	output.Aftermarket = listing
	return output, nil
}

// checkOutage returns an error if every source failed. A source that does not sell the suffix has not failed.
func checkOutage(comparison price.Comparison) error {
	hasResponded := func(missing price.MissingSource) bool { return !missing.Retryable }
	if len(comparison.Offers) > 0 || len(comparison.Missing) == 0 || slices.ContainsFunc(comparison.Missing, hasResponded) {
		return nil
	}
	return pricing.NewOutageError(comparison.Missing)
}
