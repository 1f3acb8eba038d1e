package checkavailability

import (
	"strings"
	"testing"
	"time"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/availability/availabilitytest"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/pricetest"
)

// newAIPrices returns a catalog with a price for .ai only.
func newAIPrices(t *testing.T) *price.Catalog {
	return pricetest.NewCatalog(t, pricetest.NewSource("Acme", pricetest.Rows{"ai": pricetest.NewRow("70", "80.5")}))
}

func TestCallReturnsOneRowPerInputInOrder(t *testing.T) {
	tool := New(availabilitytest.Start(t, 0, nil).Checker, newAIPrices(t))

	out, err := tool.Call(t.Context(), Input{Domains: []string{
		"shop.ai", "SHOP.ai", "taken-shop.ai", "held-shop", "reserved-shop.org", "garbled-shop.org",
		"küche.de", "shop.bank", "x.dev", "!!!\x1b[2J\n.", "shop.notatld",
	}})
	if err != nil {
		t.Fatal(err)
	}

	actual, _, _ := strings.Cut(tool.Text(out), "Checked at ")
	expected := `shop.ai: available (whois)
shop.ai (for "SHOP.ai"): available (whois)
taken-shop.ai: taken (dns)
held-shop.com (for "held-shop"): taken (rdap); phase: hold
reserved-shop.org: reserved (rdap); the registry withholds this name
garbled-shop.org: unknown (rdap); the registry's response was empty or unrecognized; try again
xn--kche-0ra.de = küche.de: available (rdap)
shop.bank: available (rdap); restricted: Only verified members of the banking or insurance trade
x.dev: unconfirmed (rdap); not registered, but names this short are likely reserved or premium; ask a registrar; DNS did not find it, which is a good sign but not an answer
2j.com (for "!!!\x1b[2J\n."): unconfirmed (rdap); not registered, but names this short are likely reserved or premium; ask a registrar; DNS did not find it, which is a good sign but not an answer
"shop.notatld": invalid, no such top-level domain
.ai list price: 70.00 USD a year at Acme, renews at 80.50, 2 years at least
A premium name costs more than the list price. `
	if actual != expected {
		t.Errorf("text =\n%s\nexpected\n%s", actual, expected)
	}
	for _, row := range out.Results {
		if (row.Price != nil) != (row.Domain == "shop.ai") || time.Since(row.CheckedAt) > time.Minute {
			t.Errorf("row = %+v", row)
		}
	}
}

func TestCallFailsIfNoRowHasResult(t *testing.T) {
	tool := New(availabilitytest.Start(t, 0, nil).Checker, newAIPrices(t))
	for _, testCase := range []struct {
		domains []string
		reason  nberrors.Reason
		text    string
	}{
		{[]string{"!!!", "shop.notatld"}, nberrors.InvalidDomain, "Invalid domain format"},
		{[]string{"!!!", "garbled-shop.com"}, nberrors.LookupFailed, "try again"},
		{make([]string, 21), nberrors.InvalidArguments, "check_availability: Too big: expected array to have <=20 items at domains"},
		{nil, nberrors.InvalidArguments, "Too small: expected array to have >=1 items at domains"},
	} {
		_, err := tool.Call(t.Context(), Input{Domains: testCase.domains})
		if !nberrors.Is(err, testCase.reason) || !strings.Contains(err.Error(), testCase.text) {
			t.Errorf("Call(%q) = %v, expected %s with %q", testCase.domains, err, testCase.reason, testCase.text)
		}
	}
}

func TestFormatRowsShowsTimeOfOldResult(t *testing.T) {
	now := time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)
	actual := FormatRows([]Row{
		{Input: "a.com", Domain: "a.com", Status: availability.Taken, Source: "dns", CheckedAt: now.Add(-2 * time.Hour), Stale: true},
		{Input: "b.com", Domain: "b.com", Status: availability.Taken, Source: "dns", CheckedAt: now},
	})
	expected := "a.com: taken (dns); stale, being refreshed; as of 2027-01-02T10:00:00Z\nb.com: taken (dns)\nChecked at 2027-01-02T12:00:00Z."
	if actual != expected {
		t.Errorf("FormatRows = %q, expected %q", actual, expected)
	}
}
