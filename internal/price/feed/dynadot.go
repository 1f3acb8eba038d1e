package feed

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
)

// dynadotPageSize is below the length of the list, which has about 800 suffixes.
const dynadotPageSize = 500

// NewDynadot returns the source for the price list of Dynadot's REST API.
func NewDynadot(client Client, key string) price.Source {
	const host = "api.dynadot.com"
	header := newBearerHeader(key)
	header.Set("Accept", "application/json")
	return price.Source{
		ID: "dynadot", Registrar: "Dynadot", Origin: host,
		URLTemplate: "https://www.dynadot.com/domain/search?domain={domain}",
		FeeIncluded: true,
		Lister:      dynadot{client.withHost(host, header)},
	}
}

type dynadot struct{ Client }

// ListPrices stops at the first page that is smaller than an earlier one: the
// response has no total, and the maximum page size is undocumented. Clients
// disagree on the names of the paging parameters, so it sends both pairs.
func (d dynadot) ListPrices(ctx context.Context) (map[string]price.Row, error) {
	fullPageSize := 1
	return fetchPages(ctx, time.Second, func(page int, rows map[string]price.Row) (bool, error) {
		var response struct {
			Code int `json:"code"`
			Data struct {
				Currency string `json:"currency"`
				List     []struct {
					TLD      string          `json:"tld"`
					Register []money.Decimal `json:"all_years_register_price"`
					Renew    []money.Decimal `json:"all_years_renew_price"`
					Transfer money.Decimal   `json:"transfer_price"`
					MinYears int             `json:"min_duration"`
				} `json:"tld_price_list"`
			} `json:"data"`
		}
		index, size := []string{strconv.Itoa(page)}, []string{strconv.Itoa(dynadotPageSize)}
		query := url.Values{"currency": {"USD"}, "page": index, "page_size": size, "page_index": index, "count_per_page": size}
		if err := d.fetchJSON(ctx, request{path: "/restful/v2/domains/get_tld_price", query: query}, &response); err != nil {
			return false, err
		}
		if response.Code != http.StatusOK {
			return false, newAPIError(response.Code)
		}
		currency, err := money.ParseCurrency(response.Data.Currency)
		if err != nil && len(response.Data.List) > 0 {
			return false, errUnexpectedFormat
		}
		previousCount := len(rows)
		for _, entry := range response.Data.List {
			row := price.Row{Currency: currency, Transfer: entry.Transfer, MinYears: entry.MinYears, TermAmbiguous: true}
			if len(entry.Register) > 0 && len(entry.Renew) > 0 {
				row.Register, row.Renew = entry.Register[0], entry.Renew[0]
			}
			rows[entry.TLD] = row
		}
		addedCount := len(rows) - previousCount
		// A repeated page means that paging was ignored. It is the whole list only if it exceeds the requested size.
		if addedCount == 0 && len(response.Data.List) > 0 && len(rows) <= dynadotPageSize {
			return false, errTruncated
		}
		fullPageSize = max(fullPageSize, addedCount)
		return addedCount == fullPageSize, nil
	})
}
