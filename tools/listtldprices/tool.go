// Package listtldprices implements the list_tld_prices tool, which ranks suffixes by their best list price.
package listtldprices

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/mcpserver"
	"namebeta-mcp/internal/mcpserver/schema"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/web/resultsview"
	"namebeta-mcp/tools/internal/pricing"
)

const (
	defaultLimit  = 50
	maxInputCount = 200

	// MaxLimit is the maximum number of results, which exceeds the suffix count of any price list.
	MaxLimit = 3000
)

// Input is the tool's arguments.
type Input struct {
	TLDs       []string      `json:"tlds,omitempty" jsonschema:"Suffixes, or @popular, @tech, @countries. Default: all."`
	Sort       price.SortKey `json:"sort,omitempty"`
	MaxPrice   float64       `json:"max_price,omitzero" jsonschema:"First year"`
	MaxRenewal float64       `json:"max_renewal,omitzero"`
	Currency   string        `json:"currency,omitempty"`
	Years      int           `json:"years,omitzero"`
	Limit      int           `json:"limit,omitzero"`
}

// New returns the tool.
func New(tlds *tld.Table, catalog *price.Catalog) *mcpserver.Tool[Input, Output] {
	return &mcpserver.Tool[Input, Output]{
		Name:                 "list_tld_prices",
		Title:                "List TLD prices",
		Description:          "Compare suffixes by their best list price, cheapest first, with who may register. Checks no name.",
		View:                 resultsview.URI,
		ClosedWorld:          true,
		CustomizeInputSchema: customizeInputSchema,
		Run:                  handler{tlds, catalog}.listPrices,
		Text:                 formatText,
	}
}

func customizeInputSchema(inputSchema *jsonschema.Schema) {
	properties := inputSchema.Properties
	properties["tlds"].MaxItems, properties["tlds"].Items.MaxLength = new(maxInputCount), new(253)
	properties["sort"] = schema.Enum(price.SortByTotal, price.SortByRegister, price.SortByRenew)
	properties["max_price"].ExclusiveMinimum, properties["max_renewal"].ExclusiveMinimum = new(0.0), new(0.0)
	limit := properties["limit"]
	limit.Minimum, limit.Maximum, limit.Default = new(1.0), new(float64(MaxLimit)), jsontext.Value(strconv.Itoa(defaultLimit))
	pricing.CustomizeCurrencySchema(inputSchema)
	pricing.CustomizeYearsSchema(inputSchema)
}

type handler struct {
	tlds    *tld.Table
	catalog *price.Catalog
}

// A candidate is a suffix that is open to the public.
type candidate struct {
	suffix string
	policy *tld.Entry
	offer  *price.Offer
}

func (h handler) listPrices(ctx context.Context, input Input) (Output, error) {
	h.catalog.WaitUntilLoaded(ctx)
	currency, err := pricing.ParseCurrency(h.catalog, input.Currency)
	if err != nil {
		return Output{}, err
	}
	query := price.Query{
		Currency: currency, Years: input.Years, Sort: cmp.Or(input.Sort, price.SortByTotal),
		MaxRegister: input.MaxPrice, MaxRenew: input.MaxRenewal,
	}
	output := Output{Currency: currency, Years: query.Years, Sort: query.Sort, PricesLoading: h.catalog.IsLoading()}

	listsAll := len(input.TLDs) == 0 || slices.ContainsFunc(input.TLDs, func(text string) bool {
		return strings.EqualFold(strings.TrimSpace(text), tld.PresetAll)
	})
	candidates, skipped := h.parseSuffixes(h.tlds.ExpandPresets(input.TLDs))
	if output.Skipped = skipped; listsAll {
		candidates, _ = h.parseSuffixes(h.catalog.ListSuffixes())
	} else if len(candidates) == 0 && !slices.ContainsFunc(skipped, func(s Skipped) bool { return s.Reason == availability.ClosedSuffix }) {
		return Output{}, nberrors.New(nberrors.InvalidDomain, "")
	}

	var matches []candidate
	for _, c := range candidates {
		var match price.Match
		switch c.offer, match = h.catalog.FindBestOffer(c.suffix, query); {
		case match == price.Matched:
			matches = append(matches, c)
		case match == price.OverLimit:
			output.OverPrice++
		case !listsAll:
			output.Unpriced = append(output.Unpriced, c.formatUnicode())
		}
	}
	missing, hasOutage := h.catalog.ListMissingSources(currency)
	if hasOutage {
		return Output{}, pricing.NewOutageError(missing)
	}
	slices.SortFunc(matches, func(x, y candidate) int {
		return cmp.Or(query.CompareAmounts(x.offer, y.offer), strings.Compare(x.suffix, y.suffix))
	})
	output.Matched, output.Missing = len(matches), pricing.ConvertMissing(missing)
	for _, c := range matches[:min(len(matches), input.Limit)] {
		output.Results = append(output.Results, newRow(c, &query))
	}
	return output, nil
}

// parseSuffixes returns the distinct suffixes among inputs that are open to the public, and the other inputs.
func (h handler) parseSuffixes(inputs []string) (candidates []candidate, skipped []Skipped) {
	seen := make(map[string]bool, len(inputs))
	for _, input := range inputs {
		suffix, err := domain.ParseSuffix(input)
		policy, exists := h.tlds.Lookup(suffix)
		switch {
		case err != nil || !exists || strings.HasPrefix(strings.TrimSpace(input), "@"): // an unknown preset
			skipped = append(skipped, Skipped{input, availability.UnknownTLD})
		case policy.Closed || policy.ThirdLevelOnly:
			skipped = append(skipped, Skipped{input, availability.ClosedSuffix})
		case !seen[suffix]:
			seen[suffix] = true
			candidates = append(candidates, candidate{suffix: suffix, policy: policy})
		}
	}
	return candidates, skipped
}
