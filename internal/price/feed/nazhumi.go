package feed

import (
	"context"
	"errors"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
	"namebeta-mcp/internal/ratelimit"
)

const nazhumiSuccess = 100

var (
	nazhumiTimeZone = time.FixedZone("UTC+8", 8*60*60)

	// Registrar names are shown to users and models, so the pattern excludes markup and long text.
	// Repeated Unicode classes take milliseconds to compile, so this one is compiled on first use.
	getRegistrarNamePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[\pL\pN][\pL\pN.&-]{0,19}( [\pL\pN.&-]{1,12}){0,2}$`)
	})
)

// NewNazhumi returns the source for nazhumi.com, a price aggregator.
func NewNazhumi(client Client) price.Source {
	const host = "www.nazhumi.com"
	return price.Source{
		ID: "nazhumi", Registrar: "nazhumi", Origin: host + " (second-hand)", Indirect: true,
		Aggregator: nazhumi{client.withHost(host, nil)},
		RateLimit:  ratelimit.Limit{Interval: 2 * time.Second, Burst: 10}, // no limit is documented
	}
}

type nazhumi struct{ Client }

type nazhumiRow struct {
	RegistrarName string        `json:"registrarname"`
	RegistrarWeb  string        `json:"registrarweb"`
	UpdatedTime   string        `json:"updatedtime"`
	Currency      string        `json:"currency"`
	Register      money.Decimal `json:"register"`
	Renew         money.Decimal `json:"renew"`
	Transfer      money.Decimal `json:"transfer"`
	New           money.Decimal `json:"new"` // the former name of "register"
}

func (n nazhumi) ListRegistrarPrices(ctx context.Context, suffix string) ([]price.RegistrarRow, error) {
	var response struct {
		Code int `json:"code"`
		Data struct {
			Price []nazhumiRow `json:"price"`
		} `json:"data"`
	}
	if err := n.fetchJSON(ctx, request{path: "/api/v1", query: url.Values{"domain": {suffix}}}, &response); err != nil {
		return nil, err
	}
	if response.Code != nazhumiSuccess {
		return nil, newAPIError(response.Code)
	}
	var rows []price.RegistrarRow
	for _, entry := range response.Data.Price {
		if row, ok := entry.toRow(); ok && len(rows) < maxRegistrarCount {
			rows = append(rows, row)
		}
	}
	if len(rows) == 0 && len(response.Data.Price) > 0 {
		return nil, errUnexpectedFormat
	}
	return rows, nil
}

// toRow reduces the URL to its registrable name, which removes affiliate parameters.
func (r nazhumiRow) toRow() (price.RegistrarRow, bool) {
	host, hostErr := domain.ParseHost(r.RegistrarWeb)
	site, siteErr := domain.Parse(host)
	currency, currencyErr := money.ParseCurrency(r.Currency)
	updatedAt, dateErr := time.ParseInLocation(time.DateTime, r.UpdatedTime, nazhumiTimeZone)
	// The suffix test rejects a single label, to which Parse appends .com.
	if errors.Join(hostErr, siteErr, currencyErr, dateErr) != nil || !strings.HasSuffix(host, site.ASCII()) {
		return price.RegistrarRow{}, false
	}
	if !getRegistrarNamePattern().MatchString(r.RegistrarName) {
		r.RegistrarName = site.ASCII()
	}
	if r.Register.IsZero() {
		r.Register = r.New
	}
	return price.RegistrarRow{
		ID: site.ASCII(), Registrar: r.RegistrarName, URL: "https://" + site.ASCII() + "/",
		Currency: currency, Register: r.Register, Renew: r.Renew, Transfer: r.Transfer, AsOf: updatedAt, TermAmbiguous: true,
	}, true
}
