package searchdomains

import (
	"encoding/json/v2"
	"strings"
	"testing"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/availability/availabilitytest"
	"namebeta-mcp/internal/price/pricetest"
	"namebeta-mcp/internal/sandbox/simulator"
)

func TestFiltersDoNotHideFailures(t *testing.T) {
	env := availabilitytest.Start(t, 0, func(query simulator.Query) simulator.Fault {
		if strings.HasSuffix(query.Name, ".org") && query.Protocol != simulator.DNS {
			return simulator.Fault{Kind: simulator.FaultOutage}
		}
		return simulator.Fault{}
	})
	tool := New(env.TLDs, env.Checker, pricetest.NewCatalog(t, pricetest.NewSource("Acme", pricetest.Rows{
		"com": pricetest.NewRow("10.50", "10.50"), "io": pricetest.NewRow("10.51", "10.51"), "org": pricetest.NewRow("9", "9"),
	})))
	in := Input{Name: "taken-kettle", TLDs: []string{"com", "io", "net"}}
	out, err := tool.Call(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	if first := out.Results[0]; first.Domain != "gettaken-kettle.com" || first.Price == nil || out.Results[5].Domain != "taken-kettle.com" {
		t.Errorf("expected the available names, then the exact taken ones:\n%s", tool.Text(out))
	}

	in = Input{Name: "kettle", TLDs: []string{"com", "io", "net", "org"}, MaxPrice: 10.5, OnlyAvailable: true}
	if out, err = tool.Call(t.Context(), in); err != nil {
		t.Fatal(err)
	}
	for _, row := range out.Results {
		if row.Status != availability.Available || !strings.HasSuffix(row.Domain, ".com") {
			t.Errorf("%s passed the filters", row.Domain)
		}
	}
	expected := "Showing 10 of 12 candidates screened.\nThese lookups failed, so try them again: kettle.org.\n" +
		"Left out for their price: 1.\nAvailable, but with no known price: kettle.net."
	if actual := tool.Text(out); !strings.HasSuffix(actual, expected) || out.Results[0].Domain != "kettle.com" {
		t.Errorf("text =\n%s\nexpected suffix\n%s", actual, expected)
	}
}

func TestSearchWithNoCandidates(t *testing.T) {
	env := availabilitytest.Start(t, 0, nil)
	tool := New(env.TLDs, env.Checker, pricetest.NewCatalog(t))
	for _, in := range []Input{{Name: "!!!"}, {Name: "kettle.com kettle.io"}, {Name: "kettle", TLDs: []string{"notatld"}}} {
		if _, err := tool.Call(t.Context(), in); !nberrors.Is(err, nberrors.InvalidDomain) {
			t.Errorf("Call(%+v) = %v", in, err)
		}
	}
	out, err := tool.Call(t.Context(), Input{Name: "kettle", TLDs: []string{"google"}})
	encoded, _ := json.Marshal(out)
	if err != nil || !strings.Contains(string(encoded), `"results":[]`) || !strings.Contains(tool.Text(out), `Skipped "google": the public can't register`) {
		t.Errorf("Call with a closed TLD = %+v, %v", out, err)
	}
}
