package cli

import (
	"slices"
	"testing"

	"namebeta-mcp/tools/checkavailability"
)

func TestCSVMarksPremiumAndLowerBoundPrices(t *testing.T) {
	format := newCSVFormat(nil, false)
	for _, test := range []struct {
		row      checkavailability.Row
		expected []string
	}{
		{checkavailability.Row{}, []string{"", ""}},
		{checkavailability.Row{Price: &checkavailability.Price{}}, []string{"false", "false"}},
		{checkavailability.Row{Price: &checkavailability.Price{LowerBound: true}}, []string{"false", "true"}},
		{checkavailability.Row{Premium: true, Price: &checkavailability.Price{Premium: true}}, []string{"true", "false"}},
		{checkavailability.Row{Premium: true}, []string{"true", "false"}},
	} {
		_, err := format.encodeRow(&test.row)
		actual := []string{format.fields[slices.Index(csvColumns, "premium")], format.fields[slices.Index(csvColumns, "lower_bound")]}
		if err != nil || !slices.Equal(actual, test.expected) {
			t.Errorf("%+v: premium and lower_bound = %q, %v; expected %q", test.row, actual, err, test.expected)
		}
	}
}
