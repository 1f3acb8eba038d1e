package feed_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"namebeta-mcp/internal/config"
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/feed"
	"namebeta-mcp/internal/price/money"
	"namebeta-mcp/internal/price/pricetest"
	"namebeta-mcp/internal/testenv"
)

func compareInEuros(t *testing.T, name string, sources ...price.Source) []*price.Offer {
	t.Helper()
	parsed, err := domain.Parse(name)
	if err != nil {
		t.Fatal(err)
	}
	return pricetest.NewCatalog(t, sources...).FetchQuotes(t.Context(), parsed, price.FetchOptions{}).Compare(price.CompareOptions{Currency: money.EUR}).Offers
}

func TestTLDCostOffersBecomeYearlyNetPrices(t *testing.T) {
	yesterday, tomorrow := time.Now().AddDate(0, 0, -2).Format(time.DateOnly), time.Now().AddDate(0, 0, 1).Format(time.DateOnly)
	const promotedPrice = `"price":{"unit":"year","setup":0,"year1":100,"year1_regular":900,"renewal":1000}`
	for _, testCase := range []struct{ name, members, expected string }{
		{"tax not stated", `"vat_included":null,"price":{"unit":"year","setup":0,"year1":1000,"renewal":1200}`, "10.00/12.00, tax unknown, fee unknown"},
		{"net", `"vat_included":false,"price":{"unit":"year","setup":0,"year1":1000,"renewal":1200,"icann_fee_included":true}`, "10.00/12.00, tax excluded, fee included"},
		{"gross and monthly", `"vat_included":true,"price":{"unit":"month","setup":0,"year1":60,"renewal":180,"transfer_in":119,"icann_fee_included":false}`,
			"6.05/18.15, tax excluded, fee excluded, transfer 1.00"},
		{"the offer's VAT rate", `"vat_included":true,"vat_rate":2500,"price":{"unit":"year","setup":0,"year1":1000,"renewal":1000}`, "8.00/8.00, tax excluded, fee unknown"},
		{"one-off set-up fee", `"price":{"unit":"month","setup":250,"year1":100,"renewal":100}`, "14.50/12.00, tax unknown, fee unknown"},
		{"two-year terms", `"price":{"unit":"year","setup":200,"year1":16000,"renewal":18000,"term_years":2,"renewal_term_years":2}`, "81.00/90.00, tax unknown, fee unknown, 2 years"},
		{"yearly renewal of a two-year term", `"price":{"unit":"year","setup":0,"year1":16000,"renewal":8500,"term_years":2}`, "80.00/85.00, tax unknown, fee unknown, 2 years"},
		{"dearer second year", `"price":{"unit":"year","setup":0,"year1":500,"year2":2000,"renewal":1500}`, "5.00/20.00, tax unknown, fee unknown"},
		{"open-ended promotion", `"promo":{"valid_until":null},"price":{"unit":"year","setup":0,"year1":100,"renewal":1000}`, "1.00/10.00, tax unknown, fee unknown, promotion"},
		{"current promotion", `"promo":{"valid_until":"` + tomorrow + `"},` + promotedPrice, "1.00/10.00, tax unknown, fee unknown, promotion"},
		{"ended promotion", `"promo":{"valid_until":"` + yesterday + `"},` + promotedPrice, "9.00/10.00, tax unknown, fee unknown"},
		{"promotion with an invalid date", `"promo":{"valid_until":"soon"},` + promotedPrice, "9.00/10.00, tax unknown, fee unknown"},
		{"ended promotion with no regular price", `"promo":{"valid_until":"` + yesterday + `"},"price":{"unit":"year","setup":500,"year1":100,"renewal":1000}`, ""},
		{"unknown set-up fee", `"price":{"unit":"year","setup":null,"year1":1000,"renewal":1000}`, ""},
		{"unknown first year", `"price":{"unit":"year","setup":200,"year1":null,"renewal":1000}`, ""},
		{"unknown renewal", `"price":{"unit":"year","setup":0,"year1":1000,"year2":1000,"renewal":null}`, ""},
		{"unknown unit", `"price":{"unit":"week","setup":0,"year1":1000,"renewal":1000}`, ""},
		{"monthly multi-year term", `"price":{"unit":"month","setup":0,"year1":100,"renewal":100,"term_years":2}`, ""},
	} {
		body := fmt.Sprintf(`{"providers":[{"id":"acme","name":"Acme","website":"https://acme.test/shop?ref=1","vat_rate":1900}],
			"offers":[{"provider":"acme","tld":"com","currency":"EUR","evidence":{"fetched_at":%q},%s}]}`, time.Now().Format(time.RFC3339), testCase.members)
		actual := ""
		for _, offer := range compareInEuros(t, "kettlory.com", feed.NewTLDCost(startStaticServer(t, body))) {
			actual = fmt.Sprintf("%s/%s, tax %s, fee %s", offer.Register, offer.Renew, offer.Tax, offer.Fee)
			if offer.MinYears > 1 {
				actual += fmt.Sprintf(", %d years", offer.MinYears)
			}
			if offer.HasPromotion {
				actual += ", promotion"
			}
			if !offer.Transfer.IsZero() {
				actual += ", transfer " + offer.Transfer.String()
			}
			if offer.URL != "https://acme.test/shop" || !offer.Indirect || !strings.Contains(offer.Attribution, "CC BY 4.0") {
				t.Errorf("%s: offer = %+v", testCase.name, offer)
			}
		}
		if actual != testCase.expected {
			t.Errorf("%s: offer = %q, expected %q", testCase.name, actual, testCase.expected)
		}
	}
}

func TestRecordedTLDCostFileHonorsDisabledRegistrars(t *testing.T) {
	body := readFile(t, testenv.FindSharedFile(t, "prices/samples/tldcost/all.2026-11.derived.json"))
	body = regexp.MustCompile(`("fetched_at": ?")[\d-]+`).ReplaceAllString(body, "${1}"+time.Now().AddDate(0, 0, -3).Format(time.DateOnly))
	listRenewals := func(disabledIDs ...string) map[string]string {
		sources, _, err := feed.NewSources(startStaticServer(t, body), config.Prices{Off: disabledIDs})
		if err != nil {
			t.Fatal(err)
		}
		renewals := map[string]string{}
		for _, offer := range compareInEuros(t, "kettlory.com", sources...) {
			renewals[offer.Registrar] = offer.Renew.String()
		}
		return renewals
	}

	if renewals := listRenewals(); len(renewals) != 16 || renewals["STRATO"] != "18.15" || renewals["INWX"] != "15.50" || renewals["Cloudflare"] != "8.94" {
		t.Errorf("renewals = %v, expected 16, with STRATO 18.15, INWX 15.50 and Cloudflare 8.94", renewals)
	}
	if renewals := listRenewals("cloudflare", "porkbun", "one-com"); len(renewals) != 13 || renewals["Cloudflare Registrar"]+renewals["Porkbun"]+renewals["one.com"] != "" {
		t.Errorf("renewals = %v, expected 13, without the disabled registrars", renewals)
	}
}

func TestOVHPromotionMustApplyToTheShortestOrder(t *testing.T) {
	for condition, expected := range map[string]string{
		`"minimumDuration":12`:       "EUR 9/9/0 promo 1",
		`"minimumDuration":null`:     "EUR 9/9/0 promo 1",
		`"minimumDuration":24`:       "EUR 9/9/0",
		`"isForTestingPurpose":true`: "EUR 9/9/0",
	} {
		const pricing = `"mode":"create-default","interval":12,"intervalUnit":"month","price":900000000`
		body := fmt.Sprintf(`{"locale":{"currencyCode":"EUR"},"plans":[{"planCode":"com","pricings":[
			{%[1]s,"phase":0,"promotions":[{%[2]s,"total":{"value":100000000}}]},{%[1]s,"phase":1}]}]}`, pricing, condition)
		if actual := mustListPrices(t, feed.NewOVH(startStaticServer(t, body)))["com"]; actual != expected {
			t.Errorf("with %s, .com is %s, expected %s", condition, actual, expected)
		}
	}
}
