// Package pricetest builds a production catalog from prices in memory.
package pricetest

import (
	"context"
	"strings"
	"testing"
	"time"

	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
)

// Rows is a price list by suffix.
type Rows map[string]price.Row

// ListPrices implements price.Lister.
func (r Rows) ListPrices(context.Context) (map[string]price.Row, error) { return r, nil }

// NewRow returns a row in USD.
func NewRow(register, renew string) price.Row {
	return price.Row{Currency: money.USD, Register: money.ParseDecimal(register), Renew: money.ParseDecimal(renew)}
}

// NewSource returns the source of one registrar, whose ID is its name in lower case.
func NewSource(registrar string, rows Rows) price.Source {
	id := strings.ToLower(registrar)
	return price.Source{ID: id, Registrar: registrar, Origin: id + ".test", URLTemplate: "https://" + id + ".test/", Lister: rows}
}

// NewCatalog returns a catalog that has loaded sources and the rates of Exchange.
func NewCatalog(t testing.TB, sources ...price.Source) *price.Catalog {
	catalog := price.NewCatalog(tld.NewTable(tld.Options{}), sources, price.Options{Exchange: Exchange{}})
	catalog.Refresh(t.Context(), nil)
	return catalog
}

// Exchange has fixed rates, in which 1 EUR is 1.25 USD.
type Exchange struct{}

// FetchRates implements price.Exchange.
func (Exchange) FetchRates(context.Context) (money.Rates, time.Time, error) {
	return money.Rates{money.EUR: money.ParseDecimal("1"), money.USD: money.ParseDecimal("1.25")}, time.Now(), nil
}
