// Package money implements exact arithmetic on prices. A Decimal is a number as
// published by a source; an Amount is an integer count of one currency's minor units.
package money

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/shopspring/decimal"
	"golang.org/x/text/currency"
)

// A Currency is an ISO 4217 code in upper case.
type Currency string

// The currencies that some sources use without specifying them.
const (
	USD Currency = "USD"
	EUR Currency = "EUR"
)

// ParseCurrency parses an ISO 4217 code, ignoring case.
func ParseCurrency(code string) (Currency, error) {
	unit, err := currency.ParseISO(code)
	if err != nil || unit == currency.XXX {
		return "", fmt.Errorf("%q is not an ISO 4217 currency code", code)
	}
	return Currency(unit.String()), nil
}

// getScale returns the number of digits in the minor unit: 2 for USD, 0 for JPY.
func (c Currency) getScale() int {
	if c == USD || c == EUR { // nearly every price; the table lookup would be a tenth of ranking all suffixes
		return 2
	}
	unit, _ := currency.ParseISO(string(c)) // an unknown code has scale 2
	scale, _ := currency.Standard.Rounding(unit)
	return scale
}

// An Amount is a sum of money, never negative. Amounts are comparable, and the
// zero Amount represents an absent price. Arithmetic and order are only
// meaningful within one currency.
type Amount struct {
	minorUnits int64
	scale      int
	currency   Currency
}

// maxMinorUnits keeps ten years of any price exact in a float64.
var maxMinorUnits = decimal.NewFromInt(1e14)

// newAmount returns an Amount of minor units, an integer. It is absent if minor is zero or reaches maxMinorUnits.
func newAmount(minor decimal.Decimal, c Currency) Amount {
	if !minor.IsPositive() || minor.GreaterThanOrEqual(maxMinorUnits) {
		return Amount{}
	}
	return Amount{minor.IntPart(), c.getScale(), c}
}

// IsZero reports whether the amount is absent.
func (a Amount) IsZero() bool { return a.minorUnits == 0 }

// Currency returns the amount's currency.
func (a Amount) Currency() Currency { return a.currency }

// Add returns a + b, in a's currency.
func (a Amount) Add(b Amount) Amount {
	a.minorUnits += b.minorUnits
	return a
}

// Multiply returns a × n.
func (a Amount) Multiply(n int) Amount {
	a.minorUnits *= int64(n)
	return a
}

// Compare returns -1, 0 or 1 as a is less than, equal to or greater than b.
func (a Amount) Compare(b Amount) int { return cmp.Compare(a.minorUnits, b.minorUnits) }

// Float64 returns the nearest float, which prints as the exact amount.
func (a Amount) Float64() float64 { return float64(a.minorUnits) / math.Pow10(a.scale) }

// String returns the amount without its currency, such as "2060.20".
func (a Amount) String() string { return strconv.FormatFloat(a.Float64(), 'f', a.scale, 64) }

// MarshalJSON writes the amount as a JSON number.
func (a Amount) MarshalJSON() ([]byte, error) { return []byte(a.String()), nil }

// Rates maps each currency to its units per euro.
type Rates map[Currency]Decimal

// Has reports whether amounts can be converted to and from c.
func (r Rates) Has(c Currency) bool { return !r[c].IsZero() }

// Convert returns a in another currency, rounded once, half up. The result is absent if
// a is, or if either rate is missing.
func (r Rates) Convert(a Amount, to Currency) Amount {
	if a.currency == to {
		return a
	}
	if !r.Has(a.currency) || !r.Has(to) {
		return Amount{}
	}
	minor := decimal.New(a.minorUnits, int32(to.getScale()-a.scale))
	return newAmount(minor.Mul(r[to].value).DivRound(r[a.currency].value, 0), to)
}
