package feed_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"namebeta-mcp/internal/price/feed"
)

func TestPorkbun(t *testing.T) {
	c := responseScript{"GET /api/json/v3/pricing/get": readFixture(t, "porkbun.json")}.startServer(t, "User-Agent: test")
	assertEqual(t, mustListPrices(t, feed.NewPorkbun(c)), formattedRows{"com": "USD 12.01/12.02/12.03", "cars": "USD 2100.5/2200/2300", "co.uk": "USD 5.1/6.1/0"})
}

func TestCloudflare(t *testing.T) {
	c := responseScript{"GET /prices.json": readFixture(t, "cloudflare.json")}.startServer(t)
	assertEqual(t, mustListPrices(t, feed.NewCloudflare(c)), formattedRows{"com": "USD 11.1/11.1/0 of 2026-12-01 00:00:00", "org": "USD 8/12.25/0", "net": "0/0/0"})
}

func TestOVH(t *testing.T) {
	c := responseScript{"GET /1.0/order/catalog/public/domain?ovhSubsidiary=IE": readFixture(t, "ovh.json")}.startServer(t)
	assertEqual(t, mustListPrices(t, feed.NewOVH(c)), formattedRows{
		"com": "EUR 7.99/13.99/8.99", "ai": "EUR 85/95/0 min 2", "shop": "EUR 30/35/0 promo 2.99 until 2999-01-01", "net.cn": "EUR 0/0/0",
	})
}

func TestINWX(t *testing.T) {
	for _, byteOrderMark := range []string{"", "\uFEFF"} {
		c := responseScript{"GET /en/domain/pricelist/vat/1/file/csv": byteOrderMark + readFixture(t, "inwx.csv")}.startServer(t)
		assertEqual(t, mustListPrices(t, feed.NewINWX(c)), formattedRows{
			"shop": "EUR 3.1/35.3/30.2", "ai": "EUR 100/102/202 min 2", "рф": "EUR 9/9/0", "de": "EUR 0/4.5/4", "test": "0/0/0",
		})
	}
}

func TestNamecheapList(t *testing.T) {
	const request = "GET /xml.response?ApiKey=s3cr3t&ApiUser=ann&ClientIp=203.0.113.7&Command=namecheap.users.getPricing&ProductType=DOMAIN&UserName=ann"
	assertEqual(t, mustListPrices(t, newNamecheap(responseScript{request: readFixture(t, "namecheap.xml")}.startServer(t))), formattedRows{
		"com": "USD 11.5/15.5/0 fee 0.2", "ai": "USD 90/95/184 min 2", "gg": "USD 0/0/0 min 2", "org": "USD 0/0/0",
	})
}

func TestNameSiloList(t *testing.T) {
	c := responseScript{"GET /apibatch/getPrices?key=s3cr3t&retail_prices=1&type=xml&version=1": readFixture(t, "namesilo.xml")}.startServer(t)
	assertEqual(t, mustListPrices(t, newNameSilo(c)), formattedRows{"com": "USD 17.1/17.3/11.2 ambiguous", "cars": "USD 2500/2600/0 ambiguous"})
}

func formatSpaceshipPrice(years int, final, regular string) string {
	period := ""
	if years > 0 {
		period = fmt.Sprintf(`"period":{"value":%d,"unit":"y"},`, years)
	}
	return fmt.Sprintf(`[{%s"priceInDefaultCurrency":{"finalPrice":{"amount":%q,"currency":"USD"},"regularPrice":{"amount":%q,"currency":"USD"}}}]`, period, final, regular)
}

func TestSpaceshipPages(t *testing.T) {
	t.Parallel()
	c := responseScript{
		"GET /api/v1/tlds/pricing?skip=0&take=25": `{"total":2,"items":[{"tld":"com","prices":{"register":` + formatSpaceshipPrice(1, "6.10", "11.10") +
			`,"renew":` + formatSpaceshipPrice(1, "11.20", "11.20") + `,"transfer":` + formatSpaceshipPrice(0, "10.30", "10.30") + `}}]}`,
		"GET /api/v1/tlds/pricing?skip=1&take=25": `{"total":2,"items":[{"tld":"ai","prices":{"register":` + formatSpaceshipPrice(2, "160", "160") + `}}]}`,
	}.startServer(t, "X-API-Key: id", "X-API-Secret: "+secret)
	assertEqual(t, mustListPrices(t, newSpaceship(c)), formattedRows{"com": "USD 11.1/11.2/10.3 promo 6.1", "ai": "USD 0/0/0"})
}

func TestNameComPages(t *testing.T) {
	t.Parallel()
	c := responseScript{
		"GET /core/v1/tldpricing?duration=1&page=1": `{"nextPage":2,"pricing":[{"tld":"com","duration":1,"registrationPrice":1,
			"registrationRetailPrice":13.1,"renewalRetailPrice":18.2,"transferInRetailPrice":null}]}`,
		"GET /core/v1/tldpricing?duration=1&page=2": `{"nextPage":null,"pricing":[{"tld":"在线","duration":1,"registrationRetailPrice":40,"renewalRetailPrice":45,"transferInRetailPrice":42}]}`,
	}.startServer(t, "Authorization: Basic YW5uOnMzY3IzdA==")
	assertEqual(t, mustListPrices(t, newNameCom(c)), formattedRows{"com": "USD 13.1/18.2/0", "在线": "USD 40/45/42"})
}

func TestDynadotPages(t *testing.T) {
	t.Parallel()
	c := responseScript{
		"GET /restful/v2/domains/get_tld_price?count_per_page=500&currency=USD&page=1&page_index=1&page_size=500": `{"code":200,"data":{"currency":"USD","tld_price_list":[
			{"tld":".com","all_years_register_price":["11.40","23.00"],"all_years_renew_price":["11.60"],"transfer_price":"--","min_duration":1},
			{"tld":".net","all_years_register_price":[],"all_years_renew_price":["12"],"transfer_price":"0.00"}]}}`,
		"GET /restful/v2/domains/get_tld_price?count_per_page=500&currency=USD&page=2&page_index=2&page_size=500": `{"code":200,"data":{"currency":"CNY","tld_price_list":[
			{"tld":".ai","all_years_register_price":["600"],"all_years_renew_price":["610"],"transfer_price":"1,220.00","min_duration":2}]}}`,
	}.startServer(t, "Authorization: Bearer "+secret)
	assertEqual(t, mustListPrices(t, newDynadot(c)), formattedRows{".com": "USD 11.4/11.6/0 ambiguous", ".net": "USD 0/0/0 ambiguous", ".ai": "CNY 600/610/1220 min 2 ambiguous"})
}

func TestFailedPageFailsTheList(t *testing.T) {
	t.Parallel()
	c := startServer(t, func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("page") != "1" {
			w.WriteHeader(http.StatusBadGateway)
		}
		fmt.Fprint(w, `{"nextPage":2,"pricing":[{"tld":"com","duration":1,"registrationRetailPrice":1,"renewalRetailPrice":1}]}`)
	})
	rows, err := newNameCom(c).Lister.ListPrices(t.Context())
	assertEqual(t, fmt.Sprint(len(rows), err), "0 returned HTTP 502")
}

func TestEmptyAndErrorListResponses(t *testing.T) {
	const unexpectedFormat = "unexpected response format"
	header, _, _ := strings.Cut(readFixture(t, "inwx.csv"), "\n")
	for _, tt := range []struct {
		newSource          sourceFactory
		response, expected string // "" means an empty list
	}{
		{feed.NewPorkbun, `{"status":"SUCCESS","pricing":{}}`, ""},
		{feed.NewPorkbun, `{"status":"ERROR","message":"no"}`, "response status is not SUCCESS"},
		{feed.NewPorkbun, `{"status":"SUCCESS","pricing":{"com":{"regis`, "response is truncated"},
		{feed.NewCloudflare, `{}`, ""},
		{feed.NewCloudflare, `[{"tld":"com"}]`, unexpectedFormat},
		{feed.NewOVH, `{"locale":{"currencyCode":"EUR"},"plans":[]}`, ""},
		{feed.NewOVH, `{"message":"no"}`, unexpectedFormat},
		{feed.NewOVH, `{"locale":{"currencyCode":"EUR"},"plans":[{"planCode":"com"}`, "response is truncated"},
		{feed.NewINWX, header, ""},
		{feed.NewINWX, strings.Replace(readFixture(t, "inwx.csv"), `"Renewal"`, `"Restoration"`, 1), unexpectedFormat},
		{feed.NewINWX, header + "\n\"com\";\"1", unexpectedFormat},
		{newNamecheap, `<ApiResponse Status="OK"/>`, ""},
		{newNamecheap, `<ApiResponse Status="ERROR"><Errors><Error Number="1011150">x</Error></Errors></ApiResponse>`, "client IP address is not on the account's allowlist"},
		{newNamecheap, `<ApiResponse Status="ERROR"><Errors><Error Number="500000">x</Error></Errors></ApiResponse>`, "rate limit exceeded"},
		{newNamecheap, `<ApiResponse Status="ERROR"><Errors><Error Number="1011102">s3cr3t is invalid</Error></Errors></ApiResponse>`, "returned API error code 1011102"},
		{newSpaceship, `{"items":[],"total":0}`, ""},
		{newSpaceship, `{"items":[],"total":9}`, "response is truncated"},
		{newNameCom, `{"pricing":[]}`, ""},
		{newDynadot, `{"code":200,"data":{"tld_price_list":[]}}`, ""},
		{newDynadot, `{"code":401,"message":"s3cr3t is invalid"}`, "returned API error code 401"},
		{newNameSilo, `<namesilo><reply><code>300</code><detail>success</detail></reply></namesilo>`, ""},
		{newNameSilo, `<namesilo><reply><code>110</code><detail>s3cr3t is invalid</detail></reply></namesilo>`, "returned API error code 110"},
	} {
		source := tt.newSource(startStaticServer(t, tt.response))
		rows, err := source.Lister.ListPrices(t.Context())
		if tt.expected == "" && (err != nil || len(rows) > 0) || tt.expected != "" && fmt.Sprint(err) != tt.expected {
			t.Errorf("%s on %s: %d rows, %v; expected %q", source.ID, tt.response, len(rows), err, tt.expected)
		}
	}
}

func TestECB(t *testing.T) {
	rates, day, err := feed.NewECB(responseScript{"GET /stats/eurofxref/eurofxref-daily.xml": readFixture(t, "ecb.xml")}.startServer(t)).FetchRates(t.Context())
	assertEqual(t, fmt.Sprintln(rates, day.Format(time.DateOnly), err), "map[EUR:1 JPY:180.1 USD:1.25] 2026-12-18 <nil>\n")

	for _, response := range []string{`<Envelope/>`, `<Envelope><Cube><Cube time="2026-12-18"/></Cube></Envelope>`} {
		if _, _, err := feed.NewECB(startStaticServer(t, response)).FetchRates(t.Context()); err == nil {
			t.Errorf("%s was accepted", response)
		}
	}
}

// A price parses to the same amount from every source's format.
func TestFeedsParseRandomPrices(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	header, _, _ := strings.Cut(readFixture(t, "inwx.csv"), "\n")
	var porkbun, cloudflare, ovh, inwx, expected []string
	for i := range 300 {
		cents := 1 + random.Int64N(9_000_00)
		plain := fmt.Sprintf("%d.%02d", cents/100, cents%100)
		grouped := plain
		if cents >= 1_000_00 {
			grouped = plain[:1] + "," + plain[1:]
		}
		expected = append(expected, plain)
		porkbun = append(porkbun, fmt.Sprintf(`"%d":{"registration":%q}`, i, grouped))
		cloudflare = append(cloudflare, fmt.Sprintf(`"%d":{"registration":%v}`, i, float64(cents)/100))
		ovh = append(ovh, fmt.Sprintf(`{"planCode":"%d","pricings":[{"mode":"create-default","interval":12,"intervalUnit":"month","price":%d}]}`, i, cents*1e6))
		inwx = append(inwx, fmt.Sprintf(`"%d";%q;"1";0;0;0;0;0`, i, plain))
	}
	for response, newSource := range map[string]sourceFactory{
		`{"status":"SUCCESS","pricing":{` + strings.Join(porkbun, ",") + `}}`:        feed.NewPorkbun,
		`{` + strings.Join(cloudflare, ",") + `}`:                                    feed.NewCloudflare,
		`{"locale":{"currencyCode":"EUR"},"plans":[` + strings.Join(ovh, ",") + `]}`: feed.NewOVH,
		header + "\n" + strings.Join(inwx, "\n"):                                     feed.NewINWX,
	} {
		source := newSource(startStaticServer(t, response))
		rows, err := source.Lister.ListPrices(t.Context())
		for i, plain := range expected {
			if row := rows[fmt.Sprint(i)]; err != nil || row.Register.ToAmount(row.Currency).String() != plain {
				t.Fatalf("%s read %s as %v (%v)", source.ID, plain, row.Register, err)
			}
		}
	}
}

func TestMalformedTextInOneRowDoesNotFailList(t *testing.T) {
	const response = `{"com":{"registration":1,"renewal":2},"com":{"registration":3,"renewal":4,"note":"` + "\xff" + `"}}`
	assertEqual(t, mustListPrices(t, feed.NewCloudflare(startStaticServer(t, response))), formattedRows{"com": "USD 3/4/0"})
}
