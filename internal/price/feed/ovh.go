package feed

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"
	"net/url"
	"time"

	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
)

const (
	ovhMaxCatalogSize   = 96 << 20 // the catalog is about 30 MB
	ovhMaxValueSize     = 4 << 20  // a plan is about 30 kB
	ovhScale            = 8
	ovhPlaceholderPrice = 999_999_00000000
)

// NewOVH returns the source for OVHcloud's public catalog for Ireland, in EUR.
func NewOVH(client Client) price.Source {
	const host = "eu.api.ovh.com"
	return price.Source{
		ID: "ovh", Registrar: "OVHcloud", Origin: host,
		URLTemplate: "https://www.ovhcloud.com/en-ie/domains/",
		Tax:         price.TaxExcluded,
		Lister:      ovh{client.withHost(host, nil)},
	}
}

type ovh struct{ Client }

type ovhPlan struct {
	PlanCode string       `json:"planCode"`
	Pricings []ovhPricing `json:"pricings"`
}

type ovhPricing struct {
	Mode         string `json:"mode"`
	Phase        int    `json:"phase"`
	Interval     int    `json:"interval"`
	IntervalUnit string `json:"intervalUnit"`
	Price        int64  `json:"price"`
	Promotions   []struct {
		Context                 string    `json:"context"`
		IsGlobalQuantityLimited bool      `json:"isGlobalQuantityLimited"`
		IsForTestingPurpose     bool      `json:"isForTestingPurpose"`
		MinimumDuration         int       `json:"minimumDuration"` // of the order, in months
		StartDate               time.Time `json:"startDate"`
		EndDate                 time.Time `json:"endDate"`
		Total                   struct {
			Value int64 `json:"value"`
		} `json:"total"`
	} `json:"promotions"`
}

func (o ovh) ListPrices(ctx context.Context) (map[string]price.Row, error) {
	var response struct {
		Plans  ovhRows `json:"plans"`
		Locale struct {
			CurrencyCode string `json:"currencyCode"`
		} `json:"locale"`
	}
	req := request{path: "/1.0/order/catalog/public/domain", query: url.Values{"ovhSubsidiary": {"IE"}}, maxSize: ovhMaxCatalogSize}
	err := o.fetchBody(ctx, req, func(body io.Reader) error {
		reader := &valueLimitReader{reader: body}
		reader.decoder = jsontext.NewDecoder(reader, decodeOptions)
		return json.UnmarshalDecode(reader.decoder, &response)
	})
	if err != nil {
		return nil, err
	}
	currency, err := money.ParseCurrency(response.Locale.CurrencyCode)
	if err != nil {
		return nil, errUnexpectedFormat
	}
	for suffix, row := range response.Plans {
		row.Currency = currency
		response.Plans[suffix] = row
	}
	return response.Plans, nil
}

// A valueLimitReader is the input of decoder. It fails once decoder has buffered
// more than ovhMaxValueSize bytes of one token or value.
type valueLimitReader struct {
	reader  io.Reader
	decoder *jsontext.Decoder
}

func (r *valueLimitReader) Read(buffer []byte) (int, error) {
	if len(r.decoder.UnreadBuffer()) > ovhMaxValueSize {
		return 0, errTooLarge
	}
	return r.reader.Read(buffer)
}

// ovhRows maps each plan code to its row.
type ovhRows map[string]price.Row

// UnmarshalJSONFrom decodes an array of plans, holding one in memory at a time.
func (r *ovhRows) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != jsontext.KindBeginArray {
		return cmp.Or(err, errUnexpectedFormat)
	}
	*r = ovhRows{}
	for decoder.PeekKind() != jsontext.KindEndArray {
		value, err := decoder.ReadValue() // buffered whole, so that ovhMaxValueSize applies to the plan
		if err != nil {
			return err
		}
		var plan ovhPlan
		if err := json.Unmarshal(value, &plan, decodeOptions); err != nil {
			return err
		}
		if (*r)[plan.PlanCode] = plan.toRow(time.Now()); len(*r) > maxRowCount {
			return errTooLarge
		}
	}
	_, err := decoder.ReadToken()
	return err
}

func (p ovhPlan) toRow(now time.Time) price.Row {
	register, renew := p.findShortestTerm("create-default", 0), p.findShortestTerm("create-default", 1)
	row := price.Row{
		Register: convertOVHPrice(register.Price).DivideByYears(register.getYears()),
		Renew:    convertOVHPrice(renew.Price).DivideByYears(renew.getYears()),
		Transfer: convertOVHPrice(p.findShortestTerm("transfer-default", 0).Price),
		MinYears: register.getYears(),
	}
	lowest := register.Price
	for _, promotion := range register.Promotions {
		unrestricted := (promotion.Context == "" || promotion.Context == "standard") && !promotion.IsGlobalQuantityLimited &&
			!promotion.IsForTestingPurpose && promotion.MinimumDuration <= register.Interval
		active := !now.Before(promotion.StartDate) && (promotion.EndDate.IsZero() || now.Before(promotion.EndDate))
		if unrestricted && active && promotion.Total.Value > 0 && promotion.Total.Value < lowest {
			lowest = promotion.Total.Value
			row.Promo, row.PromoEnds = convertOVHPrice(lowest).DivideByYears(row.MinYears), promotion.EndDate
		}
	}
	return row
}

func (p ovhPlan) findShortestTerm(mode string, phase int) ovhPricing {
	return findShortestTerm(p.Pricings, ovhPricing.getYears, func(pricing ovhPricing) bool {
		return pricing.Mode == mode && pricing.Phase == phase
	})
}

// getYears returns the term that the price covers, or zero if it is not a whole number of years.
func (p ovhPricing) getYears() int {
	if p.IntervalUnit != "month" || p.Interval%12 != 0 {
		return 0
	}
	return p.Interval / 12
}

func convertOVHPrice(units int64) money.Decimal {
	if units >= ovhPlaceholderPrice {
		return money.Decimal{}
	}
	return money.NewDecimal(units, ovhScale)
}
