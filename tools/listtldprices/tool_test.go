package listtldprices_test

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
	"namebeta-mcp/internal/price/pricetest"
	"namebeta-mcp/tools/listtldprices"
)

var tlds = tld.NewTable(tld.Options{})

type failingLister struct{}

func (failingLister) ListPrices(context.Context) (map[string]price.Row, error) {
	return nil, errors.New("returned HTTP 503")
}

var failingSource = price.Source{ID: "down", Registrar: "Down", Lister: failingLister{}}

func newCatalog(t *testing.T, extraSources ...price.Source) *price.Catalog {
	row := pricetest.NewRow
	return pricetest.NewCatalog(t, append(extraSources,
		pricetest.NewSource("Flat", pricetest.Rows{"com": row("10", "10"), "shop": row("20", "20"), "ai": row("70", "80"), "bank": row("900", "900"), "中国": row("40", "40")}),
		pricetest.NewSource("Promo", pricetest.Rows{"com": row("5", "15"), "shop": row("1", "25"), "google": row("1", "1")}))...)
}

func TestResultsAreRankedAndFiltered(t *testing.T) {
	tool := listtldprices.New(tlds, newCatalog(t))
	for _, testCase := range []struct {
		input    listtldprices.Input
		expected string
	}{
		{listtldprices.Input{}, "com Flat 30.00, shop Promo 51.00, xn--fiqs8s Flat 120.00, ai Flat 220.00, bank Flat 2700.00 of 5"},
		{listtldprices.Input{TLDs: []string{"@ALL"}, Limit: 1}, "com Flat 30.00 of 5"},
		{listtldprices.Input{Sort: price.SortByRegister, Limit: 2}, "shop Promo 51.00, com Promo 35.00 of 5"},
		{listtldprices.Input{Sort: price.SortByRenew, Limit: 2}, "com Flat 30.00, shop Flat 60.00 of 5"},
		{listtldprices.Input{MaxRenewal: 20}, "com Flat 30.00, shop Flat 60.00 of 2"},
		{listtldprices.Input{MaxPrice: 9}, "com Promo 35.00, shop Promo 51.00 of 2"},
		{listtldprices.Input{MaxPrice: 5, MaxRenewal: 10}, " of 0"},
		{listtldprices.Input{MaxRenewal: 16, Currency: "eur"}, "com Flat 24.00, shop Flat 48.00 of 2"},
		{listtldprices.Input{TLDs: []string{".AI", "ai", "@popular"}, Years: 1}, "shop Promo 1.00, com Promo 5.00, ai Flat 140.00 of 3"},
	} {
		output, err := tool.Call(t.Context(), testCase.input)
		var rows []string
		for _, row := range output.Results {
			rows = append(rows, fmt.Sprint(row.TLD, " ", row.Registrar, " ", row.Total))
		}
		if actual := fmt.Sprint(strings.Join(rows, ", "), " of ", output.Matched); err != nil || actual != testCase.expected {
			t.Errorf("Call(%+v) = %s, %v\nexpected %s", testCase.input, actual, err, testCase.expected)
		}
	}
}

func TestTextAccountsForEveryRequestedSuffix(t *testing.T) {
	tool := listtldprices.New(tlds, newCatalog(t, failingSource))
	output, err := tool.Call(t.Context(), listtldprices.Input{TLDs: []string{"ai", "bank", "io", "google", "@typo"}, MaxRenewal: 100})

	const expected = `.ai: 70.00, renews at 80.00, total 220.00 at Flat; 2 years at least
Showing 1 of 1 suffixes, lowest total first.
List prices in USD a year, before tax where that is known; totals cover 3 years. A premium name costs more.
Left out for their price: 1.
No known price: .io.
Skipped "google": the public can't register under this suffix.
Skipped "@typo": no such top-level domain.
Missing Down: returned HTTP 503.`
	if actual := tool.Text(output); err != nil || actual != expected {
		t.Errorf("text = %v\n%s\nexpected\n%s", err, actual, expected)
	}

	output, _ = tool.Call(t.Context(), listtldprices.Input{TLDs: []string{"bank", "xn--fiqs8s"}})
	if text := tool.Text(output); !strings.Contains(text, "; 中国") || !strings.Contains(text, "2700.00 at Flat; restricted: ") {
		t.Errorf("expected the Unicode form and the restriction in:\n%s", text)
	}
}

func TestCallFails(t *testing.T) {
	for _, testCase := range []struct {
		catalog  *price.Catalog
		input    listtldprices.Input
		expected nberrors.Reason
	}{
		{newCatalog(t), listtldprices.Input{TLDs: []string{"notatld"}}, nberrors.InvalidDomain},
		{newCatalog(t), listtldprices.Input{Currency: "RUB"}, nberrors.InvalidArguments},
		{newCatalog(t), listtldprices.Input{Sort: "name"}, nberrors.InvalidArguments},
		{newCatalog(t), listtldprices.Input{MaxRenewal: -1}, nberrors.InvalidArguments},
		{pricetest.NewCatalog(t, failingSource), listtldprices.Input{}, nberrors.PricesUnavailable},
	} {
		if _, err := listtldprices.New(tlds, testCase.catalog).Call(t.Context(), testCase.input); !nberrors.Is(err, testCase.expected) {
			t.Errorf("Call(%+v) = %v, expected %s", testCase.input, err, testCase.expected)
		}
	}
}

// BenchmarkRankAllFromDisk does the work of the tlds command: it reads four cached lists
// of 600 suffixes, of which two need conversion, then ranks and renders every suffix.
func BenchmarkRankAllFromDisk(b *testing.B) {
	var sources []price.Source
	for i, currency := range []money.Currency{money.USD, money.USD, money.EUR, money.EUR} {
		rows := pricetest.Rows{}
		for j, suffix := range tlds.ExpandPresets([]string{tld.PresetAll})[:600] {
			row := pricetest.NewRow(fmt.Sprintf("%d.49", 1+(i+j*7)%40), fmt.Sprintf("%d.99", 5+(i*11+j)%60))
			row.Currency, row.Transfer = currency, row.Renew
			rows[suffix] = row
		}
		sources = append(sources, pricetest.NewSource(fmt.Sprint("Registrar", i), rows))
	}
	options := price.Options{Exchange: pricetest.Exchange{}, CacheDirectory: b.TempDir()}
	price.NewCatalog(tlds, sources, options).Refresh(b.Context(), nil)

	b.ReportAllocs()
	for b.Loop() {
		catalog := price.NewCatalog(tlds, sources, options)
		catalog.Load()
		tool := listtldprices.New(tlds, catalog)
		output, err := tool.Call(b.Context(), listtldprices.Input{Sort: price.SortByRenew, Limit: listtldprices.MaxLimit})
		if _, marshalErr := json.Marshal(output); err != nil || marshalErr != nil || len(output.Results) != 600 || tool.Text(output) == "" {
			b.Fatalf("%d results, %v, %v", len(output.Results), err, marshalErr)
		}
	}
	if elapsed := b.Elapsed() / time.Duration(b.N); elapsed > 50*time.Millisecond {
		b.Errorf("%v per ranking, expected at most 50ms", elapsed)
	}
}
