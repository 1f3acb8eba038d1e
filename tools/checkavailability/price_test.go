package checkavailability

import (
	"strings"
	"testing"
	"time"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
	"namebeta-mcp/internal/price/pricetest"
)

func formatPricedRow(t *testing.T, catalog *price.Catalog, query price.Query, result availability.Result) string {
	t.Helper()
	name, err := domain.Parse("kettlory.com")
	if err != nil {
		t.Fatal(err)
	}
	text := FormatRows([]Row{NewPricer(catalog, query).BuildRow("kettlory.com", name, result)})
	text, _, _ = strings.Cut(text, "Checked at ")
	text = strings.TrimSuffix(text, "A premium name costs more than the list price. ")
	_, text, _ = strings.Cut(text, "()")
	return strings.TrimSpace(text)
}

func TestRowShowsTheOfferThatCostsLeastToKeep(t *testing.T) {
	flat := pricetest.NewSource("Flat", pricetest.Rows{"com": pricetest.NewRow("10", "10")})
	promo := pricetest.NewSource("Promo", pricetest.Rows{"com": pricetest.NewRow("1", "30")})
	promo.Attribution = "Survey, CC BY 4.0"
	catalog := pricetest.NewCatalog(t, flat, promo)
	available := availability.Result{Status: availability.Available}
	newQuotedResult := func(sourceID string, tier price.Tier, register, renew string) availability.Result {
		quote := &price.RegistrarQuote{SourceID: sourceID, FetchedAt: time.Now(), Tier: tier, Row: pricetest.NewRow(register, renew)}
		return availability.Result{Status: availability.Available, Quote: quote}
	}
	const flatPrice, premiumNote = ".com list price: 10.00 USD a year at Flat, renews at 10.00", "; premium, so list prices don't apply"
	for _, testCase := range []struct {
		name     string
		query    price.Query
		result   availability.Result
		expected string
	}{
		{"default", price.Query{}, available, flatPrice},
		{"currency", price.Query{Currency: money.EUR}, available, ".com list price: 8.00 EUR a year at Flat, renews at 8.00"},
		{"within a limit", price.Query{MaxRegister: 5}, available, ".com list price: 1.00 USD a year at Promo, renews at 30.00\nIncludes prices from Survey, CC BY 4.0"},
		{"over a limit", price.Query{MaxRenew: 9.99}, available, ""},
		{"taken", price.Query{}, availability.Result{Status: availability.Taken}, ""},
		{"likely premium", price.Query{}, availability.Result{Status: availability.Unconfirmed, Reason: availability.CommonWord},
			"; " + availability.CommonWord.Explain() + "; the list price is a lower bound\n" + flatPrice},
		{"cheaper quote", price.Query{}, newQuotedResult("promo", price.TierStandard, "9", "9"), "; quoted 9.00 USD a year at Promo, renews at 9.00\nIncludes prices from Survey, CC BY 4.0"},
		{"quote replaces its registrar's list", price.Query{}, newQuotedResult("flat", price.TierStandard, "12", "12"), "; quoted 12.00 USD a year at Flat, renews at 12.00"},
		{"quote without amounts", price.Query{}, newQuotedResult("flat", price.TierStandard, "", ""), flatPrice},
		{"premium", price.Query{}, newQuotedResult("flat", price.TierPremium, "900", "50"), "; premium; quoted 900.00 USD a year at Flat, renews at 50.00"},
		{"premium over a limit", price.Query{MaxRegister: 20}, newQuotedResult("flat", price.TierPremium, "900", "50"), premiumNote},
		{"premium without amounts", price.Query{}, newQuotedResult("flat", price.TierPremium, "", ""), premiumNote},
		{"premium at a removed source", price.Query{}, newQuotedResult("removed", price.TierPremium, "900", "50"), premiumNote},
	} {
		if actual := formatPricedRow(t, catalog, testCase.query, testCase.result); actual != testCase.expected {
			t.Errorf("%s: text = %q, expected %q", testCase.name, actual, testCase.expected)
		}
	}
}

func TestRowSaysWhenListsAreLoading(t *testing.T) {
	catalog := price.NewCatalog(tld.NewTable(tld.Options{}), []price.Source{pricetest.NewSource("Flat", nil)}, price.Options{})
	if actual := formatPricedRow(t, catalog, price.Query{}, availability.Result{Status: availability.Available}); !strings.Contains(actual, "still loading") {
		t.Errorf("text = %q, expected a note that lists are loading", actual)
	}
}
