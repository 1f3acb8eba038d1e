package zonesync

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"namebeta-mcp/internal/domain"
)

// The endpoints of ICANN's Centralized Zone Data Service.
const (
	authenticateURL = "https://account-api.icann.org/api/authenticate"
	linksURL        = "https://czds-api.icann.org/czds/downloads/links"
)

const (
	apiTimeout       = time.Minute
	maxResponseBytes = 4 << 20 // of the calls that return JSON
)

var statusExplanations = map[int]string{
	http.StatusUnauthorized:    "check --czds-user and --czds-password",
	http.StatusForbidden:       "the account is not approved for this zone",
	http.StatusConflict:        "accept the new terms at https://czds.icann.org",
	http.StatusTooManyRequests: "too many attempts; try again in 5 minutes",
}

// A czdsClient sends its credentials only to ICANN's hosts, and follows no redirect.
type czdsClient struct {
	transport http.RoundTripper
	userAgent string // CZDS redirects a request without one to a maintenance page
	token     string
}

// listCZDSZones authenticates, and returns the download of each zone that the account may access.
func listCZDSZones(ctx context.Context, options Options) (map[string]startDownload, error) {
	c := &czdsClient{transport: options.Transport, userAgent: options.UserAgent}
	credentials, err := json.Marshal(map[string]string{"username": options.CZDSUser, "password": options.CZDSPassword})
	if err != nil {
		return nil, fmt.Errorf("encode the CZDS credentials: %w", err)
	}
	var session struct {
		AccessToken string `json:"accessToken"`
	}
	if err := c.fetchJSON(ctx, http.MethodPost, authenticateURL, credentials, &session); err != nil {
		return nil, fmt.Errorf("authenticate to CZDS: %w", err)
	}
	c.token = session.AccessToken
	var links []string
	if err := c.fetchJSON(ctx, http.MethodGet, linksURL, nil, &links); err != nil {
		return nil, fmt.Errorf("list the CZDS zones: %w", err)
	}
	downloads := map[string]startDownload{}
	for _, link := range links {
		if suffix, err := domain.ParseSuffix(strings.TrimSuffix(path.Base(link), ".zone")); err == nil {
			downloads[suffix] = func(ctx context.Context) (io.ReadCloser, time.Time, error) { return c.downloadZone(ctx, link) }
		}
	}
	return downloads, nil
}

func (c *czdsClient) downloadZone(ctx context.Context, link string) (io.ReadCloser, time.Time, error) {
	response, err := c.sendRequest(ctx, http.MethodGet, link, nil)
	if err != nil {
		return nil, time.Time{}, err
	}
	lastModified, _ := http.ParseTime(response.Header.Get("Last-Modified")) // if it is zero, the serial gives the time
	return response.Body, lastModified, nil
}

func (c *czdsClient) fetchJSON(ctx context.Context, method, address string, body []byte, target any) error {
	ctx, cancel := context.WithTimeout(ctx, apiTimeout)
	defer cancel()
	response, err := c.sendRequest(ctx, method, address, body)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return json.UnmarshalRead(io.LimitReader(response.Body, maxResponseBytes), target)
}

// sendRequest returns an error unless the status is 200.
func (c *czdsClient) sendRequest(ctx context.Context, method, address string, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if !isICANNURL(request.URL) {
		return nil, fmt.Errorf("the link %.100q is not HTTPS on an icann.org host, so it was not requested", request.URL.Redacted())
	}
	request.Header.Set("User-Agent", c.userAgent)
	request.Header.Set("Accept", "application/json")
	request.Header.Set("Content-Type", "application/json")
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return nil, fmt.Errorf("request to %s: %w", request.URL.Host, err)
	}
	if response.StatusCode == http.StatusOK {
		return response, nil
	}
	response.Body.Close()
	err = fmt.Errorf("HTTP %d from %s", response.StatusCode, request.URL.Host)
	if explanation, ok := statusExplanations[response.StatusCode]; ok {
		err = fmt.Errorf("%w: %s", err, explanation)
	}
	return nil, err
}

func isICANNURL(address *url.URL) bool {
	return address.Scheme == "https" && strings.HasSuffix(address.Hostname(), ".icann.org")
}
