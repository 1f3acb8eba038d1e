package feed

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
	"namebeta-mcp/internal/ratelimit"
)

const (
	namecheapThrottled    = 500000   // API error number
	namecheapIPNotAllowed = 1011150  // API error number
	namecheapMaxListSize  = 32 << 20 // ten terms of five actions for 1,200 TLDs
)

// NewNamecheap returns the source for Namecheap's price list and batch checks.
// address is this host's public IPv4 address, which must be on the account's allowlist.
func NewNamecheap(client Client, user, key, address string) price.Source {
	const host = "api.namecheap.com"
	n := namecheap{client.withHost(host, nil), user, key, address}
	return price.Source{
		ID: "namecheap", Registrar: "Namecheap", Origin: host,
		URLTemplate: "https://www.namecheap.com/domains/registration/results/?domain={domain}",
		Lister:      n, BatchChecker: n, MaxBatchSize: 50,
		RateLimit: ratelimit.Limit{Interval: 11 * time.Second, Burst: 12}, // 20 per minute and 8,000 per day
	}
}

type namecheap struct {
	Client
	user, key, address string
}

type namecheapResponse struct {
	Status string `xml:",attr"`
	Errors []struct {
		Number int `xml:",attr"`
	} `xml:"Errors>Error"`

	Actions []struct {
		Name     string `xml:",attr"`
		Products []struct {
			Name  string          `xml:",attr"`
			Terms []namecheapTerm `xml:"Price"`
		} `xml:"Product"`
	} `xml:"CommandResponse>UserGetPricingResult>ProductType>ProductCategory"`

	Checks []namecheapCheck `xml:"CommandResponse>DomainCheckResult"`
}

type namecheapCheck struct {
	Domain                                                              string        `xml:",attr"`
	ErrorNo                                                             int           `xml:",attr"`
	Available, IsPremiumName                                            bool          `xml:",attr"`
	PremiumRegistrationPrice, PremiumRenewalPrice, PremiumTransferPrice money.Decimal `xml:",attr"`
	IcannFee, EapFee                                                    money.Decimal `xml:",attr"`
}

type namecheapTerm struct {
	Duration                            int           `xml:",attr"`
	DurationType, PricingType, Currency string        `xml:",attr"`
	Price, AdditionalCost               money.Decimal `xml:",attr"`
}

func (n namecheap) callAPI(ctx context.Context, command string, query url.Values, maxSize int64) (namecheapResponse, error) {
	query.Set("Command", command)
	query.Set("ApiUser", n.user)
	query.Set("UserName", n.user)
	query.Set("ApiKey", n.key)
	query.Set("ClientIp", n.address)
	var response namecheapResponse
	err := n.fetchXML(ctx, request{path: "/xml.response", query: query, maxSize: maxSize}, &response)
	switch {
	case errors.Is(err, statusError(http.StatusMethodNotAllowed)): // Namecheap throttles with HTTP 405 or namecheapThrottled
		err = &price.ThrottledError{}
	case err != nil || response.Status == "OK":
	case len(response.Errors) == 0:
		err = errUnexpectedFormat
	case response.Errors[0].Number == namecheapThrottled:
		err = &price.ThrottledError{}
	case response.Errors[0].Number == namecheapIPNotAllowed:
		err = errors.New("client IP address is not on the account's allowlist")
	default:
		err = newAPIError(response.Errors[0].Number)
	}
	return response, err
}

func (n namecheap) ListPrices(ctx context.Context) (map[string]price.Row, error) {
	response, err := n.callAPI(ctx, "namecheap.users.getPricing", url.Values{"ProductType": {"DOMAIN"}}, namecheapMaxListSize)
	if err != nil {
		return nil, err
	}
	rows := map[string]price.Row{}
	for _, action := range response.Actions {
		for _, product := range action.Products {
			row, term := rows[product.Name], findShortestTerm(product.Terms, namecheapTerm.getYears, namecheapTerm.isSupported)
			row.Currency = money.USD
			switch strings.ToLower(action.Name) {
			case "register":
				row.Register, row.MinYears, row.Fee = term.getAnnualPrice(), term.Duration, term.AdditionalCost
			case "renew":
				row.Renew = term.getAnnualPrice()
			case "transfer":
				row.Transfer = term.getAnnualPrice().Multiply(term.Duration)
			}
			rows[product.Name] = row
		}
	}
	return rows, nil
}

func (t namecheapTerm) getYears() int { return t.Duration }

func (t namecheapTerm) isSupported() bool {
	return t.DurationType == "YEAR" && t.Currency == string(money.USD)
}

// getAnnualPrice returns an absent price for a multi-year term with an unknown PricingType.
func (t namecheapTerm) getAnnualPrice() money.Decimal {
	switch {
	case t.Duration == 1 || t.PricingType == "MULTIPLE":
		return t.Price
	case t.PricingType == "ABSOLUTE":
		return t.Price.DivideByYears(t.Duration)
	}
	return money.Decimal{}
}

func (n namecheap) CheckNames(ctx context.Context, requests []price.QuoteRequest) ([]price.Quote, error) {
	query := url.Values{"DomainList": {strings.Join(listASCIINames(requests), ",")}}
	response, err := n.callAPI(ctx, "namecheap.domains.check", query, maxResponseSize)
	if err != nil {
		return nil, err
	}
	return matchQuotes(requests, response.Checks)
}

func (item namecheapCheck) getName() string { return item.Domain }

func (item namecheapCheck) toQuote(price.QuoteRequest) price.Quote {
	switch {
	case item.ErrorNo != 0:
		return price.Quote{}
	case !item.Available:
		return price.Quote{Availability: price.NotRegistrable, Tier: price.TierNotForSale}
	case !item.EapFee.IsZero(): // a one-time Early Access Program fee, which Row cannot represent
		return price.Quote{Availability: price.Registrable, Tier: price.TierPremium}
	case !item.IsPremiumName: // the list price applies
		return price.Quote{Availability: price.Registrable, Tier: price.TierStandard}
	}
	return price.Quote{
		Availability: price.Registrable, Tier: price.TierPremium, Currency: money.USD, Fee: item.IcannFee, TermAmbiguous: true,
		Register: item.PremiumRegistrationPrice, Renew: item.PremiumRenewalPrice, Transfer: item.PremiumTransferPrice,
	}
}
