package doctor

import (
	"context"
	"fmt"
	"time"

	"namebeta-mcp/internal/price"
)

const (
	fixPrices = "Allow outbound HTTPS to the source, and check its key if it has one. To disable it, remove the key or use --prices-off."
	fixRates  = "Allow outbound HTTPS to www.ecb.europa.eu. Without rates, offers in other currencies are omitted."
)

func (d Dependencies) checkPrices(ctx context.Context) []Finding {
	var sources, rates []Finding
	for _, h := range d.Catalog.Probe(ctx) {
		f := Finding{"Prices " + h.ID, OK, fmt.Sprintf("%d suffixes priced", h.Rows), ""}
		if h.Role == price.RoleLookup {
			f.Check, f.Detail = "Quotes "+h.ID, "responded"
		}
		if h.Error != "" {
			f.Severity, f.Detail, f.Fix = Failed, h.Error, fixPrices
			if h.Rows > 0 {
				f.Severity, f.Detail = Warning, h.Error+"; using the cached list of "+h.Updated.Format(time.DateOnly)
			}
		}
		switch {
		case h.ID != price.RatesID:
			sources = append(sources, f)
		case h.Error != "":
			rates = append(rates, Finding{"Exchange rates", Warning, f.Detail, fixRates})
		default:
			rates = append(rates, Finding{"Exchange rates", OK, fmt.Sprintf("%d currencies", h.Rows), ""})
		}
	}
	if len(sources) == 0 {
		sources = []Finding{{"Prices", OK, "every source is disabled", ""}}
	}
	return append(downgradeRedundantFailures(sources), rates...)
}
