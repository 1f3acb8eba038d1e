package feed_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/feed"
)

// queryAllSources calls every method of every source, and returns each one's error.
func queryAllSources(ctx context.Context, t *testing.T, c feed.Client) map[string]error {
	errs := map[string]error{}
	_, _, errs["ecb"] = feed.NewECB(c).FetchRates(ctx)
	for _, newSource := range allSources {
		source := newSource(c)
		if source.Lister != nil {
			_, errs[source.ID+" list"] = source.Lister.ListPrices(ctx)
		}
		if source.MultiLister != nil {
			_, errs[source.ID+" lists"] = source.MultiLister.ListAllPrices(ctx)
		}
		if source.Quoter != nil {
			_, errs[source.ID+" quote"] = source.Quoter.FetchQuote(ctx, newQuoteRequest(t, "my-idea.com"))
		}
		if source.BatchChecker != nil {
			_, errs[source.ID+" check"] = source.BatchChecker.CheckNames(ctx, []price.QuoteRequest{newQuoteRequest(t, "my-idea.com")})
		}
		if source.Aggregator != nil {
			_, errs[source.ID+" aggregator"] = source.Aggregator.ListRegistrarPrices(ctx, "com")
		}
	}
	return errs
}

func assertAllErrors(t *testing.T, c feed.Client, expected string) {
	t.Helper()
	for method, err := range queryAllSources(t.Context(), t, c) {
		if fmt.Sprint(err) != expected {
			t.Errorf("%s: %v, expected %q", method, err, expected)
		}
	}
}

// Comparing exact messages also proves that no credential or name is in an error.
func TestErrorsOmitUpstreamText(t *testing.T) {
	for status, expected := range map[int]string{
		http.StatusOK:                  "unexpected response format",
		http.StatusUnauthorized:        "access denied (HTTP 401)",
		http.StatusTooManyRequests:     "rate limit exceeded",
		http.StatusInternalServerError: "returned HTTP 500",
	} {
		assertAllErrors(t, startServer(t, func(w http.ResponseWriter, r *http.Request) {
			w.WriteHeader(status)
			fmt.Fprintf(w, "<html><%s>%s %s</html>", secret, r.URL, r.Header)
		}), expected)
	}
	assertAllErrors(t, startServer(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }), "connection failed")
}

func TestUntrustedCertificateIsReported(t *testing.T) {
	server := httptest.NewUnstartedServer(nil)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	_, err := newNameSilo(feed.NewClient(&http.Transport{}, "test").WithBaseURL(server.URL)).Lister.ListPrices(t.Context())
	assertEqual(t, fmt.Sprint(err), "connection failed: TLS certificate is not trusted")
}

func TestRetryAfterIsPropagated(t *testing.T) {
	c := startServer(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "40")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	_, err := feed.NewPorkbun(c).Lister.ListPrices(t.Context())
	if throttled, ok := errors.AsType[*price.ThrottledError](err); !ok || throttled.RetryAfter != 40*time.Second {
		t.Errorf("actual %#v, expected RetryAfter 40s", err)
	}
}

func TestOnlySameOriginRedirectsAreFollowed(t *testing.T) {
	otherOrigin := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("followed to %s", r.URL) }))
	defer otherOrigin.Close()
	assertAllErrors(t, startServer(t, http.RedirectHandler(otherOrigin.URL, http.StatusFound).ServeHTTP), "returned HTTP 302")

	moved := startServer(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/moved" {
			http.Redirect(w, r, "/moved", http.StatusMovedPermanently)
			return
		}
		fmt.Fprint(w, `{"com":{"registration":1,"renewal":2}}`)
	})
	assertEqual(t, mustListPrices(t, feed.NewCloudflare(moved)), formattedRows{"com": "USD 1/2/0"})
}

func TestUnboundedResponsesAreRejected(t *testing.T) {
	t.Parallel()
	header, _, _ := strings.Cut(readFixture(t, "inwx.csv"), "\n")
	for _, tt := range []struct {
		newSource    sourceFactory
		start, chunk string // %d in chunk is a counter
	}{
		{newDynadot, `{"message":"`, strings.Repeat("x", 4096) + "%d"},
		{feed.NewOVH, `{"plans":[{"planCode":"`, strings.Repeat("x", 4096) + "%d"},
		{feed.NewOVH, `{"plans":[`, `{"planCode":"%d"},`},
		{feed.NewOVH, `{"plans":[{"pricings":[`, `{"phase":%d},`},
		{feed.NewOVH, `{"addons":["`, strings.Repeat("x", 4096) + "%d"},
		{feed.NewINWX, header + "\n", "%d;1;1;1;1;1;1;1\n"},
		{feed.NewINWX, header + "\n", "com;1;1;1;1;1;1;%04096d\n"},
		{feed.NewPorkbun, `{"pricing":{`, `"%04096d":{},`},
	} {
		source := tt.newSource(startServer(t, func(w http.ResponseWriter, _ *http.Request) {
			_, err := io.WriteString(w, tt.start)
			for i := 0; err == nil; i++ {
				_, err = fmt.Fprintf(w, tt.chunk, i)
			}
		}))
		_, err := source.Lister.ListPrices(t.Context())
		assertEqual(t, source.ID+" "+fmt.Sprint(err), source.ID+" response exceeds the size limit")
	}
}

// A stubTransport responds without a socket, so that it works under synctest.
type stubTransport func(*http.Request) string

func (c stubTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(c(r)))}, nil
}

func TestUnboundedPaginationIsRejected(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := feed.NewClient(stubTransport(func(*http.Request) string { return `{"nextPage":1000000}` }), "test")
		_, err := newNameCom(c).Lister.ListPrices(t.Context())
		assertEqual(t, fmt.Sprint(err), "response exceeds the size limit")
	})
}

func FuzzParsers(f *testing.F) {
	files, _ := filepath.Glob("testdata/*.*")
	for _, file := range files {
		f.Add(readFile(f, file))
	}
	f.Add(`{"items":[{"domain":"my-idea.com","available":true,"prices":[{"period":1,"price":{"currencyCode":"USD","value":1}}]}]}`)
	f.Add(`{"results":[{"domain":"my-idea.com","domainName":"my-idea.com","available":true,"years":2,"price":1}]}`)
	f.Add(`{"domains":[{"domain":"my-idea.com","priceClass":"premium","prices":{"register":` + formatSpaceshipPrice(1, "1", "2") + `}}]}`)
	f.Add(`{"providers":[{"id":"a","name":"A","website":"https://a.test","vat_rate":1900}],"offers":[{"provider":"a","tld":"com","currency":"EUR","vat_included":true,` +
		`"price":{"unit":"month","setup":1,"year1":2,"renewal":3},"promo":{"valid_until":"2027-01-01"},"evidence":{"fetched_at":"2027-01-01T00:00:00Z"}}]}`)
	f.Add(`<` + secret + `>`)
	f.Fuzz(func(t *testing.T, response string) {
		c := feed.NewClient(stubTransport(func(*http.Request) string { return response }), "test")
		synctest.Test(t, func(t *testing.T) {
			for method, err := range queryAllSources(t.Context(), t, c) {
				if text := fmt.Sprint(err); strings.Contains(text, secret) || strings.Contains(text, "my-idea") || len(text) > 80 {
					t.Errorf("%s leaks: %s", method, text)
				}
			}
		})
	})
}
