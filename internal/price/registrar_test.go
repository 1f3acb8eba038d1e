package price_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
)

type registrarRows map[string][]price.RegistrarRow

func (r registrarRows) ListAllPrices(context.Context) (map[string][]price.RegistrarRow, error) {
	return r, nil
}

func newRegistrarRow(registrar, register, renew string) price.RegistrarRow {
	return price.RegistrarRow{ID: registrar, Registrar: registrar, Row: newUSDRow(register, renew)}
}

func newSurveySource(rows ...price.RegistrarRow) price.Source {
	return price.Source{ID: "survey", Registrar: "Survey", Indirect: true, MultiLister: registrarRows{"com": rows}}
}

func TestOneOfferPerRegistrarByPrecedence(t *testing.T) {
	newMirror := func(registrar, amount string) price.Source {
		source := newStaticListSource(registrar, rows{"com": newUSDRow(amount, amount)})
		source.Indirect = true
		return source
	}
	survey := newSurveySource(
		newRegistrarRow("OWN", "99", "99"), newRegistrarRow("Stale", "12", "12"), newRegistrarRow("Current", "1", "1"),
		newRegistrarRow("Disabled", "1", "1"), newRegistrarRow("Deal.com", "50", "50"))
	survey.ExcludedRegistrars = []string{"disabled"}
	file := price.Source{ID: "file", Registrar: "File", OperatorRows: registrarRows{"com": {newRegistrarRow("deal-com", "15", "15")}}}
	catalog := newLoadedCatalog(t, survey, newMirror("Stale", "10"), newMirror("Current", "13"), file,
		newStaticListSource("Own", rows{"com": newUSDRow("14", "14")}), newStaticListSource("Deal.com", rows{"com": newUSDRow("20", "20")}))

	assertComparison(t, catalog, "shop.com", threeYears,
		"Stale list 12.00/12.00 = 36.00", "Current list 13.00/13.00 = 39.00", "Own list 14.00/14.00 = 42.00", "Deal.com list 15.00/15.00 = 45.00")
	assertBestOffer(t, catalog, "com", "Stale 12.00/12.00")
}

func TestOperatorRowsDoNotExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		row := newRegistrarRow("Deal", "5", "5")
		row.AsOf = time.Now()
		catalog := price.NewCatalog(tlds, []price.Source{{ID: "file", OperatorRows: registrarRows{"com": {row}}}}, price.Options{})
		time.Sleep(400 * day)
		assertBestOffer(t, catalog, "com", "Deal 5.00/5.00")
	})
}

func TestMultiRegistrarListIsReadBackFromDisk(t *testing.T) {
	row := newRegistrarRow("Gross", "11.90", "23.80")
	row.Tax, row.VATPercent, row.Setup = price.TaxIncluded, money.ParseDecimal("19"), money.ParseDecimal("1.19")
	sources, options := []price.Source{newSurveySource(row)}, price.Options{CacheDirectory: t.TempDir()}
	price.NewCatalog(tlds, sources, options).Refresh(t.Context(), nil)

	catalog := price.NewCatalog(tlds, sources, options)
	if !catalog.IsLoading() || catalog.SellsSuffix("com") {
		t.Error("before Load, expected IsLoading and no suffix")
	}
	catalog.Load()

	assertBestOffer(t, catalog, "com", "Gross 11.00/20.00")
	if catalog.IsLoading() || !catalog.SellsSuffix("com") || catalog.SellsSuffix("net") {
		t.Error("after Load, expected .com only, and not IsLoading")
	}
}

func TestRenewalBasisIgnoresTheFirstYear(t *testing.T) {
	catalog := newLoadedCatalog(t, newStaticListSource("Promo", rows{"com": newUSDRow("2", "25")}), newStaticListSource("Flat", rows{"com": newUSDRow("20", "20")}))
	assertComparison(t, catalog, "shop.com", price.CompareOptions{Years: 1, Basis: price.BasisRenew}, "Flat list 20.00/20.00 = 20.00", "Promo list 2.00/25.00 = 25.00")
}

type panickingLister struct{}

func (panickingLister) ListPrices(context.Context) (rows, error) { panic("key=s3cr3t") }

func TestPanicInAListReaderFailsOnlyThatList(t *testing.T) {
	catalog := newLoadedCatalog(t, price.Source{ID: "bug", Registrar: "Bug", Lister: panickingLister{}}, newStaticListSource("A", rows{"com": newUSDRow("1", "1")}))
	assertComparison(t, catalog, "shop.com", threeYears, "A list 1.00/1.00 = 3.00", "Bug! internal error in the price reader")
}
