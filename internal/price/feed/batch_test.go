package feed_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestBatchQuotesAreMatchedByName(t *testing.T) {
	const request = `POST /core/v1/domains:checkAvailability {"domainNames":["free.io","omitted.de","repeated.io","xn--bcher-kva.io"],"purchaseType":"registration"}`
	c := responseScript{request: `{"results":[
		{"domainName":"bücher.io","purchasable":false},
		{"domainName":"repeated.io","purchasable":true},
		{"domainName":"other.io","purchasable":true},
		{"domainName":"FREE.io","purchasable":true,"purchasePrice":30,"renewalPrice":50},
		{"domainName":"repeated.io","purchasable":false}]}`}.startServer(t)

	actual := checkFormattedNames(t, newNameCom(c), "free.io", "omitted.de", "repeated.io", "bücher.io")

	assertEqual(t, actual, []string{"yes, standard USD 30/50/0", "unknown", "unknown", "no, unknown"})
}

func TestVercelReceivesOnlySuffixesThatItSells(t *testing.T) {
	source := newVercel(responseScript{
		vercelSuffixesRequest: `["io","中国"]`,
		`POST /v1/registrar/domains/search {"domains":["a.io","a.xn--fiqs8s"]}`: `{"results":[{"domain":"a.io","available":false},{"domain":"a.xn--fiqs8s"}]}`,
	}.startServer(t))

	assertEqual(t, checkFormattedNames(t, source, "a.va", "a.io", "a.中国"), []string{"unknown", "no, unknown", "unknown"})
	assertEqual(t, checkFormattedNames(t, source, "a.va"), []string{"unknown"})
}

func TestSpaceshipCheck(t *testing.T) {
	wrapResult := func(fields string) string { return `{"domains":[{"domain":"a.io",` + fields + `}]}` }
	assertQuotes(t, newSpaceship, `POST /api/v1/domains/available {"domains":[%q]}`, []string{"X-API-Secret: " + secret}, []quoteCase{
		{"a.io", wrapResult(`"result":"available","premiumPricing":[]`), "yes, standard"},
		{"a.io", wrapResult(`"result":"available","premiumPricing":[{"operation":"register","price":750.5,"currency":"USD"},
			{"operation":"renew","price":60,"currency":"USD"},{"operation":"restore","price":90,"currency":"USD"}]`), "yes, premium USD 750.5/60/0 ambiguous"},
		{"a.io", wrapResult(`"result":"available","premiumPricing":[{"operation":"register","price":750,"currency":"EUR"}]`), "yes, premium"},
		{"a.io", wrapResult(`"result":"taken"`), "no, unknown"},
		{"a.io", wrapResult(`"result":"invalidDomainName"`), "no, unknown"},
		{"a.io", wrapResult(`"result":"tldNotSupported"`), "unknown"},
		{"a.io", wrapResult(`"result":"unexpectedError"`), "unknown"},
	})
}

func TestDynadotListIsTruncatedIfPagingIsIgnored(t *testing.T) {
	for rowCount, expected := range map[int]string{100: "0 response is truncated", 500: "0 response is truncated", 800: "800 <nil>"} {
		t.Run(fmt.Sprint(rowCount), func(t *testing.T) {
			t.Parallel()
			entries := make([]string, rowCount)
			for i := range entries {
				entries[i] = fmt.Sprintf(`{"tld":".tld%d"}`, i)
			}
			c := startStaticServer(t, `{"code":200,"data":{"currency":"USD","tld_price_list":[`+strings.Join(entries, ",")+`]}}`)
			rows, err := newDynadot(c).Lister.ListPrices(t.Context())
			assertEqual(t, fmt.Sprint(len(rows), err), expected)
		})
	}
}
