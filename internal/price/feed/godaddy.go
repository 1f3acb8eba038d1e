package feed

import (
	"context"
	"slices"
	"time"

	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
	"namebeta-mcp/internal/ratelimit"
)

// The inventories of a new registration.
const (
	godaddyStandard = "REGISTRY"
	godaddyPremium  = "REGISTRY_PREMIUM"
)

// icannFee is in USD per year, since July 2025.
var icannFee = money.NewDecimal(20, 2)

// NewGoDaddy returns the source for GoDaddy's batch checks. GoDaddy publishes no price list.
func NewGoDaddy(client Client, token string) price.Source {
	const host = "api.godaddy.com"
	return price.Source{
		ID: "godaddy", Registrar: "GoDaddy", Origin: host,
		URLTemplate:  "https://www.godaddy.com/domainsearch/find?domainToCheck={domain}",
		Tax:          price.TaxExcluded,
		BatchChecker: godaddy{client.withHost(host, newBearerHeader(token))}, MaxBatchSize: 25,
		RateLimit: ratelimit.Limit{Interval: 2500 * time.Millisecond, Burst: 20}, // about 600 in 23 minutes
	}
}

type godaddy struct{ Client }

// A godaddyTerm's amounts are in minor units, and cover its whole period.
type godaddyTerm struct {
	Term         string         `json:"term"`
	Period       int            `json:"period"`
	Price        *godaddyAmount `json:"price"`
	RenewalPrice *godaddyAmount `json:"renewalPrice"`
	Fees         []struct{}     `json:"fees"`
}

type godaddyAmount struct {
	CurrencyCode string `json:"currencyCode"`
	Value        int64  `json:"value"`
}

type godaddyItem struct {
	Domain     string        `json:"domain"`
	Inventory  string        `json:"inventory"`
	Available  bool          `json:"available"`
	Definitive bool          `json:"definitive"` // from the registry, not from a copy of its zone
	Prices     []godaddyTerm `json:"prices"`
	Error      *struct{}     `json:"error"`
}

func (g godaddy) CheckNames(ctx context.Context, requests []price.QuoteRequest) ([]price.Quote, error) {
	body := struct {
		Domains     []string `json:"domains"`
		OptimizeFor string   `json:"optimizeFor"`
	}{listASCIINames(requests), "ACCURACY"}
	var response struct {
		Items []godaddyItem `json:"items"`
	}
	if err := g.fetchJSON(ctx, request{path: "/v3/domains/check-availability", body: body}, &response); err != nil {
		return nil, err
	}
	return matchQuotes(requests, response.Items)
}

func (item godaddyItem) getName() string { return item.Domain }

func (item godaddyItem) toQuote(request price.QuoteRequest) price.Quote {
	switch {
	case item.Error != nil || !item.Available && !item.Definitive:
		return price.Quote{}
	case !item.Available:
		return price.Quote{Availability: price.NotRegistrable, Tier: price.TierNotForSale}
	case !slices.Contains([]string{"", godaddyStandard, godaddyPremium}, item.Inventory): // a resale, such as PREMIUM
		return price.Quote{Availability: price.NotRegistrable}
	}
	quote := price.Quote{Tier: getTier(item.Inventory == godaddyPremium)}
	if item.Definitive && item.Inventory != "" {
		quote.Availability = price.Registrable
	}
	getYears := func(term godaddyTerm) int { return term.Period }
	term := findShortestTerm(item.Prices, getYears, func(term godaddyTerm) bool {
		return (term.Term == "" || term.Term == "YEAR") && term.Period >= request.MinYears
	})
	if quote.Tier == price.TierPremium && len(term.Fees) > 0 { // a one-time fee, which Row cannot represent
		return quote
	}
	if quote.Row = term.toRow(); request.Generic && quote.Currency == money.USD { // the fee in other currencies is unknown
		quote.Fee = icannFee
	}
	return quote
}

func (t godaddyTerm) toRow() price.Row {
	if t.RenewalPrice == nil { // omitted when it equals the price
		t.RenewalPrice = t.Price
	}
	if t.Price == nil || t.Price.CurrencyCode != t.RenewalPrice.CurrencyCode {
		return price.Row{}
	}
	currency, err := money.ParseCurrency(t.Price.CurrencyCode)
	if err != nil {
		return price.Row{}
	}
	return price.Row{
		Currency: currency, MinYears: t.Period,
		Register: money.FromMinorUnits(t.Price.Value, currency).DivideByYears(t.Period),
		Renew:    money.FromMinorUnits(t.RenewalPrice.Value, currency).DivideByYears(t.Period),
	}
}
