package feed

import (
	"context"
	"errors"

	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
)

// NewPorkbun returns the source for Porkbun's public price list.
func NewPorkbun(client Client) price.Source {
	const host = "api.porkbun.com"
	return price.Source{
		ID: "porkbun", Registrar: "Porkbun", Origin: host,
		URLTemplate: "https://porkbun.com/checkout/search?q={domain}",
		FeeIncluded: true,
		Lister:      porkbun{client.withHost(host, nil)},
	}
}

type porkbun struct{ Client }

func (p porkbun) ListPrices(ctx context.Context) (map[string]price.Row, error) {
	// Coupons are ignored: they require a code, and most are limited to one per customer.
	var response struct {
		Status  string `json:"status"`
		Pricing map[string]struct {
			Registration money.Decimal `json:"registration"`
			Renewal      money.Decimal `json:"renewal"`
			Transfer     money.Decimal `json:"transfer"`
			SpecialType  string        `json:"specialType"`
		} `json:"pricing"`
	}
	if err := p.fetchJSON(ctx, request{path: "/api/json/v3/pricing/get", maxSize: maxListSize}, &response); err != nil {
		return nil, err
	}
	if response.Status != "SUCCESS" {
		return nil, errors.New("response status is not SUCCESS")
	}
	rows := map[string]price.Row{}
	for suffix, entry := range response.Pricing {
		// A Handshake TLD can collide with a TLD that ICANN delegates later.
		if entry.SpecialType != "handshake" {
			rows[suffix] = price.Row{Currency: money.USD, Register: entry.Registration, Renew: entry.Renewal, Transfer: entry.Transfer}
		}
	}
	return rows, nil
}
