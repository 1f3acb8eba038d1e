package feed_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/feed"
	"namebeta-mcp/internal/testenv"
)

const secret = "s3cr3t"

type sourceFactory func(feed.Client) price.Source

func newNamecheap(c feed.Client) price.Source {
	return feed.NewNamecheap(c, "ann", secret, "203.0.113.7")
}
func newSpaceship(c feed.Client) price.Source { return feed.NewSpaceship(c, "id", secret) }
func newNameCom(c feed.Client) price.Source   { return feed.NewNameCom(c, "ann", secret) }
func newGoDaddy(c feed.Client) price.Source   { return feed.NewGoDaddy(c, secret) }
func newDynadot(c feed.Client) price.Source   { return feed.NewDynadot(c, secret) }
func newNameSilo(c feed.Client) price.Source  { return feed.NewNameSilo(c, secret) }
func newVercel(c feed.Client) price.Source    { return feed.NewVercel(c, secret) }

var allSources = []sourceFactory{feed.NewPorkbun, feed.NewCloudflare, feed.NewOVH, feed.NewINWX, newNamecheap, newSpaceship, newNameCom, newGoDaddy, newDynadot, newNameSilo, newVercel, feed.NewNazhumi, feed.NewTLDCost}

func startServer(t testing.TB, handler http.HandlerFunc) feed.Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return feed.NewClient(server.Client().Transport, "test").WithBaseURL(server.URL)
}

func startStaticServer(t testing.TB, body string) feed.Client {
	return startServer(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })
}

// A responseScript maps each request, formatted as "METHOD URI BODY", to its response.
type responseScript map[string]string

func (s responseScript) startServer(t *testing.T, header ...string) feed.Client {
	return startServer(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		request := strings.TrimSpace(fmt.Sprintf("%s %s %s", r.Method, r.RequestURI, body))
		response, ok := s[request]
		if !ok {
			t.Errorf("unexpected request: %s", request)
		}
		for _, line := range header {
			if key, expected, _ := strings.Cut(line, ": "); r.Header.Get(key) != expected {
				t.Errorf("%s is %q, expected %q", key, r.Header.Get(key), expected)
			}
		}
		fmt.Fprint(w, response)
	})
}

func readFixture(t testing.TB, file string) string { return readFile(t, "testdata/"+file) }

func startSampleServer(t *testing.T, file string) feed.Client {
	return startStaticServer(t, readFile(t, testenv.FindSharedFile(t, "prices/samples/"+file)))
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// formatRow formats a row as "USD register/renew/transfer", with 0 for an absent price.
func formatRow(r price.Row) string {
	s := fmt.Sprintf("%s %s/%s/%s", r.Currency, r.Register, r.Renew, r.Transfer)
	if r.MinYears > 1 {
		s += fmt.Sprintf(" min %d", r.MinYears)
	}
	if !r.Fee.IsZero() {
		s += " fee " + r.Fee.String()
	}
	if !r.Promo.IsZero() {
		s += " promo " + r.Promo.String()
	}
	if !r.PromoEnds.IsZero() {
		s += " until " + r.PromoEnds.Format(time.DateOnly)
	}
	if !r.AsOf.IsZero() {
		s += " of " + r.AsOf.UTC().Format(time.DateTime)
	}
	if r.TermAmbiguous {
		s += " ambiguous"
	}
	return strings.TrimSpace(s)
}

type formattedRows = map[string]string

func mustListPrices(t *testing.T, source price.Source) formattedRows {
	t.Helper()
	rows, err := source.Lister.ListPrices(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	actual := formattedRows{}
	for suffix, row := range rows {
		actual[suffix] = formatRow(row)
	}
	return actual
}

func assertEqual[T any](t *testing.T, actual, expected T) {
	t.Helper()
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Errorf("(-expected +actual):\n%s", diff)
	}
}

func newQuoteRequest(t testing.TB, name string) price.QuoteRequest {
	t.Helper()
	n, err := domain.Parse(name)
	if err != nil {
		t.Fatal(err)
	}
	request := price.QuoteRequest{Name: n, Generic: len(n.TLD()) > 2, MinYears: 1}
	if n.TLD() == "ai" {
		request.MinYears = 2
	}
	return request
}

// fetchFormattedQuote uses the source's BatchChecker, or else its Quoter.
func fetchFormattedQuote(t *testing.T, source price.Source, domain string) string {
	t.Helper()
	if source.BatchChecker != nil {
		return checkFormattedNames(t, source, domain)[0]
	}
	quote, err := source.Quoter.FetchQuote(t.Context(), newQuoteRequest(t, domain))
	if err != nil {
		return "error: " + err.Error()
	}
	return formatQuote(quote)
}

// checkFormattedNames returns the quote for each name, or one error.
func checkFormattedNames(t *testing.T, source price.Source, names ...string) (formatted []string) {
	t.Helper()
	var requests []price.QuoteRequest
	for _, name := range names {
		requests = append(requests, newQuoteRequest(t, name))
	}
	quotes, err := source.BatchChecker.CheckNames(t.Context(), requests)
	if err != nil {
		return []string{"error: " + err.Error()}
	}
	for _, quote := range quotes {
		formatted = append(formatted, formatQuote(quote))
	}
	return formatted
}

func formatQuote(q price.Quote) string {
	availability := []string{price.Registrable: "yes, ", price.NotRegistrable: "no, "}[q.Availability]
	tier := []string{price.TierUnknown: "unknown", price.TierStandard: "standard", price.TierPremium: "premium", price.TierNotForSale: "not for sale"}[q.Tier]
	return strings.TrimSuffix(availability+tier+" "+formatRow(q.Row), " 0/0/0")
}
