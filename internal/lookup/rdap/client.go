// Package rdap queries a registry over RDAP (RFC 7480, 9082 and 9083).
package rdap

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"code.dny.dev/ssrf"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/lookup"
)

const (
	mediaType           = "application/rdap+json"
	maxBodyBytes        = 1 << 20
	maxHeaderBytes      = 64 << 10
	maxRedirects        = 3
	redirectDialTimeout = 5 * time.Second
)

// A Client makes RDAP queries. It is safe for concurrent use.
type Client struct {
	transport         http.RoundTripper // for the configured servers
	redirectTransport http.RoundTripper // for any other host that they redirect to
	userAgent         string
}

// New returns a client that sends its requests to registries through transport.
func New(transport http.RoundTripper, userAgent string) *Client {
	// The guard checks the resolved address at dial time. A proxy would hide that address.
	dialer := &net.Dialer{Control: ssrf.New(ssrf.WithAnyPort()).Safe, Timeout: redirectDialTimeout}
	redirectTransport := &http.Transport{
		DialContext: dialer.DialContext, TLSHandshakeTimeout: redirectDialTimeout, DisableKeepAlives: true, MaxResponseHeaderBytes: maxHeaderBytes,
	}
	return &Client{transport: transport, redirectTransport: redirectTransport, userAgent: userAgent}
}

// Lookup queries the RDAP server of entry for name. Every error is a [*lookup.Error].
func (c *Client) Lookup(ctx context.Context, name domain.Name, entry *tld.Entry) (lookup.Response, error) {
	response, err := c.getFollowingRedirects(ctx, entry.RDAP+"domain/"+name.ASCII())
	if err != nil {
		return lookup.Response{}, lookup.AsError(err)
	}
	return response.parse(name, entry)
}

// getFollowingRedirects does not use [http.Client], whose errors quote the redirect location,
// which contains the queried name.
func (c *Client) getFollowingRedirects(ctx context.Context, url string) (httpResponse, error) {
	// HEAD would omit the body, which states whether a name is reserved.
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return httpResponse{}, err
	}
	req.Header.Set("Accept", mediaType+", application/json")
	req.Header.Set("User-Agent", c.userAgent)
	registryHost, transport, hasLeftRegistry := req.URL.Host, c.transport, false

	for range maxRedirects + 1 {
		response, err := exchange(transport, req)
		if err != nil && hasLeftRegistry {
			// The registry itself responded, and err may quote a host name that contains the queried name.
			return httpResponse{}, lookup.NewUnreadableError("redirect target is not a reachable public address")
		}
		location := response.header.Get("Location")
		if err != nil || response.status/100 != 3 || location == "" {
			response.crossHostRedirect = hasLeftRegistry
			return response, err
		}
		next, err := req.URL.Parse(location)
		if err != nil || next.Scheme != "https" && next.Scheme != req.URL.Scheme {
			return httpResponse{}, lookup.NewUnreadableError("redirect Location is malformed or has a disallowed scheme")
		}
		if !strings.EqualFold(next.Host, registryHost) {
			transport, hasLeftRegistry = c.redirectTransport, true
		}
		req = req.Clone(ctx)
		req.URL, req.Host = next, ""
	}
	return httpResponse{}, lookup.NewUnreadableError("more than %d redirects", maxRedirects)
}

func exchange(transport http.RoundTripper, req *http.Request) (httpResponse, error) {
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return httpResponse{}, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxBodyBytes+1))
	if err != nil {
		return httpResponse{}, fmt.Errorf("read the response body: %w", err)
	}
	if len(body) > maxBodyBytes {
		return httpResponse{}, lookup.NewUnreadableError("response body exceeds %d bytes", maxBodyBytes)
	}
	return httpResponse{status: resp.StatusCode, header: resp.Header, body: body}, nil
}
