package feed

import (
	"cmp"
	"context"
	"net/url"
	"time"

	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
)

const (
	tldcostMaxSize = 8 << 20 // the file is under 1 MB
	monthsPerYear  = 12
)

// tldcostProviders are the IDs of the registrars that tldcost.io is known to cover.
var tldcostProviders = []string{
	"alfahosting", "all-inkl", "aws-route53", "checkdomain", "chnet-domains", "cloudflare", "contabo", "domainfactory", "dynadot",
	"hetzner", "host-europe", "inwx", "ionos", "netcup", "one-com", "porkbun", "strato", "united-domains",
}

// germanSummerTime is the zone in which a promotion's last day ends earliest.
var germanSummerTime = time.FixedZone("CEST", 2*60*60)

// NewTLDCost returns the source for tldcost.io, which publishes many registrars' prices in one file.
func NewTLDCost(client Client) price.Source {
	const host = "tldcost.io"
	return price.Source{
		ID: "tldcost", Registrar: host, Origin: host + " (second-hand)", Indirect: true,
		Attribution: "tldcost.io (CHnet Solutions Plus UG), adapted, CC BY 4.0: https://creativecommons.org/licenses/by/4.0/",
		MultiLister: tldcost{client.withHost(host, nil)},
	}
}

type tldcost struct{ Client }

type tldcostProvider struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Website string `json:"website"`
	VATRate int64  `json:"vat_rate"` // in basis points
}

type tldcostOffer struct {
	Provider    string       `json:"provider"`
	TLD         string       `json:"tld"`
	Currency    string       `json:"currency"`
	VATIncluded *bool        `json:"vat_included"`
	VATRate     *int64       `json:"vat_rate"` // overrides the provider's
	Price       tldcostPrice `json:"price"`
	Promo       *struct {
		ValidUntil string `json:"valid_until"`
	} `json:"promo"`
	Evidence struct {
		FetchedAt string `json:"fetched_at"`
	} `json:"evidence"`
}

// A tldcostPrice holds amounts in minor units. A null amount is unknown.
type tldcostPrice struct {
	Unit             string `json:"unit"`
	Setup            *int64 `json:"setup"`
	Year1            int64  `json:"year1"` // includes the promotion, if any
	Year1Regular     int64  `json:"year1_regular"`
	Year2            int64  `json:"year2"`
	Year3            int64  `json:"year3"`
	Renewal          int64  `json:"renewal"`
	TermYears        int    `json:"term_years"`
	RenewalTermYears int    `json:"renewal_term_years"`
	TransferIn       int64  `json:"transfer_in"`
	ICANNFeeIncluded *bool  `json:"icann_fee_included"`
}

func (t tldcost) ListAllPrices(ctx context.Context) (map[string][]price.RegistrarRow, error) {
	var response struct {
		Providers []tldcostProvider `json:"providers"`
		Offers    []tldcostOffer    `json:"offers"`
	}
	if err := t.fetchJSON(ctx, request{path: "/api/v1/all.json", maxSize: tldcostMaxSize}, &response); err != nil {
		return nil, err
	}
	providers := map[string]tldcostProvider{}
	for _, provider := range response.Providers {
		providers[provider.ID] = provider
	}
	rows := map[string][]price.RegistrarRow{}
	for _, offer := range response.Offers {
		rows[offer.TLD] = append(rows[offer.TLD], offer.toRegistrarRow(providers[offer.Provider]))
		if len(rows) > maxRowCount || len(rows[offer.TLD]) > maxRegistrarCount {
			return nil, errTooLarge
		}
	}
	return rows, nil
}

// toRegistrarRow returns a row without prices if the offer or its provider is invalid.
func (o tldcostOffer) toRegistrarRow(provider tldcostProvider) price.RegistrarRow {
	website, err := url.Parse(provider.Website)
	if err != nil || website.Scheme != "https" || website.Host == "" {
		return price.RegistrarRow{}
	}
	if !getRegistrarNamePattern().MatchString(provider.Name) {
		provider.Name = website.Hostname()
	}
	// The query is omitted, because it could hold affiliate parameters.
	link := url.URL{Scheme: website.Scheme, Host: website.Host, Path: website.Path}
	return price.RegistrarRow{ID: provider.ID, Registrar: provider.Name, URL: link.String(), Row: o.toRow(provider.VATRate)}
}

func (o tldcostOffer) toRow(providerVATRate int64) price.Row {
	amounts := o.Price
	currency, currencyErr := money.ParseCurrency(o.Currency)
	fetchedAt, dateErr := time.Parse(time.RFC3339, o.Evidence.FetchedAt)
	paymentsPerTerm := map[string]int{"year": 1, "month": monthsPerYear}[amounts.Unit]
	termYears, renewalYears := cmp.Or(amounts.TermYears, 1), cmp.Or(amounts.RenewalTermYears, 1)
	isTermAmbiguous := amounts.Unit == "month" && max(termYears, renewalYears) > 1 // which the schema forbids
	if currencyErr != nil || dateErr != nil || amounts.Setup == nil || amounts.Renewal <= 0 || isTermAmbiguous {
		return price.Row{}
	}
	toYearly := func(units int64, years int) money.Decimal {
		return money.FromMinorUnits(units, currency).Multiply(paymentsPerTerm).DivideByYears(years)
	}
	row := price.Row{
		Currency: currency, MinYears: termYears, AsOf: fetchedAt,
		Register: toYearly(amounts.Year1, termYears),
		// An offer has one renewal price. The highest never understates a total.
		Renew:    toYearly(max(amounts.Renewal, amounts.Year2, amounts.Year3), renewalYears),
		Setup:    money.FromMinorUnits(*amounts.Setup, currency),
		Transfer: money.FromMinorUnits(amounts.TransferIn, currency),
		Tax:      selectByFlag(o.VATIncluded, price.TaxIncluded, price.TaxExcluded),
		FeeState: selectByFlag(amounts.ICANNFeeIncluded, price.FeeIncluded, price.FeeExcluded),
	}
	if row.Tax == price.TaxIncluded {
		vatRate := *cmp.Or(o.VATRate, &providerVATRate)
		row.VATPercent = money.NewDecimal(vatRate, 2)
	}
	if o.Promo != nil {
		row.Promo, row.Register = row.Register, toYearly(amounts.Year1Regular, termYears)
		if lastDay, err := time.ParseInLocation(time.DateOnly, o.Promo.ValidUntil, germanSummerTime); err == nil {
			row.PromoEnds = lastDay.AddDate(0, 0, 1)
		} else if o.Promo.ValidUntil != "" {
			row.Promo = money.Decimal{} // it may have ended
		}
	}
	return row
}

// selectByFlag returns the zero value if flag is nil.
func selectByFlag[T any](flag *bool, ifTrue, ifFalse T) (value T) {
	switch {
	case flag == nil:
		return value
	case *flag:
		return ifTrue
	}
	return ifFalse
}
