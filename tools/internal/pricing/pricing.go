// Package pricing holds the arguments and text that every tool with prices shares.
package pricing

import (
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strconv"

	"github.com/google/jsonschema-go/jsonschema"

	"namebeta-mcp/internal/mcpserver"
	"namebeta-mcp/internal/mcpserver/schema"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
)

// CustomizeCurrencySchema sets the pattern and the default of the property "currency".
func CustomizeCurrencySchema(inputSchema *jsonschema.Schema) {
	currency := inputSchema.Properties["currency"]
	schema.SetPattern(currency, `^[A-Za-z]{3}$`, "A three-letter currency code such as EUR is required")
	currency.Default = jsontext.Value(`"USD"`)
}

// CustomizeYearsSchema sets the range and the default of the property "years".
func CustomizeYearsSchema(inputSchema *jsonschema.Schema) {
	years := inputSchema.Properties["years"]
	years.Minimum, years.Maximum = new(1.0), new(float64(price.MaxYears))
	years.Default = jsontext.Value(strconv.Itoa(price.DefaultYears))
}

// A CurrencyChecker rejects a currency that has no exchange rate, as [price.Catalog] does.
type CurrencyChecker interface {
	CheckCurrency(currency money.Currency) error
}

// ParseCurrency parses the argument "currency", in which "" means USD. Its error is
// an argument error. While no rates are loaded, it accepts every ISO 4217 code.
func ParseCurrency(checker CurrencyChecker, code string) (money.Currency, error) {
	currency, err := money.ParseCurrency(cmp.Or(code, string(money.USD)))
	if err != nil {
		return "", mcpserver.NewArgumentError("currency",
			fmt.Sprintf("Unknown currency %q: expected an ISO 4217 code such as USD or EUR", code))
	}
	if checker.CheckCurrency(currency) != nil {
		return "", mcpserver.NewArgumentError("currency",
			fmt.Sprintf("Unsupported currency %q: expected one with an ECB exchange rate, such as USD, EUR or GBP", currency))
	}
	return currency, nil
}

// FormatSourceNotes returns a sentence for each distinct attribution that is not empty, and one if isLoading.
func FormatSourceNotes(attributions []string, isLoading bool) []string {
	var notes []string
	slices.Sort(attributions)
	for _, attribution := range slices.Compact(attributions) {
		if attribution != "" {
			notes = append(notes, "Includes prices from "+attribution)
		}
	}
	if isLoading {
		notes = append(notes, "Some price lists are still loading, so prices may be missing or not the lowest.")
	}
	return notes
}

// FormatYears returns "1 year" or "3 years".
func FormatYears(count int) string {
	if count == 1 {
		return "1 year"
	}
	return strconv.Itoa(count) + " years"
}
