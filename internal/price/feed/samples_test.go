package feed_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"namebeta-mcp/internal/price/feed"
	"namebeta-mcp/internal/testenv"
)

func TestRecordedLists(t *testing.T) {
	for _, tt := range []struct {
		file      string
		newSource sourceFactory
		expected  formattedRows // a subset of the rows
	}{
		{"porkbun/pricing-get.2025-03-22.json", feed.NewPorkbun, formattedRows{"security": "USD 2060.23/2060.23/2060.23"}},
		{"porkbun/pricing-get.2024-08-20.json", feed.NewPorkbun, formattedRows{"com.mx": "USD 11.33/20.14/20.98"}},
		{"inwx/pricelist-de.2026-11.excerpt.csv", feed.NewINWX, formattedRows{"online": "EUR 2.5/41.5/41.5", "ai": "EUR 110.19/110.19/220.38 min 2"}},
		{"namecheap/getPricing-register-com.fixture.xml", newNamecheap, formattedRows{"com": "USD 10.28/0/0 fee 0.2"}},
		{"namecheap/getPricing-edge-cases.fixture.xml", newNamecheap, formattedRows{"com": "USD 8.88/11/0", "net": "USD 0/0/0", "org": "USD 0/0/0"}},
		{"namesilo/getPrices.docexample.xml", newNameSilo, formattedRows{"com": "USD 10/11.95/10.4 ambiguous"}},
	} {
		actual := mustListPrices(t, tt.newSource(startSampleServer(t, tt.file)))
		for suffix, expected := range tt.expected {
			if actual[suffix] != expected {
				t.Errorf("%s: .%s is %s, expected %s", tt.file, suffix, actual[suffix], expected)
			}
		}
	}
}

func TestRecordedQuotes(t *testing.T) {
	for _, tt := range []struct {
		file             string
		newSource        sourceFactory
		domain, expected string
	}{
		{"godaddy/v3-check-availability.docexample.json", newGoDaddy, "coffee24x7x365.com", "standard USD 11.99/22.99/0 fee 0.2"},
		{"namecheap/domains-check-premium.docexample.xml", newNamecheap, "us.xyz", "yes, premium USD 13000/13000/13000 ambiguous"},
		{"namecheap/domains-check.fixture.xml", newNamecheap, "example.net", "no, not for sale"},
		{"namecheap/error-rate-limit.fixture.xml", newNamecheap, "example.net", "error: rate limit exceeded"},
		{"namesilo/checkRegisterAvailability.docexample.xml", newNameSilo, "namesilo.org", "standard USD 19.99/0/0"},
		{"namesilo/checkRegisterAvailability.docexample.xml", newNameSilo, "namesilo.net", "not for sale"},
		{"spaceship/domains-pricing-query.docexample.json", removeBatchChecker(newSpaceship), "rare.io", "premium USD 999.99/999.99/0"},
		{"spaceship/domains-pricing-query.docexample.json", removeBatchChecker(newSpaceship), "shop.example", "unknown"},
		{"vercel/domains-search.2026-11-21.json", newVercel, "acme-zzqx-test-123.io", "yes, standard USD 14.99/46/0"},
	} {
		if actual := fetchFormattedQuote(t, tt.newSource(startSampleServer(t, tt.file)), tt.domain); actual != tt.expected {
			t.Errorf("%s: %s is %s, expected %s", tt.file, tt.domain, actual, tt.expected)
		}
	}
}

func TestRecordedVercelListPrice(t *testing.T) {
	search := readFile(t, testenv.FindSharedFile(t, "prices/samples/vercel/domains-search.2026-11-21.json"))
	listed := readFile(t, testenv.FindSharedFile(t, "prices/samples/vercel/tld-price-ai.2026-11-21.excerpt.json"))
	c := startServer(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, map[string]string{http.MethodPost: search, http.MethodGet: listed}[r.Method])
	})
	assertEqual(t, fetchFormattedQuote(t, newVercel(c), "acme.io"), "no, unknown")
	assertEqual(t, fetchFormattedQuote(t, removeBatchChecker(newVercel)(c), "acme.io"), "unknown USD 80/80/0 min 2")
}

func TestRecordedRates(t *testing.T) {
	rates, day, err := feed.NewECB(startSampleServer(t, "ecb/eurofxref-daily.2026-05-28.xml")).FetchRates(t.Context())
	assertEqual(t, fmt.Sprintln(len(rates), rates["IDR"], day.Format(time.DateOnly), err), "30 20737.51 2026-05-28 <nil>\n")
}
