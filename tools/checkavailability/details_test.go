package checkavailability

import (
	"strings"
	"testing"

	"namebeta-mcp/internal/availability/availabilitytest"
	"namebeta-mcp/internal/price/pricetest"
	"namebeta-mcp/internal/sandbox/simulator"
)

func TestDetailsAddRegistrationOfTakenNames(t *testing.T) {
	prices := pricetest.NewCatalog(t,
		pricetest.NewSource("Discount", pricetest.Rows{"org": pricetest.NewRow("1", "12")}),
		pricetest.NewSource("Flat", pricetest.Rows{"org": pricetest.NewRow("11", "11")}))
	tool := New(availabilitytest.Start(t, 0, nil).Checker, prices)
	input := Input{Domains: []string{"taken-shop.org", "kettlory.org"}, Details: true}

	out, err := tool.Call(t.Context(), input)
	if err != nil {
		t.Fatal(err)
	}

	registration := out.Results[0].Registration
	if registration == nil || registration.Registrar != simulator.Registrar || registration.Expires.IsZero() || out.Results[1].Registration != nil {
		t.Fatalf("rows = %+v, expected the record of the taken name only", out.Results)
	}
	for _, expected := range []string{"registrar: " + simulator.Registrar, "expires on 20", "to renew: 11.00 USD a year at Flat"} {
		if text := tool.Text(out); !strings.Contains(text, expected) {
			t.Errorf("text = %q, expected it to contain %q", text, expected)
		}
	}
	input.Details = false
	if out, err = tool.Call(t.Context(), input); err != nil || out.Results[0].Registration != nil {
		t.Errorf("Call without details = %+v, %v; expected no registration", out, err)
	}
}
