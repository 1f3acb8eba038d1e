package feed

import (
	"context"
	"time"

	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
)

// NewCloudflare returns the source for a community mirror of Cloudflare's prices.
// Cloudflare has no unauthenticated price list.
func NewCloudflare(client Client) price.Source {
	const host = "cfdomainpricing.com"
	return price.Source{
		ID: "cloudflare", Registrar: "Cloudflare", Origin: host + " (community mirror)", Indirect: true,
		URLTemplate: "https://domains.cloudflare.com/?domain={domain}",
		FeeIncluded: true,
		Lister:      cloudflare{client.withHost(host, nil)},
	}
}

type cloudflare struct{ Client }

func (c cloudflare) ListPrices(ctx context.Context) (map[string]price.Row, error) {
	var response map[string]struct {
		Registration money.Decimal `json:"registration"`
		Renewal      money.Decimal `json:"renewal"`
		UpdatedAt    string        `json:"updatedAt"`
	}
	if err := c.fetchJSON(ctx, request{path: "/prices.json", maxSize: maxListSize}, &response); err != nil {
		return nil, err
	}
	rows := map[string]price.Row{}
	for suffix, entry := range response {
		updatedAt, err := time.Parse(time.DateOnly, entry.UpdatedAt)
		if err != nil && entry.UpdatedAt != "" {
			rows[suffix] = price.Row{} // without a valid date, the price may have expired
			continue
		}
		rows[suffix] = price.Row{Currency: money.USD, Register: entry.Registration, Renew: entry.Renewal, AsOf: updatedAt}
	}
	return rows, nil
}
