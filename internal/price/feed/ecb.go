package feed

import (
	"context"
	"time"

	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
)

// NewECB returns the Exchange for the European Central Bank's daily reference rates.
func NewECB(client Client) price.Exchange { return ecb{client.withHost("www.ecb.europa.eu", nil)} }

type ecb struct{ Client }

func (e ecb) FetchRates(ctx context.Context) (money.Rates, time.Time, error) {
	var response struct {
		Day struct {
			Time  string `xml:"time,attr"`
			Rates []struct {
				Currency string        `xml:"currency,attr"`
				Rate     money.Decimal `xml:"rate,attr"`
			} `xml:"Cube"`
		} `xml:"Cube>Cube"`
	}
	if err := e.fetchXML(ctx, request{path: "/stats/eurofxref/eurofxref-daily.xml"}, &response); err != nil {
		return nil, time.Time{}, err
	}
	rates := money.Rates{money.EUR: money.NewDecimal(1, 0)}
	for _, entry := range response.Day.Rates {
		if currency, err := money.ParseCurrency(entry.Currency); err == nil && !entry.Rate.IsZero() {
			rates[currency] = entry.Rate
		}
	}
	date, err := time.Parse(time.DateOnly, response.Day.Time)
	if err != nil || !rates.Has(money.USD) {
		return nil, time.Time{}, errUnexpectedFormat
	}
	return rates, date, nil
}
