// Package feed parses registrars' prices and the ECB's exchange rates. Each
// source is one file, and all of them send their requests through Client.
package feed

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"

	"namebeta-mcp/internal/httpx"
	"namebeta-mcp/internal/price"
)

// Each limit is several times the largest known response.
const (
	maxResponseSize   = 1 << 20 // one name, one suffix or one page
	maxListSize       = 2 << 20
	maxRowCount       = 10_000
	maxRegistrarCount = 100 // for one suffix
)

var (
	errUnexpectedFormat = errors.New("unexpected response format")
	errTooLarge         = errors.New("response exceeds the size limit")
	errTruncated        = errors.New("response is truncated")
)

// A duplicate key or an invalid byte in one row must not invalidate a whole list.
var decodeOptions = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// A Client sends the sources' HTTP requests. Timeouts come from the caller's context.
//
// Its errors never wrap a net/http error, which quotes the URL, or include the
// response body. Either can contain a credential or a queried name.
type Client struct {
	httpClient *http.Client
	userAgent  string
	baseURL    string
	header     http.Header
}

// NewClient returns a Client that uses transport.
func NewClient(transport http.RoundTripper, userAgent string) Client {
	return Client{httpClient: &http.Client{Transport: transport, CheckRedirect: checkRedirect}, userAgent: userAgent}
}

// WithBaseURL returns a Client that sends every source's requests to baseURL,
// such as "http://127.0.0.1:8000", instead of to the source's host.
func (c Client) WithBaseURL(baseURL string) Client {
	c.baseURL = baseURL
	return c
}

// withHost returns the Client for one source, which adds header to every request.
func (c Client) withHost(host string, header http.Header) Client {
	c.baseURL, c.header = cmp.Or(c.baseURL, "https://"+host), header
	return c
}

// checkRedirect rejects cross-origin redirects, which would leak credentials in headers or URLs.
func checkRedirect(next *http.Request, via []*http.Request) error {
	if first := via[0].URL; len(via) > 3 || next.URL.Scheme != first.Scheme || next.URL.Host != first.Host {
		return http.ErrUseLastResponse
	}
	return nil
}

// A request is a GET, or a POST of body as JSON if body is not nil.
type request struct {
	path    string
	query   url.Values
	body    any
	maxSize int64 // of the response; zero means maxResponseSize
}

// A statusError is an HTTP status other than 200 or 429.
type statusError int

func (e statusError) Error() string {
	if e == http.StatusUnauthorized || e == http.StatusForbidden {
		return fmt.Sprintf("access denied (HTTP %d)", int(e))
	}
	return fmt.Sprintf("returned HTTP %d", int(e))
}

// newAPIError reports an error code from a response body.
func newAPIError(code int) error { return fmt.Errorf("returned API error code %d", code) }

func (c Client) fetchJSON(ctx context.Context, req request, target any) error {
	return c.fetchBody(ctx, req, func(body io.Reader) error { return json.UnmarshalRead(body, target, decodeOptions) })
}

func (c Client) fetchXML(ctx context.Context, req request, target any) error {
	return c.fetchBody(ctx, req, func(body io.Reader) error { return xml.NewDecoder(body).Decode(target) })
}

// fetchBody sends req and streams the body of a 200 response to decode.
func (c Client) fetchBody(ctx context.Context, req request, decode func(io.Reader) error) error {
	httpRequest, err := c.buildRequest(ctx, req)
	if err != nil {
		return errors.New("cannot build the request")
	}
	response, err := c.httpClient.Do(httpRequest)
	if err != nil {
		return sanitizeTransportError(err)
	}
	defer response.Body.Close()

	switch response.StatusCode {
	case http.StatusOK:
	case http.StatusTooManyRequests:
		return &price.ThrottledError{RetryAfter: httpx.ParseRetryAfter(response.Header, price.MaxBackoff)}
	default:
		return statusError(response.StatusCode)
	}

	body := &io.LimitedReader{R: response.Body, N: cmp.Or(req.maxSize, maxResponseSize)}
	switch err := decode(body); {
	case body.N == 0 || errors.Is(err, errTooLarge): // tested first, because truncated CSV still parses
		return errTooLarge
	case err == nil:
		return nil
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errTruncated
	}
	return errUnexpectedFormat
}

func (c Client) buildRequest(ctx context.Context, req request) (*http.Request, error) {
	method, header := http.MethodGet, http.Header{"User-Agent": {c.userAgent}}
	maps.Copy(header, c.header)
	var body bytes.Buffer
	if req.body != nil {
		if err := json.MarshalWrite(&body, req.body); err != nil {
			return nil, err
		}
		method = http.MethodPost
		header.Set("Content-Type", "application/json")
	}
	httpRequest, err := http.NewRequestWithContext(ctx, method, c.baseURL+req.path, &body)
	if err != nil {
		return nil, err
	}
	httpRequest.URL.RawQuery, httpRequest.Header = req.query.Encode(), header
	return httpRequest, nil
}

func sanitizeTransportError(err error) error {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New("connection failed: cannot resolve the host name")
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return errors.New("connection failed: TLS certificate is not trusted")
	}
	return errors.New("connection failed")
}

func newBearerHeader(token string) http.Header {
	return http.Header{"Authorization": {"Bearer " + token}}
}
