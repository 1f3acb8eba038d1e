package feed_test

import (
	"fmt"
	"net/http"
	"testing"

	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/feed"
)

const (
	unexpectedFormatResult = "error: unexpected response format"
	vercelSuffixesRequest  = "GET /v1/registrar/tlds/supported"
)

// removeBatchChecker makes fetchFormattedQuote use the source's Quoter.
func removeBatchChecker(newSource sourceFactory) sourceFactory {
	return func(c feed.Client) price.Source {
		source := newSource(c)
		source.BatchChecker = nil
		return source
	}
}

type quoteCase struct{ domain, response, expected string }

// assertQuotes runs cases. format is the expected request, with a verb for the name.
func assertQuotes(t *testing.T, newSource sourceFactory, format string, header []string, cases []quoteCase) {
	t.Helper()
	for _, tt := range cases {
		c := responseScript{fmt.Sprintf(format, tt.domain): tt.response, vercelSuffixesRequest: "[]"}.startServer(t, header...)
		if actual := fetchFormattedQuote(t, newSource(c), tt.domain); actual != tt.expected {
			t.Errorf("%s\nactual   %s\nexpected %s", tt.response, actual, tt.expected)
		}
	}
}

func TestVercel(t *testing.T) {
	const search = `POST /v1/registrar/domains/search {"domains":[%q]}`
	assertQuotes(t, newVercel, search, []string{"Authorization: Bearer " + secret}, []quoteCase{
		{"a.com", `{"results":[{"domain":"a.com","available":true,"years":1,"price":11.5,"renewalPrice":12,"premium":false}]}`, "yes, standard USD 11.5/12/0"},
		{"a.ai", `{"results":[{"domain":"a.ai","available":true,"years":2,"price":3000,"renewalPrice":170,"premium":true}]}`, "yes, premium USD 1500/85/0 min 2"},
		{"xn--bcher-kva.de", `{"results":[{"domain":"bücher.de","available":true,"years":1,"price":"ask us","renewalPrice":9}]}`, "yes, standard USD 0/9/0"},
		{"a.com", `{"results":[{"domain":"b.com","available":true,"years":1,"price":1,"renewalPrice":1}]}`, unexpectedFormatResult},
		{"a.com", `{"results":[]}`, unexpectedFormatResult},
	})

	suffixPrice := responseScript{
		"GET /v1/registrar/tlds/ai/price": `{"years":2,"purchasePrice":150,"renewalPrice":"170","transferPrice":180}`,
	}.startServer(t, "Authorization: ")
	anonymous := feed.NewVercel(suffixPrice, "")
	anonymous.BatchChecker = nil
	assertEqual(t, fetchFormattedQuote(t, anonymous, "a.ai"), "unknown USD 75/85/180 min 2")

	unsold := startServer(t, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"status":400,"code":"tld_not_supported"}`, http.StatusBadRequest)
	})
	assertEqual(t, fetchFormattedQuote(t, newVercel(unsold), "a.va"), "unknown")
	assertEqual(t, fetchFormattedQuote(t, removeBatchChecker(newVercel)(unsold), "a.va"), "unknown")
}

func TestGoDaddy(t *testing.T) {
	assertQuotes(t, newGoDaddy, `POST /v3/domains/check-availability {"domains":[%q],"optimizeFor":"ACCURACY"}`, []string{"Authorization: Bearer " + secret}, []quoteCase{
		{"a.com", `{"items":[{"domain":"a.com","available":true,"definitive":true,"inventory":"REGISTRY","prices":[
			{"term":"YEAR","period":2,"price":{"currencyCode":"USD","value":3400}},
			{"term":"YEAR","period":1,"price":{"currencyCode":"USD","value":1250},"renewalPrice":{"currencyCode":"USD","value":2150}}]}]}`, "yes, standard USD 12.5/21.5/0 fee 0.2"},
		{"a.ai", `{"items":[{"domain":"a.ai","available":true,"definitive":true,"inventory":"REGISTRY_PREMIUM","prices":[
			{"period":2,"price":{"currencyCode":"USD","value":50000}}]}]}`, "yes, premium USD 250/250/0 min 2"},
		{"a.com", `{"items":[{"domain":"a.com","available":true,"prices":[{"period":1,"price":{"currencyCode":"JPY","value":1800}}]}]}`, "standard JPY 1800/1800/0"},
		{"a.com", `{"items":[{"domain":"a.com","available":true,"definitive":true}]}`, "standard"},
		{"a.com", `{"items":[{"domain":"a.com","available":true,"definitive":false,"inventory":"REGISTRY"}]}`, "standard"},
		{"a.com", `{"items":[{"domain":"a.com","available":true,"definitive":true,"inventory":"PREMIUM"}]}`, "no, unknown"},
		{"a.com", `{"items":[{"domain":"a.com","available":true,"definitive":true,"inventory":"REGISTRY_PREMIUM","prices":[
			{"period":1,"price":{"currencyCode":"USD","value":1250},"fees":[{"type":"ONE_TIME_PREMIUM"}]}]}]}`, "yes, premium"},
		{"a.com", `{"items":[{"domain":"a.com","available":false,"definitive":true}]}`, "no, not for sale"},
		{"a.com", `{"items":[{"domain":"a.com","available":false,"definitive":false}]}`, "unknown"},
		{"a.us", `{"items":[{"domain":"a.us","definitive":true,"error":{"name":"UNSUPPORTED_TLD"}}]}`, "unknown"},
		{"a.com", `{"items":[]}`, unexpectedFormatResult},
	})
}

func TestSpaceshipQuote(t *testing.T) {
	prices := `"prices":{"register":` + formatSpaceshipPrice(1, "750", "750") + `,"renew":` + formatSpaceshipPrice(1, "60", "60") + `}`
	assertQuotes(t, removeBatchChecker(newSpaceship), `POST /api/v1/domains/pricing/query {"domains":[%q]}`, []string{"X-API-Secret: " + secret}, []quoteCase{
		{"a.com", `{"domains":[{"domain":"a.com","priceClass":"premium",` + prices + `}]}`, "premium USD 750/60/0"},
		{"a.com", `{"domains":[{"domain":"a.com","priceClass":"standard",` + prices + `}]}`, "standard USD 750/60/0"},
		{"a.com", `{"domains":[{"domain":"a.com","priceClass":"auction",` + prices + `}]}`, unexpectedFormatResult},
		{"a.va", `{"domains":[{"domain":"a.va","errorCode":"tldNotSupported"}]}`, "unknown"},
		{"a.com", `{"domains":[{"domain":"a.com","errorCode":"unexpectedError"}]}`, "error: returned an error code for the name"},
		{"a.com", `{"domains":[]}`, unexpectedFormatResult},
	})
}

func TestNameComQuote(t *testing.T) {
	assertQuotes(t, newNameCom, `POST /core/v1/domains:checkAvailability {"domainNames":[%q],"purchaseType":"registration"}`, nil, []quoteCase{
		{"a.ai", `{"results":[{"domainName":"a.ai","purchasable":true,"purchasePrice":190,"renewalPrice":99}]}`, "yes, standard USD 95/99/0"},
		{"a.com", `{"results":[{"domainName":"a.com","purchasable":true,"premium":true,"purchasePrice":800,"renewalPrice":null}]}`, "yes, premium USD 800/0/0"},
		{"a.com", `{"results":[{"domainName":"a.com","purchasable":false}]}`, "no, unknown"},
		{"a.com", `{"results":[{"domainName":"a.com","purchasable":false,"reason":"reserved"}]}`, "no, unknown"},
		{"a.com", `{"results":[{"domainName":"a.com","purchasable":true,"purchaseType":"aftermarket_s","purchasePrice":900}]}`, "no, unknown"},
		{"a.com", `{"results":[{"domainName":"a.com"}]}`, "unknown"},
		{"a.com", `{}`, unexpectedFormatResult},
		{"a.com", `{"results":[{"domainName":"a.com","purchasable":false,"reason":"maintenance"}]}`, "unknown"},
		{"a.com", `{"results":[{"domainName":"b.com","purchasable":true}]}`, unexpectedFormatResult},
		{"a.com", `{"results":[]}`, "unknown"},
	})

	unsold := startServer(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnprocessableEntity) })
	assertEqual(t, fetchFormattedQuote(t, newNameCom(unsold), "a.de"), "unknown")
}

func TestNamecheapQuote(t *testing.T) {
	wrapCheckResult := func(attributes string) string {
		return `<ApiResponse Status="OK"><CommandResponse><DomainCheckResult Domain="a.com" ` + attributes + `/></CommandResponse></ApiResponse>`
	}
	const request = "GET /xml.response?ApiKey=s3cr3t&ApiUser=ann&ClientIp=203.0.113.7&Command=namecheap.domains.check&DomainList=%s&UserName=ann"
	assertQuotes(t, newNamecheap, request, nil, []quoteCase{
		{"a.com", wrapCheckResult(`Available="true" IsPremiumName="false" PremiumRegistrationPrice="0" EapFee="0"`), "yes, standard"},
		{"a.com", wrapCheckResult(`Available="true" IsPremiumName="true" PremiumRegistrationPrice="650.0000" PremiumRenewalPrice="65.0000" IcannFee="0.2000"`), "yes, premium USD 650/65/0 fee 0.2 ambiguous"},
		{"a.com", wrapCheckResult(`Available="true" IsPremiumName="false" EapFee="1100.0000"`), "yes, premium"},
		{"a.com", wrapCheckResult(`Available="false"`), "no, not for sale"},
		{"a.com", wrapCheckResult(`Available="false" ErrorNo="3031510"`), "unknown"},
		{"b.com", wrapCheckResult(`Available="true"`), unexpectedFormatResult},
	})

	throttled := startServer(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusMethodNotAllowed) })
	assertEqual(t, fetchFormattedQuote(t, newNamecheap(throttled), "a.com"), "error: rate limit exceeded")
}

func TestNameSiloQuote(t *testing.T) {
	wrapResponse := func(body string) string { return `<namesilo><reply><code>300</code>` + body + `</reply></namesilo>` }
	assertQuotes(t, newNameSilo, "GET /apibatch/checkRegisterAvailability?domains=%s&key=s3cr3t&type=xml&version=1", nil, []quoteCase{
		{"a.com", wrapResponse(`<available><domain price="17.10" premium="0" duration="1">a.com</domain></available>`), "standard USD 17.1/0/0"},
		{"a.com", wrapResponse(`<available><domain price="1,500.00" premium="1" duration="1">a.com</domain></available>`), "premium USD 1500/0/0"},
		{"a.com", wrapResponse(`<unavailable><domain>a.com</domain></unavailable>`), "not for sale"},
		{"a.va", wrapResponse(`<invalid><domain>a.va</domain></invalid>`), "unknown"},
		{"a.com", `<namesilo/>`, unexpectedFormatResult},
	})
}

func TestNazhumi(t *testing.T) {
	for response, expected := range map[string][]string{
		readFixture(t, "nazhumi.json"): {
			"Acme Names, acme.com: USD 9.5/10.5/0 of 2026-12-01 00:00:00 ambiguous",
			"样例网, yangli.com.cn: CNY 70/80/75 of 2026-12-01 00:00:00 ambiguous",
			"loud.net, loud.net: USD 1/2/0 of 2026-12-01 00:00:00 ambiguous",
		},
		`{"code":100,"data":{"price":[]}}`:             nil,
		`{"code":100,"data":{"price":[{"name":"x"}]}}`: {unexpectedFormatResult},
		`{"code":201,"msg":"bad request"}`:             {"error: returned API error code 201"},
	} {
		rows, err := feed.NewNazhumi(responseScript{"GET /api/v1?domain=com": response}.startServer(t)).Aggregator.ListRegistrarPrices(t.Context(), "com")
		var actual []string
		for _, r := range rows {
			actual = append(actual, fmt.Sprintf("%s, %s: %s", r.Registrar, r.ID, formatRow(r.Row)))
		}
		if err != nil {
			actual = append(actual, "error: "+err.Error())
		}
		assertEqual(t, actual, expected)
	}
}
