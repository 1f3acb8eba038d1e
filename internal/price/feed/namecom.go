package feed

import (
	"context"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
	"namebeta-mcp/internal/ratelimit"
)

const (
	// Name.com allows 20 requests per second and 3,000 per hour, shared by the list and the
	// checks. The checks leave 100 an hour, since the list takes one for every 25 suffixes.
	namecomRequestInterval = 200 * time.Millisecond

	namecomRegistration = "registration" // the purchase type that is not a resale or a backorder
)

// NewNameCom returns the source for Name.com's price list and batch checks.
func NewNameCom(client Client, user, token string) price.Source {
	const host = "api.name.com"
	authorization := "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+token))
	n := namecom{client.withHost(host, http.Header{"Authorization": {authorization}})}
	return price.Source{
		ID: "namecom", Registrar: "Name.com", Origin: host,
		URLTemplate: "https://www.name.com/domain/search/{domain}",
		Lister:      n, BatchChecker: n, MaxBatchSize: 50,
		RateLimit: ratelimit.Limit{Interval: namecomRequestInterval, Burst: 10, Volume: 2900, Window: time.Hour},
	}
}

type namecom struct{ Client }

// ListPrices uses the retail prices, which exclude the account's discounts.
func (n namecom) ListPrices(ctx context.Context) (map[string]price.Row, error) {
	return fetchPages(ctx, namecomRequestInterval, func(page int, rows map[string]price.Row) (bool, error) {
		var response struct {
			NextPage int `json:"nextPage"`
			Pricing  []struct {
				TLD                     string        `json:"tld"`
				Duration                int           `json:"duration"`
				RegistrationRetailPrice money.Decimal `json:"registrationRetailPrice"`
				RenewalRetailPrice      money.Decimal `json:"renewalRetailPrice"`
				TransferInRetailPrice   money.Decimal `json:"transferInRetailPrice"`
			} `json:"pricing"`
		}
		// The API specification has two conflicting defaults for duration.
		query := url.Values{"duration": {"1"}, "page": {strconv.Itoa(page)}}
		if err := n.fetchJSON(ctx, request{path: "/core/v1/tldpricing", query: query}, &response); err != nil {
			return false, err
		}
		for _, item := range response.Pricing {
			rows[item.TLD] = price.Row{
				Currency: money.USD, MinYears: item.Duration, Transfer: item.TransferInRetailPrice,
				Register: item.RegistrationRetailPrice.DivideByYears(item.Duration), Renew: item.RenewalRetailPrice.DivideByYears(item.Duration),
			}
		}
		return response.NextPage > page, nil
	})
}

type namecomItem struct {
	DomainName    string        `json:"domainName"`
	Reason        string        `json:"reason"`
	Purchasable   *bool         `json:"purchasable"`
	PurchaseType  string        `json:"purchaseType"`
	Premium       bool          `json:"premium"`
	PurchasePrice money.Decimal `json:"purchasePrice"` // for the minimum term
	RenewalPrice  money.Decimal `json:"renewalPrice"`  // for one year
}

func (n namecom) CheckNames(ctx context.Context, requests []price.QuoteRequest) ([]price.Quote, error) {
	// Without purchaseType, the results include aftermarket offers.
	body := struct {
		DomainNames  []string `json:"domainNames"`
		PurchaseType string   `json:"purchaseType"`
	}{listASCIINames(requests), namecomRegistration}
	var response struct {
		Results []namecomItem `json:"results"`
	}
	err := n.fetchJSON(ctx, request{path: "/core/v1/domains:checkAvailability", body: body}, &response)
	// Name.com omits a name whose suffix it does not sell, and returns HTTP 422 if no name remains.
	if errors.Is(err, statusError(http.StatusUnprocessableEntity)) || err == nil && response.Results != nil && len(response.Results) == 0 {
		return make([]price.Quote, len(requests)), nil
	}
	if err != nil {
		return nil, err
	}
	return matchQuotes(requests, response.Results)
}

func (item namecomItem) getName() string { return item.DomainName }

// toQuote never returns TierNotForSale, which would exclude every other registrar's
// price: Name.com reports some unregistered .fr, .jp and .au names as not purchasable.
func (item namecomItem) toQuote(request price.QuoteRequest) price.Quote {
	switch {
	case item.Purchasable == nil || strings.Contains(strings.ToLower(item.Reason), "maintenance"):
		return price.Quote{}
	case !*item.Purchasable || item.PurchaseType != "" && item.PurchaseType != namecomRegistration:
		return price.Quote{Availability: price.NotRegistrable}
	}
	return price.Quote{
		Availability: price.Registrable, Tier: getTier(item.Premium), Currency: money.USD,
		Register: item.PurchasePrice.DivideByYears(request.MinYears), Renew: item.RenewalPrice,
	}
}
