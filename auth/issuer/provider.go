package issuer

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-jose/go-jose/v4"
	"github.com/zitadel/oidc/v3/pkg/oidc"

	"namebeta-mcp/internal/httpx"
)

const maxDocumentBytes = 1 << 20

// A provider fetches an issuer's metadata and JWKS.
type provider struct {
	issuer       string
	metadataURLs []string
	httpClient   *http.Client
}

func newProvider(issuer string, u *url.URL) provider {
	return provider{
		issuer: issuer,
		// The discovery URLs that MCP specifies for clients, most common first.
		metadataURLs: slices.Compact([]string{
			httpx.FormatOrigin(u) + strings.TrimSuffix(u.EscapedPath(), "/") + oidc.DiscoveryEndpoint,
			httpx.BuildWellKnownURL(u, oidc.DiscoveryEndpoint),
			httpx.BuildWellKnownURL(u, oidc.AuthorizationServerMetadataEndpoint),
		}),
		// A redirect could downgrade to http, where an attacker could supply keys.
		httpClient: &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	}
}

// fetchKeys repeats discovery each time, so that it follows a change of jwks_uri.
func (p provider) fetchKeys(ctx context.Context) ([]jose.JSONWebKey, error) {
	jwksURI, err := p.discoverJWKSURI(ctx)
	if err != nil {
		return nil, err
	}
	var set struct {
		Keys []jsontext.Value `json:"keys"`
	}
	if err := p.fetchJSON(ctx, jwksURI, &set); err != nil {
		return nil, err
	}
	var keys []jose.JSONWebKey
	for _, raw := range set.Keys {
		// Keys of unsupported types are ignored (RFC 7517, section 5).
		var key jose.JSONWebKey
		if key.UnmarshalJSON(raw) == nil && key.IsPublic() {
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		return nil, fmt.Errorf("%s lists no public key", jwksURI)
	}
	return keys, nil
}

func (p provider) discoverJWKSURI(ctx context.Context) (jwksURI string, err error) {
	var errs []error
	for _, location := range p.metadataURLs {
		var metadata struct {
			Issuer  string `json:"issuer"`
			JWKSURI string `json:"jwks_uri"`
		}
		err := p.fetchJSON(ctx, location, &metadata)
		switch {
		case err != nil:
		case metadata.Issuer != p.issuer:
			err = fmt.Errorf("%s has issuer %q, expected %q", location, metadata.Issuer, p.issuer)
		case !isSecureURL(metadata.JWKSURI):
			err = fmt.Errorf("%s has no https jwks_uri", location)
		default:
			return metadata.JWKSURI, nil
		}
		errs = append(errs, err)
	}
	return "", errors.Join(errs...)
}

func (p provider) fetchJSON(ctx context.Context, location string, target any) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, location, nil)
	if err != nil {
		return err
	}
	resp, err := p.httpClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s returned status %d", location, resp.StatusCode)
	}
	body := http.MaxBytesReader(nil, resp.Body, maxDocumentBytes)
	if err := json.UnmarshalRead(body, target, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)); err != nil {
		return fmt.Errorf("decode %s: %w", location, err)
	}
	return nil
}

func isSecureURL(rawURL string) bool {
	u, err := url.Parse(rawURL)
	return err == nil && httpx.IsSecureURL(u)
}
