package compareprices_test

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/lookup/aftermarket"
	"namebeta-mcp/internal/mcpserver"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
	"namebeta-mcp/internal/testenv"
	"namebeta-mcp/tools/compareprices"
)

var tlds = tld.NewTable(tld.Options{})

// The fakes choose their result by the name's label.
type fakeChecker struct{}

func (fakeChecker) Parse(input string) (domain.Name, error) {
	n, err := domain.Parse(input)
	if _, exists := tlds.Lookup(n.Suffix()); !exists {
		return n, availability.ErrUnknownTLD
	}
	return n, err
}

func (fakeChecker) Check(_ context.Context, n domain.Name, options availability.CheckOptions) availability.Result {
	result := availability.Result{Status: availability.Available, CheckedAt: time.Now()}
	switch n.Label() {
	case "taken":
		if result.Status = availability.Taken; !options.Fresh {
			result.Stale, result.CheckedAt = true, time.Now().Add(-2*time.Hour)
		}
	case "silent":
		result.Status, result.Reason = availability.Unknown, availability.RegistryTimeout
	case "reserved":
		result.Status, result.Reason, result.Restriction = availability.Reserved, availability.RegistryReserved, "Banks only"
	case "qz":
		result.Status, result.Reason = availability.Unconfirmed, availability.ShortLabel
	case "checked":
		result.Quote = &price.RegistrarQuote{SourceID: "elm", FetchedAt: time.Now(), Tier: price.TierPremium, Row: newRow(money.USD, "900", "900", "")}
	case "slow":
		time.Sleep(2 * time.Second)
	}
	return result
}

func (fakeChecker) LookupListing(_ context.Context, n domain.Name, _ availability.Result) *aftermarket.Listing {
	if n.ASCII() != "taken.com" {
		return nil
	}
	return &aftermarket.Listing{Status: aftermarket.StatusForSale, Marketplace: "Market", Price: 2500, Currency: "EUR"}
}

type fakeQuoter struct{}

func (fakeQuoter) FetchQuote(_ context.Context, request price.QuoteRequest) (price.Quote, error) {
	switch request.Name.Label() {
	case "premium":
		return price.Quote{Tier: price.TierPremium, Row: newRow(money.USD, "2,500", "40", "")}, nil
	case "taken", "silent", "withheld":
		return price.Quote{Tier: price.TierNotForSale}, nil
	case "slow":
		time.Sleep(2 * time.Second)
	}
	return price.Quote{}, nil
}

type fakeLister map[string]price.Row

func (l fakeLister) ListPrices(context.Context) (map[string]price.Row, error) {
	if l == nil {
		return nil, errors.New("returned HTTP 503")
	}
	return l, nil
}

type fakeExchange struct{ err error }

func (e fakeExchange) FetchRates(context.Context) (money.Rates, time.Time, error) {
	return money.Rates{money.EUR: money.ParseDecimal("1"), money.USD: money.ParseDecimal("1.25")}, time.Now(), e.err
}

func newRow(c money.Currency, register, renew, transfer string) price.Row {
	return price.Row{Currency: c, Register: money.ParseDecimal(register), Renew: money.ParseDecimal(renew), Transfer: money.ParseDecimal(transfer)}
}

func newSource(registrar string, l price.Lister) price.Source {
	id := strings.ToLower(registrar)
	return price.Source{ID: id, Registrar: registrar, Origin: "api." + id + ".test", URLTemplate: "https://" + id + ".test/{domain}", Lister: l}
}

func newFakeSources() []price.Source {
	sale := newRow(money.EUR, "9", "13.49", "9.99")
	sale.Promo = money.ParseDecimal("1.99")
	alder := newSource("Alder", fakeLister{"com": newRow(money.USD, "11.08", "11.08", "11.08"), "ai": newRow(money.USD, "82.70", "82.70", "165.09")})
	birch, cedar := newSource("Birch", fakeLister{"com": sale}), newSource("Cedar", fakeLister{"com": newRow(money.USD, "15", "10", "")})
	elm := newSource("Elm", nil)
	alder.FeeIncluded, birch.Tax, elm.Quoter = true, price.TaxExcluded, fakeQuoter{}
	return []price.Source{alder, birch, cedar, newSource("Down", fakeLister(nil)), elm}
}

type fakeMultiLister map[string][]price.RegistrarRow

func (l fakeMultiLister) ListAllPrices(context.Context) (map[string][]price.RegistrarRow, error) {
	return l, nil
}

// newIndirectSource lists .de at more registrars than the text describes in full.
func newIndirectSource() price.Source {
	var rows []price.RegistrarRow
	for i, registrar := range []string{"Fir", "Gum", "Hazel", "Ivy"} {
		row := newRow(money.EUR, "11.90", "11.90", "")
		row.Tax, row.VATPercent, row.Setup = price.TaxIncluded, money.ParseDecimal("19"), money.NewDecimal(int64(119*i), 2)
		rows = append(rows, price.RegistrarRow{ID: registrar, Registrar: registrar, URL: "https://" + registrar + ".test/", Row: row})
	}
	return price.Source{ID: "survey", Registrar: "Survey", Origin: "survey.test", Indirect: true, Attribution: "Survey, CC BY 4.0", MultiLister: fakeMultiLister{"de": rows}}
}

func newTool(t testing.TB, sources ...price.Source) *mcpserver.Tool[compareprices.Input, compareprices.Output] {
	catalog := price.NewCatalog(tlds, sources, price.Options{Exchange: fakeExchange{}})
	catalog.Refresh(t.Context(), nil)
	return compareprices.New(fakeChecker{}, catalog)
}

func TestOutputMatchesGoldenFiles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // for a fixed date
		tool := newTool(t, append(newFakeSources(), newIndirectSource())...)
		var texts []string
		for i, input := range []compareprices.Input{
			{Domain: "https://www.Shop.com/"}, {Domain: "shop。ai", Currency: "eur", Years: 1},
			{Domain: "premium.com"}, {Domain: "withheld.com"}, {Domain: "taken.ai"}, {Domain: "silent.ai"}, {Domain: "reserved.bank"},
			{Domain: "taken.com", Years: 1, Fresh: true}, {Domain: "reserved.com"}, {Domain: "qz.com"}, {Domain: "checked.com"}, {Domain: "küche.de", Currency: "EUR"},
		} {
			output, err := tool.Call(t.Context(), input)
			if err != nil {
				t.Fatalf("%+v: %v", input, err)
			}
			texts = append(texts, tool.Text(output))
			if i == 0 {
				encoded, _ := json.Marshal(output, jsontext.WithIndent("  "))
				testenv.AssertGolden(t, "testdata/output.json", append(encoded, '\n'))
			}
		}
		testenv.AssertGolden(t, "testdata/texts.txt", []byte(strings.Join(texts, "\n\n========\n\n")+"\n"))
	})
}

func TestInvalidArgumentsAreRejected(t *testing.T) {
	const invalid = "MCP error -32602: Input validation error: Invalid arguments for tool compare_prices: "
	tool := newTool(t, newFakeSources()...)
	for input, expected := range map[compareprices.Input]string{
		{Domain: "kettlory"}:                  invalid + "A full domain name is required at domain",
		{Domain: "kettlory."}:                 invalid + "A full domain name is required at domain",
		{Domain: "a.nosuchtld"}:               "Invalid domain format",
		{Domain: "a.com", Years: 11}:          invalid + "Too big: expected number to be <=10 at years",
		{Domain: "a.com", Currency: "dollar"}: invalid + "A three-letter currency code such as EUR is required at currency",
		{Domain: "a.com", Currency: "abc"}:    invalid + `Unknown currency "abc": expected an ISO 4217 code such as USD or EUR at currency`,
		{Domain: "a.com", Currency: "rub"}:    invalid + `Unsupported currency "RUB": expected one with an ECB exchange rate, such as USD, EUR or GBP at currency`,
	} {
		if _, err := tool.Call(t.Context(), input); err == nil || err.Error() != expected || nberrors.From(err).Detail().Retryable {
			t.Errorf("%+v: %v\nexpected, not retryable: %s", input, err, expected)
		}
	}
}

func TestFailureOfAllSourcesIsRetryable(t *testing.T) {
	_, err := newTool(t, newSource("A", fakeLister(nil)), newSource("B", fakeLister(nil))).Call(t.Context(), compareprices.Input{Domain: "shop.com"})

	const expected = "No price source answered. A: returned HTTP 503. B: returned HTTP 503. Try again shortly."
	if !nberrors.Is(err, nberrors.PricesUnavailable) || err.Error() != expected {
		t.Errorf("actual %v, expected %s", err, expected)
	}
}

func TestMissingRatesAreRetryableUnlessDisabled(t *testing.T) {
	for _, rates := range []price.Exchange{fakeExchange{errors.New("is down")}, nil} {
		catalog := price.NewCatalog(tlds, newFakeSources()[:3], price.Options{Exchange: rates})
		catalog.Refresh(t.Context(), nil)

		_, err := compareprices.New(fakeChecker{}, catalog).Call(t.Context(), compareprices.Input{Domain: "shop.com", Currency: "GBP"})

		if nberrors.Is(err, nberrors.PricesUnavailable) != (rates != nil) {
			t.Errorf("with the exchange %v, the error is %v", rates, err)
		}
	}
}

func TestNoSourcesIsNotAnError(t *testing.T) {
	tool := newTool(t)
	output, err := tool.Call(t.Context(), compareprices.Input{Domain: "shop.com"})
	if expected := "\nNo price source is enabled."; err != nil || !strings.HasSuffix(tool.Text(output), expected) {
		t.Errorf("actual %q, %v; expected %q", tool.Text(output), err, expected)
	}
}

func TestCheckAndQuotesRunConcurrently(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tool, start := newTool(t, newFakeSources()...), time.Now()
		if _, err := tool.Call(t.Context(), compareprices.Input{Domain: "slow.com"}); err != nil || time.Since(start) != 2*time.Second {
			t.Errorf("took %v (%v), expected 2s", time.Since(start), err)
		}
	})
}

// BenchmarkWarmComparison covers all but the availability check: validation,
// ranking four lists, of which two need converting, and both renderings.
func BenchmarkWarmComparison(b *testing.B) {
	tool := newTool(b, append(newFakeSources()[:3], newSource("Fir", fakeLister{"com": newRow(money.EUR, "15.50", "15.50", "15.50")}))...)
	b.ReportAllocs()
	for b.Loop() {
		output, err := tool.Call(b.Context(), compareprices.Input{Domain: "shop.com"})
		if _, marshalErr := json.Marshal(output); err != nil || marshalErr != nil || len(output.Offers) != 4 || tool.Text(output) == "" {
			b.Fatalf("%d offers, %v, %v", len(output.Offers), err, marshalErr)
		}
	}
	if each := b.Elapsed() / time.Duration(b.N); each > time.Millisecond {
		b.Errorf("%v a comparison, over the budget of 1ms", each)
	}
}
