package money

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/shopspring/decimal"
)

// A Decimal is a positive decimal number with no currency. The zero Decimal is
// absent: sources use 0, "n/a", "--" or null for what they do not sell, and
// none of these is a price.
type Decimal struct{ value decimal.Decimal }

// Commas must group thousands, so that "15,50" is not parsed as 1550. Exponents
// are rejected, because a short one can denote a huge number.
var decimalPattern = regexp.MustCompile(`^(\d{1,12}|[1-9]\d{0,2}(,\d{3}){1,3})(\.\d{1,20})?$`)

// ParseDecimal parses a number such as "11.08" or "2,060.23". Anything else is absent.
func ParseDecimal(text string) Decimal {
	if !decimalPattern.MatchString(text) {
		return Decimal{}
	}
	return newPositive(decimal.RequireFromString(strings.ReplaceAll(text, ",", "")))
}

// NewDecimal returns units / 10^scale.
func NewDecimal(units int64, scale int32) Decimal { return newPositive(decimal.New(units, -scale)) }

// FromMinorUnits returns the Decimal for a count of c's minor units.
func FromMinorUnits(units int64, c Currency) Decimal { return NewDecimal(units, int32(c.getScale())) }

func newPositive(value decimal.Decimal) Decimal {
	if !value.IsPositive() {
		return Decimal{}
	}
	return Decimal{value}
}

// IsZero reports whether d is absent.
func (d Decimal) IsZero() bool { return d.value.IsZero() }

// Add returns d + other.
func (d Decimal) Add(other Decimal) Decimal { return Decimal{d.value.Add(other.value)} }

// RemoveTax returns the net of d, which includes percent of tax.
func (d Decimal) RemoveTax(percent Decimal) Decimal {
	return newPositive(d.value.Div(percent.value.Shift(-2).Add(decimal.NewFromInt(1))))
}

// Multiply returns d × n.
func (d Decimal) Multiply(n int) Decimal {
	return newPositive(d.value.Mul(decimal.NewFromInt(int64(n))))
}

// DivideByYears returns d / years, which is absent unless years is positive.
func (d Decimal) DivideByYears(years int) Decimal {
	if years < 1 {
		return Decimal{}
	}
	return newPositive(d.value.Div(decimal.NewFromInt(int64(years))))
}

// ToAmount returns d as an amount of c, rounded half up to the minor unit.
func (d Decimal) ToAmount(c Currency) Amount {
	return newAmount(d.value.Shift(int32(c.getScale())).Round(0), c)
}

// String returns d without trailing zeros, and "0" if it is absent.
func (d Decimal) String() string { return d.value.String() }

// MarshalJSON writes d as a JSON number.
func (d Decimal) MarshalJSON() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalJSON parses a number or a string, as ParseDecimal does.
func (d *Decimal) UnmarshalJSON(data []byte) error { return d.UnmarshalText(bytes.Trim(data, `"`)) }

// UnmarshalText parses an XML element or attribute, as ParseDecimal does.
func (d *Decimal) UnmarshalText(data []byte) error {
	*d = ParseDecimal(string(bytes.TrimSpace(data)))
	return nil
}
