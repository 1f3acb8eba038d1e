package feed

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
	"namebeta-mcp/internal/ratelimit"
)

// Spaceship allows 25 pricing calls in 5 seconds, shared by the list and the quotes.
const (
	spaceshipRequestInterval = 500 * time.Millisecond
	spaceshipPageSize        = 25
)

// NewSpaceship returns the source for Spaceship's price list, quotes and batch checks.
func NewSpaceship(client Client, key, secret string) price.Source {
	const host = "spaceship.dev"
	s := spaceship{client.withHost(host, http.Header{"X-Api-Key": {key}, "X-Api-Secret": {secret}})}
	return price.Source{
		ID: "spaceship", Registrar: "Spaceship", Origin: host,
		URLTemplate: "https://www.spaceship.com/domain-search/?query={domain}",
		FeeIncluded: true,
		Lister:      s, Quoter: s, BatchChecker: s, MaxBatchSize: 20,
		RateLimit: ratelimit.Limit{Interval: 1400 * time.Millisecond, Burst: 8}, // 30 checks in 30 seconds
	}
}

type spaceship struct{ Client }

type spaceshipPrices struct {
	Register []spaceshipPrice `json:"register"`
	Renew    []spaceshipPrice `json:"renew"`
	Transfer []spaceshipPrice `json:"transfer"`
}

type spaceshipPrice struct {
	Period                 spaceshipPeriod `json:"period"`
	PriceInDefaultCurrency struct {
		FinalPrice   spaceshipAmount `json:"finalPrice"`
		RegularPrice spaceshipAmount `json:"regularPrice"`
	} `json:"priceInDefaultCurrency"`
}

type spaceshipAmount struct {
	Amount   money.Decimal  `json:"amount"`
	Currency money.Currency `json:"currency"`
}

type spaceshipPeriod struct {
	Value int    `json:"value"`
	Unit  string `json:"unit"`
}

func (s spaceship) ListPrices(ctx context.Context) (map[string]price.Row, error) {
	offset := 0
	return fetchPages(ctx, spaceshipRequestInterval, func(_ int, rows map[string]price.Row) (bool, error) {
		var response struct {
			Total int `json:"total"`
			Items []struct {
				TLD    string          `json:"tld"`
				Prices spaceshipPrices `json:"prices"`
			} `json:"items"`
		}
		query := url.Values{"take": {strconv.Itoa(spaceshipPageSize)}, "skip": {strconv.Itoa(offset)}}
		if err := s.fetchJSON(ctx, request{path: "/api/v1/tlds/pricing", query: query}, &response); err != nil {
			return false, err
		}
		for _, item := range response.Items {
			rows[item.TLD] = item.Prices.toRow()
		}
		offset += len(response.Items)
		if offset < response.Total && len(response.Items) == 0 {
			return false, errTruncated
		}
		return offset < response.Total, nil
	})
}

type spaceshipItem struct {
	Domain         string `json:"domain"`
	Result         string `json:"result"`
	PremiumPricing []struct {
		Operation string         `json:"operation"`
		Price     money.Decimal  `json:"price"`
		Currency  money.Currency `json:"currency"`
	} `json:"premiumPricing"`
}

func (s spaceship) CheckNames(ctx context.Context, requests []price.QuoteRequest) ([]price.Quote, error) {
	var response struct {
		Domains []spaceshipItem `json:"domains"`
	}
	if err := s.fetchJSON(ctx, request{path: "/api/v1/domains/available", body: domainsBody{listASCIINames(requests)}}, &response); err != nil {
		return nil, err
	}
	return matchQuotes(requests, response.Domains)
}

func (item spaceshipItem) getName() string { return item.Domain }

// toQuote has prices only for a premium name.
func (item spaceshipItem) toQuote(price.QuoteRequest) price.Quote {
	switch item.Result {
	case "available":
	case "taken", "reserved", "invalidDomainName":
		return price.Quote{Availability: price.NotRegistrable}
	default: // such as tldNotSupported or unexpectedError
		return price.Quote{}
	}
	quote := price.Quote{Availability: price.Registrable, Tier: getTier(len(item.PremiumPricing) > 0)}
	amounts := map[string]*money.Decimal{"register": &quote.Register, "renew": &quote.Renew, "transfer": &quote.Transfer}
	for _, entry := range item.PremiumPricing {
		if amount := amounts[entry.Operation]; amount != nil && entry.Currency == money.USD {
			*amount, quote.Currency, quote.TermAmbiguous = entry.Price, money.USD, true
		}
	}
	return quote
}

// FetchQuote returns prices for a standard or a registered name too, but not its availability.
func (s spaceship) FetchQuote(ctx context.Context, quoteRequest price.QuoteRequest) (price.Quote, error) {
	type result struct {
		Domain     string          `json:"domain"`
		PriceClass string          `json:"priceClass"`
		ErrorCode  string          `json:"errorCode"`
		Prices     spaceshipPrices `json:"prices"`
	}
	var response struct {
		Domains []result `json:"domains"`
	}
	if err := s.fetchJSON(ctx, request{path: "/api/v1/domains/pricing/query", body: domainsBody{[]string{quoteRequest.Name.ASCII()}}}, &response); err != nil {
		return price.Quote{}, err
	}
	switch item, ok := findByName(response.Domains, quoteRequest.Name, func(r result) string { return r.Domain }); {
	case !ok:
		return price.Quote{}, errUnexpectedFormat
	case item.ErrorCode == "tldNotSupported" || item.ErrorCode == "invalidDomainName":
		return price.Quote{}, nil
	case item.ErrorCode != "":
		return price.Quote{}, errors.New("returned an error code for the name")
	case item.PriceClass != "standard" && item.PriceClass != "premium":
		return price.Quote{}, errUnexpectedFormat
	default:
		return price.Quote{Tier: getTier(item.PriceClass == "premium"), Row: item.Prices.toRow()}, nil
	}
}

// toRow uses one-year prices only: it is undocumented whether the amount for a
// longer period is annual or the total.
func (p spaceshipPrices) toRow() price.Row {
	findPrice := func(prices []spaceshipPrice, period spaceshipPeriod) (final, regular money.Decimal) {
		for _, entry := range prices {
			if amounts := entry.PriceInDefaultCurrency; entry.Period == period && amounts.FinalPrice.Currency == money.USD {
				return amounts.FinalPrice.Amount, amounts.RegularPrice.Amount
			}
		}
		return final, regular
	}
	year := spaceshipPeriod{1, "y"}
	row := price.Row{Currency: money.USD}
	final, regular := findPrice(p.Register, year)
	row.Register = final
	if !final.IsZero() && final.ToAmount(money.USD).Compare(regular.ToAmount(money.USD)) < 0 {
		row.Register, row.Promo = regular, final
	}
	row.Renew, _ = findPrice(p.Renew, year)
	if row.Transfer, _ = findPrice(p.Transfer, year); row.Transfer.IsZero() {
		row.Transfer, _ = findPrice(p.Transfer, spaceshipPeriod{}) // a transfer that does not extend the term
	}
	return row
}
