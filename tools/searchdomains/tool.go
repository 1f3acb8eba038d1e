// Package searchdomains is the search_domains tool. A search has four steps:
//
//	candidates.go  names, affixes and suffixes give candidates, filtered by policy and price
//	search.go      DNS screens every candidate
//	confirm.go     registries confirm the best, until enough are available
//	output.go      the best rows are kept, and the rest are counted
package searchdomains

import (
	"context"
	"encoding/json/jsontext"
	"iter"
	"slices"
	"strconv"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/mcpserver"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/web/resultsview"
	"namebeta-mcp/tools/checkavailability"
	"namebeta-mcp/tools/internal/pricing"
)

// MaxRows is the maximum and the default of [Input.Limit].
const MaxRows = 60

const (
	maxNames       = 100
	maxTLDs        = 100
	maxAffixes     = 20
	maxInputLength = 253
	maxCandidates  = 1000

	// A call costs baseCost, plus 1 for each full candidatesPerCost candidates.
	baseCost          = 3
	candidatesPerCost = 100
)

// Input is the tool's arguments. A nil list of affixes means the default, and an empty one none.
type Input struct {
	Name          string   `json:"name,omitempty" jsonschema:"A word or short phrase."`
	Names         []string `json:"names,omitempty" jsonschema:"Several, best first."`
	TLDs          []string `json:"tlds,omitempty" jsonschema:"Suffixes such as co.uk, or @popular (default), @tech, @countries, @all."`
	LabelPrefixes []string `json:"label_prefixes,omitzero" jsonschema:"Such as get. [] for none."`
	LabelSuffixes []string `json:"label_suffixes,omitzero" jsonschema:"Such as hq. [] for none."`
	MaxPrice      float64  `json:"max_price,omitzero" jsonschema:"For the first year."`
	MaxRenewal    float64  `json:"max_renewal,omitzero" jsonschema:"For each later year."`
	Currency      string   `json:"currency,omitempty"`
	OnlyAvailable bool     `json:"only_available,omitzero"`
	Limit         int      `json:"limit,omitzero" jsonschema:"Stop at this many available names."`
}

// A Checker determines availability, as [availability.Checker] does.
type Checker interface {
	Parse(input string) (domain.Name, error)
	ClassifySuffix(suffix string) availability.Reason
	ClassifyUnregistered(name domain.Name) availability.Result
	Screen(ctx context.Context, names iter.Seq2[int, domain.Name], onResult func(int, availability.Result))
	Check(ctx context.Context, name domain.Name, options availability.CheckOptions) availability.Result
	EstimateQueryDuration(suffix string, queryCount int) (host string, duration time.Duration)
	Deadline() time.Duration
}

// Prices provides list prices.
type Prices interface {
	checkavailability.Prices

	// WaitUntilLoaded blocks until a price list is loaded, or a short timeout.
	WaitUntilLoaded(ctx context.Context)
}

type searcher struct {
	tlds    *tld.Table
	checker Checker
	prices  Prices
}

// New returns the tool.
func New(tlds *tld.Table, checker Checker, prices Prices) *mcpserver.Tool[Input, Output] {
	s := searcher{tlds, checker, prices}
	return &mcpserver.Tool[Input, Output]{
		Name:  "search_domains",
		Title: "Search for domain names",
		Description: "Find available domains for up to 100 name ideas in one call: tries each under many suffixes and with affixes, " +
			"up to 1,000 candidates, and returns the best with prices. For exact names, use check_availability.",
		Cost:                 baseCost,
		ComputeExtraCost:     s.computeExtraCost,
		View:                 resultsview.URI,
		CustomizeInputSchema: customizeInputSchema,
		Run:                  s.searchDomains,
		Text:                 formatText,
	}
}

func customizeInputSchema(s *jsonschema.Schema) {
	s.Properties["name"].MinLength, s.Properties["name"].MaxLength = new(1), new(maxInputLength)
	for property, maxItems := range map[string]int{"names": maxNames, "tlds": maxTLDs, "label_prefixes": maxAffixes, "label_suffixes": maxAffixes} {
		s.Properties[property].MaxItems, s.Properties[property].Items.MaxLength = new(maxItems), new(maxInputLength)
	}
	s.Properties["max_price"].ExclusiveMinimum, s.Properties["max_renewal"].ExclusiveMinimum = new(0.0), new(0.0)
	pricing.CustomizeCurrencySchema(s)
	limit := s.Properties["limit"]
	limit.Minimum, limit.Maximum, limit.Default = new(1.0), new(float64(MaxRows)), jsontext.Value(strconv.Itoa(MaxRows))
}

// computeExtraCost returns the quota cost that in adds to baseCost. It makes no lookup.
func (s searcher) computeExtraCost(in Input) int {
	query, err := s.parseQuery(in)
	if err != nil {
		return 0
	}
	candidates := s.planCandidates(in, query).candidates
	if hasPriceLimit(query) && s.prices.IsLoading() {
		// A list that loads before the search may exclude these, so they are not charged.
		candidates = slices.DeleteFunc(candidates, func(c candidate) bool {
			_, match := s.prices.FindBestOffer(c.name.Suffix(), query)
			return match != price.Matched
		})
	}
	return len(candidates) / candidatesPerCost
}
