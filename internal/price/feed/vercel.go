package feed

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"namebeta-mcp/internal/cache"
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
	"namebeta-mcp/internal/ratelimit"
)

const (
	vercelSuffixesTTL        = 24 * time.Hour
	vercelSuffixesRetryDelay = 10 * time.Minute
	vercelSuffixesTimeout    = time.Second // a batch waits for the list
)

// errVercelUnsupported is the response to an unsupported suffix or label length.
const errVercelUnsupported = statusError(http.StatusBadRequest)

// NewVercel returns the source for Vercel's batch checks and suffix prices. token may be empty.
func NewVercel(client Client, token string) price.Source {
	const host = "api.vercel.com"
	var header http.Header
	if token != "" {
		header = newBearerHeader(token)
	}
	v := vercel{client.withHost(host, header), cache.New[string, []string](1)}
	return price.Source{
		ID: "vercel", Registrar: "Vercel", Origin: host,
		URLTemplate: "https://vercel.com/domains",
		Quoter:      v, BatchChecker: v, MaxBatchSize: 200,
		// Vercel allows 60 requests per minute.
		RateLimit: ratelimit.Limit{Interval: 1250 * time.Millisecond, Burst: 10},
	}
}

type vercel struct {
	Client
	suffixes *cache.Cache[string, []string]
}

// A vercelItem's prices cover all of its Years.
type vercelItem struct {
	Domain       string        `json:"domain"`
	Available    *bool         `json:"available"`
	Premium      bool          `json:"premium"`
	Years        int           `json:"years"`
	Price        money.Decimal `json:"price"`
	RenewalPrice money.Decimal `json:"renewalPrice"`
}

// CheckNames sends only names whose suffix Vercel sells, because one other name can fail the batch.
func (v vercel) CheckNames(ctx context.Context, requests []price.QuoteRequest) ([]price.Quote, error) {
	suffixes := v.getSuffixes(ctx)
	names := listASCIINames(slices.DeleteFunc(slices.Clone(requests), func(r price.QuoteRequest) bool {
		return len(suffixes) > 0 && !slices.Contains(suffixes, r.Name.Suffix())
	}))
	if len(names) == 0 {
		return make([]price.Quote, len(requests)), nil
	}
	var response struct {
		Results []vercelItem `json:"results"`
	}
	switch err := v.fetchJSON(ctx, request{path: "/v1/registrar/domains/search", body: domainsBody{names}}, &response); {
	case errors.Is(err, errVercelUnsupported):
		return make([]price.Quote, len(requests)), nil
	case err != nil:
		return nil, err
	}
	return matchQuotes(requests, response.Results)
}

// getSuffixes returns the suffixes that Vercel sells, or nil if their list cannot be read.
func (v vercel) getSuffixes(ctx context.Context) []string {
	const path = "/v1/registrar/tlds/supported"
	suffixes, ok := v.suffixes.Get(path, time.Now())
	if ok {
		return suffixes
	}
	ctx, cancel := context.WithTimeout(ctx, vercelSuffixesTimeout)
	defer cancel()
	ttl := vercelSuffixesTTL
	if err := v.fetchJSON(ctx, request{path: path}, &suffixes); err != nil {
		suffixes, ttl = nil, vercelSuffixesRetryDelay
	}
	for i, suffix := range suffixes {
		suffixes[i], _ = domain.ParseHost(strings.TrimPrefix(suffix, ".")) // an invalid suffix matches no name
	}
	v.suffixes.Put(path, suffixes, time.Now().Add(ttl))
	return suffixes
}

func (item vercelItem) getName() string { return item.Domain }

func (item vercelItem) toQuote(price.QuoteRequest) price.Quote {
	switch {
	case item.Available == nil:
		return price.Quote{}
	case !*item.Available: // not TierNotForSale: it also means that availability could not be confirmed
		return price.Quote{Availability: price.NotRegistrable}
	}
	return price.Quote{
		Availability: price.Registrable, Tier: getTier(item.Premium), Currency: money.USD, MinYears: item.Years,
		Register: item.Price.DivideByYears(item.Years), Renew: item.RenewalPrice.DivideByYears(item.Years),
	}
}

// FetchQuote returns the list price of the name's suffix, which Vercel gives for the whole term.
func (v vercel) FetchQuote(ctx context.Context, quoteRequest price.QuoteRequest) (price.Quote, error) {
	var item struct {
		Years         int           `json:"years"`
		PurchasePrice money.Decimal `json:"purchasePrice"`
		RenewalPrice  money.Decimal `json:"renewalPrice"`
		TransferPrice money.Decimal `json:"transferPrice"`
	}
	err := v.fetchJSON(ctx, request{path: "/v1/registrar/tlds/" + quoteRequest.Name.Suffix() + "/price"}, &item)
	if errors.Is(err, errVercelUnsupported) {
		return price.Quote{}, nil
	}
	return price.Quote{
		Currency: money.USD, MinYears: item.Years,
		Register: item.PurchasePrice.DivideByYears(item.Years), Renew: item.RenewalPrice.DivideByYears(item.Years), Transfer: item.TransferPrice,
	}, err
}
