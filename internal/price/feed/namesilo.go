package feed

import (
	"context"
	"encoding/xml"
	"net/url"
	"time"

	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
	"namebeta-mcp/internal/ratelimit"
)

const namesiloSuccess = 300

// NewNameSilo returns the source for NameSilo's price list and premium classification.
func NewNameSilo(client Client, key string) price.Source {
	const host = "www.namesilo.com"
	n := namesilo{client.withHost(host, nil), key}
	return price.Source{
		ID: "namesilo", Registrar: "NameSilo", Origin: host,
		URLTemplate: "https://www.namesilo.com/domain/search-domains?query={domain}",
		Lister:      n, Quoter: n,
		RateLimit: ratelimit.Limit{Interval: time.Second, Burst: 5}, // no limit is documented
	}
}

type namesilo struct {
	Client
	key string
}

type namesiloResponse struct {
	Code        int              `xml:"code"`
	Available   []namesiloDomain `xml:"available>domain"`
	Unavailable []namesiloDomain `xml:"unavailable>domain"`

	Detail   struct{} `xml:"detail"` // declared so that Suffixes does not capture it
	Suffixes []struct {
		XMLName  xml.Name
		Register money.Decimal `xml:"registration"`
		Renew    money.Decimal `xml:"renew"`
		Transfer money.Decimal `xml:"transfer"`
	} `xml:",any"`
}

type namesiloDomain struct {
	Name    string        `xml:",chardata"`
	Price   money.Decimal `xml:"price,attr"`
	Premium bool          `xml:"premium,attr"`
}

func (n namesilo) callAPI(ctx context.Context, req request) (namesiloResponse, error) {
	req.path = "/apibatch/" + req.path // NameSilo may suspend an account that sends automated calls to /api/
	req.query.Set("version", "1")
	req.query.Set("type", "xml")
	req.query.Set("key", n.key)
	var envelope struct {
		Response namesiloResponse `xml:"reply"`
	}
	err := n.fetchXML(ctx, req, &envelope)
	switch code := envelope.Response.Code; {
	case err != nil:
	case code == 0:
		err = errUnexpectedFormat
	case code != namesiloSuccess:
		err = newAPIError(code)
	}
	return envelope.Response, err
}

func (n namesilo) ListPrices(ctx context.Context) (map[string]price.Row, error) {
	response, err := n.callAPI(ctx, request{path: "getPrices", query: url.Values{"retail_prices": {"1"}}, maxSize: maxListSize})
	if err != nil {
		return nil, err
	}
	rows := map[string]price.Row{}
	for _, entry := range response.Suffixes {
		rows[entry.XMLName.Local] = price.Row{Currency: money.USD, Register: entry.Register, Renew: entry.Renew, Transfer: entry.Transfer, TermAmbiguous: true}
	}
	return rows, nil
}

// FetchQuote yields only a tier, not an offer, because the response has no renewal price.
func (n namesilo) FetchQuote(ctx context.Context, quoteRequest price.QuoteRequest) (price.Quote, error) {
	response, err := n.callAPI(ctx, request{path: "checkRegisterAvailability", query: url.Values{"domains": {quoteRequest.Name.ASCII()}}})
	if err != nil {
		return price.Quote{}, err
	}
	getName := func(item namesiloDomain) string { return item.Name }
	if item, ok := findByName(response.Available, quoteRequest.Name, getName); ok {
		return price.Quote{Tier: getTier(item.Premium), Currency: money.USD, Register: item.Price}, nil
	}
	if _, ok := findByName(response.Unavailable, quoteRequest.Name, getName); ok {
		return price.Quote{Tier: price.TierNotForSale}, nil
	}
	return price.Quote{}, nil
}
