package money_test

import (
	"encoding/json/v2"
	"fmt"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"namebeta-mcp/internal/price/money"
)

func parseAmount(s string, c money.Currency) money.Amount { return money.ParseDecimal(s).ToAmount(c) }

func TestDecimalUnmarshalJSON(t *testing.T) {
	for input, expected := range map[string]string{
		`11.08`: "11.08", `"11.08"`: "11.08", `8`: "8", `"13000.0000"`: "13000", `" 9.5 "`: "9.5",
		`"2,060.23"`: "2060.23", `"1,234,567"`: "1234567",
		// Anything but a positive decimal is absent.
		`"15,50"`: "0", `"1.234,56"`: "0", `"0,500"`: "0", `"12,34,567"`: "0", `"$10.88"`: "0",
		`0`: "0", `"0.00"`: "0", `-1`: "0", `""`: "0", `"n/a"`: "0", `"--"`: "0", `null`: "0",
		`1e999999999`: "0", `1234567890123`: "0", `{"amount":1}`: "0", `[1]`: "0", `true`: "0",
	} {
		var f money.Decimal
		if err := json.Unmarshal([]byte(input), &f); err != nil || f.String() != expected || f.IsZero() != (expected == "0") {
			t.Errorf("Unmarshal(%s) = %v, %v; expected %s", input, f, err, expected)
		}
	}
}

func TestAmountsRoundToTheMinorUnit(t *testing.T) {
	for _, tt := range []struct {
		value    money.Decimal
		currency money.Currency
		expected string
	}{
		{money.ParseDecimal("36.2"), "USD", "36.20"},
		{money.ParseDecimal("1.005"), "USD", "1.01"}, // a float would round this down
		{money.ParseDecimal("0.05"), "EUR", "0.05"},
		{money.ParseDecimal("1200.5"), "JPY", "1201"},
		{money.ParseDecimal("3.0456"), "KWD", "3.046"},
		{money.ParseDecimal("165.09").DivideByYears(2), "USD", "82.55"},
		{money.ParseDecimal("110.19").Multiply(2), "EUR", "220.38"},
		{money.NewDecimal(849000000, 8), "EUR", "8.49"},
		{money.FromMinorUnits(1199, "USD"), "USD", "11.99"},
		{money.FromMinorUnits(1199, "JPY"), "JPY", "1199"},
		{money.ParseDecimal("0.004"), "USD", "0"},
		{money.ParseDecimal("10").DivideByYears(0), "USD", "0"},
		{money.NewDecimal(-5, 0), "USD", "0"},
		{money.NewDecimal(1<<62, 0), "USD", "0"},
	} {
		actual := tt.value.ToAmount(tt.currency)
		encoded, err := json.Marshal(actual)
		if err != nil || string(encoded) != tt.expected || actual.String() != tt.expected || actual.IsZero() != (tt.expected == "0") {
			t.Errorf("%v in %s = %v, as JSON %s (%v); expected %s", tt.value, tt.currency, actual, encoded, err, tt.expected)
		}
	}
}

func TestParseCurrency(t *testing.T) {
	for input, expected := range map[string]money.Currency{"usd": "USD", "Eur": "EUR", "NGN": "NGN", "ABC": "", "XXX": "", "": "", "dollars": ""} {
		if actual, err := money.ParseCurrency(input); actual != expected || (err != nil) != (expected == "") {
			t.Errorf("ParseCurrency(%q) = %q, %v; expected %q", input, actual, err, expected)
		}
	}
}

func TestConvert(t *testing.T) {
	rates := money.Rates{"EUR": money.ParseDecimal("1"), "USD": money.ParseDecimal("1.25"), "JPY": money.ParseDecimal("185.24")}
	for _, tt := range []struct {
		from, expected money.Amount
		to             money.Currency
	}{
		{parseAmount("8.49", "EUR"), parseAmount("10.61", "USD"), "USD"},
		{parseAmount("11.08", "USD"), parseAmount("1642", "JPY"), "JPY"},
		{parseAmount("1642", "JPY"), parseAmount("8.86", "EUR"), "EUR"},
		{parseAmount("5", "NGN"), parseAmount("5", "NGN"), "NGN"},
		{parseAmount("5", "NGN"), money.Amount{}, "USD"},
		{parseAmount("5", "USD"), money.Amount{}, "NGN"},
		{money.Amount{}, money.Amount{}, "USD"},
	} {
		if actual := rates.Convert(tt.from, tt.to); actual != tt.expected {
			t.Errorf("%v %s in %s = %v, expected %v", tt.from, tt.from.Currency(), tt.to, actual, tt.expected)
		}
	}
}

func TestArithmeticMatchesBigRat(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		cents, years := 100+random.Int64N(1e9), 1+random.IntN(10)
		from, to := 5000+random.Int64N(1e6), 5000+random.Int64N(1e6)
		a := parseAmount(formatWithCommas(cents/100)+fmt.Sprintf(".%02d", cents%100), "USD")

		if actual, expected := a.Multiply(years).Add(a), big.NewRat(cents*int64(years+1), 100).FloatString(2); actual.String() != expected {
			t.Fatalf("%v × %d + %v = %v, expected %s", a, years, a, actual, expected)
		}
		rates := money.Rates{"USD": money.NewDecimal(from, 4), "GBP": money.NewDecimal(to, 4)}
		if actual, expected := rates.Convert(a, "GBP"), big.NewRat(cents*to, 100*from).FloatString(2); actual.String() != expected {
			t.Fatalf("%v × %d/%d = %v, expected %s", a, to, from, actual, expected)
		}
	}
}

func formatWithCommas(n int64) string {
	if n < 1000 {
		return strconv.FormatInt(n, 10)
	}
	return fmt.Sprintf("%s,%03d", formatWithCommas(n/1000), n%1000)
}

func FuzzParseDecimal(f *testing.F) {
	for _, seed := range []string{"2,060.23", "15,50", "0.005", "1e9", "999999999999.995"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		actual := parseAmount(s, "USD")
		if actual.IsZero() {
			return
		}
		expected, ok := new(big.Rat).SetString(strings.ReplaceAll(s, ",", ""))
		if !ok || actual.String() != expected.FloatString(2) {
			t.Errorf("%q was parsed as %v, expected %v", s, actual, expected)
		}
	})
}
