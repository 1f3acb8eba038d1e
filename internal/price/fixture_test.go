package price_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"namebeta-mcp/internal/domain/domaintest"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
)

const day = 24 * time.Hour

var (
	tlds           = tld.NewTable(tld.Options{})
	errUnavailable = errors.New("returned HTTP 503")
)

type rows = map[string]price.Row

func newUSDRow(register, renew string) price.Row {
	return price.Row{Currency: money.USD, Register: money.ParseDecimal(register), Renew: money.ParseDecimal(renew)}
}

func modifyRow(row price.Row, edit func(*price.Row)) price.Row {
	edit(&row)
	return row
}

func withCurrency(c money.Currency, row price.Row) price.Row {
	row.Currency = c
	return row
}

// A fakeSource implements every source interface in memory.
type fakeSource struct {
	mutex          sync.Mutex
	rows           rows
	quote          price.Quote
	aggregatedRows []price.RegistrarRow
	day            time.Time
	err            error
	delay          time.Duration
	calls          int
}

func (f *fakeSource) runLocked(edit func()) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	edit()
}

func (f *fakeSource) getCallCount() (n int) {
	f.runLocked(func() { n = f.calls })
	return n
}

func (f *fakeSource) simulateRequest(ctx context.Context) (err error) {
	var delay time.Duration
	f.runLocked(func() { f.calls++; delay, err = f.delay, f.err })
	select {
	case <-time.After(delay):
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (f *fakeSource) ListPrices(ctx context.Context) (list rows, _ error) {
	f.runLocked(func() { list = maps.Clone(f.rows) })
	return list, f.simulateRequest(ctx)
}

func (f *fakeSource) FetchQuote(ctx context.Context, _ price.QuoteRequest) (price.Quote, error) {
	return f.quote, f.simulateRequest(ctx)
}

func (f *fakeSource) ListRegistrarPrices(ctx context.Context, _ string) ([]price.RegistrarRow, error) {
	return f.aggregatedRows, f.simulateRequest(ctx)
}

func (f *fakeSource) FetchRates(ctx context.Context) (money.Rates, time.Time, error) {
	date := f.day
	if date.IsZero() {
		date = time.Now()
	}
	return money.Rates{"EUR": money.ParseDecimal("1"), "USD": money.ParseDecimal("1.25"), "JPY": money.ParseDecimal("180")}, date, f.simulateRequest(ctx)
}

func newSource(registrar string) price.Source {
	id := strings.ToLower(registrar)
	return price.Source{ID: id, Registrar: registrar, Origin: id + ".test", URLTemplate: "https://" + id + ".test/?q={domain}"}
}

func newListSource(registrar string, f *fakeSource) price.Source {
	s := newSource(registrar)
	s.Lister = f
	return s
}

func newStaticListSource(registrar string, list rows) price.Source {
	return newListSource(registrar, &fakeSource{rows: list})
}

func newQuoteSource(registrar string, f *fakeSource) price.Source {
	s := newSource(registrar)
	s.Quoter = f
	return s
}

func newStaticQuoteSource(registrar string, tier price.Tier, row price.Row) price.Source {
	return newQuoteSource(registrar, &fakeSource{quote: price.Quote{Tier: tier, Row: row}})
}

// newLoadedCatalog returns a catalog that has refreshed its sources once.
func newLoadedCatalog(t testing.TB, sources ...price.Source) *price.Catalog {
	catalog := price.NewCatalog(tlds, sources, price.Options{Exchange: &fakeSource{}})
	catalog.Refresh(t.Context(), nil)
	return catalog
}

// startCatalog starts a catalog's background refresh, which ends with the test.
func startCatalog(t *testing.T, options price.Options, sources ...price.Source) *price.Catalog {
	catalog := price.NewCatalog(tlds, sources, options)
	var wg sync.WaitGroup
	wg.Go(func() { catalog.Run(t.Context()) })
	t.Cleanup(wg.Wait)
	return catalog
}

var threeYears = price.CompareOptions{Currency: money.USD, Years: 3}

func mustCompare(t testing.TB, catalog *price.Catalog, domain string, options price.CompareOptions) price.Comparison {
	t.Helper()
	return catalog.FetchQuotes(t.Context(), domaintest.MustParse(t, domain), price.FetchOptions{}).Compare(options)
}

// assertComparison checks a comparison, one line for each offer and then each missing source.
// A retryable one is marked with "!".
func assertComparison(t *testing.T, catalog *price.Catalog, domain string, options price.CompareOptions, expected ...string) {
	t.Helper()
	c := mustCompare(t, catalog, domain, options)
	var actual []string
	for _, o := range c.Offers {
		actual = append(actual, fmt.Sprintf("%s %s %s/%s = %s", o.Registrar, o.Kind, o.Register, o.Renew, options.ComputeTotal(o)))
	}
	for _, missing := range c.Missing {
		mark := map[bool]string{true: "!", false: ":"}[missing.Retryable]
		actual = append(actual, missing.Source+mark+" "+missing.Reason)
	}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Errorf("%s (-expected +actual):\n%s", domain, diff)
	}
}

func assertBestOffer(t *testing.T, catalog *price.Catalog, suffix, expected string) {
	t.Helper()
	actual := ""
	if s, match := catalog.FindBestOffer(suffix, price.Query{}); match == price.Matched {
		actual = fmt.Sprintf("%s %s/%s", s.Registrar, s.Register, s.Renew)
	}
	if actual != expected {
		t.Errorf("FindBestOffer(%s) = %q, expected %q", suffix, actual, expected)
	}
}
