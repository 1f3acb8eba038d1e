package authserver_test

import (
	"encoding/json/v2"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"namebeta-mcp/auth/authserver"
	"namebeta-mcp/internal/store"
)

func TestMetadataUsesPublicURL(t *testing.T) {
	const oauth, openID = "/.well-known/oauth-authorization-server", "/.well-known/openid-configuration"
	for issuer, paths := range map[string][]string{
		publicURL:            {oauth, openID, oauth + "/mcp", openID + "/mcp", "/mcp" + openID},
		publicURL + "/run/7": {oauth + "/run/7", openID + "/run/7", "/run/7" + openID, oauth + "/run/7/mcp"},
	} {
		s := newTestServer(t, issuer+"/", authserver.Options{})
		for _, path := range paths {
			w := s.sendRequest(http.MethodGet, "http://backend.internal"+path, "", "X-Forwarded-Host", "other.example")
			var m oauthex.AuthServerMeta
			if err := json.Unmarshal(w.Body.Bytes(), &m); err != nil || !slices.Contains(s.Paths(), path) {
				t.Fatalf("%s is not served: %d, %v", path, w.Code, err)
			}
			if m.Issuer != issuer || m.TokenEndpoint != issuer+"/oauth/token" ||
				!slices.Equal(m.CodeChallengeMethodsSupported, []string{"S256"}) ||
				!slices.Contains(m.TokenEndpointAuthMethodsSupported, "none") ||
				!m.ClientIDMetadataDocumentSupported || !m.AuthorizationResponseIssParameterSupported {
				t.Errorf("%s = %s", path, w.Body)
			}
		}
	}
}

func TestCORSAllowsOnlyAPIEndpoints(t *testing.T) {
	s := newTestServer(t, publicURL, authserver.Options{})
	for _, path := range s.Paths() {
		expected := "*"
		if path == "/oauth/authorize" || path == "/authorize" {
			expected = ""
		}
		preflight := s.sendRequest(http.MethodOptions, publicURL+path, "", "Origin", "https://app.example",
			"Access-Control-Request-Method", "POST", "Access-Control-Request-Headers", "authorization,mcp-protocol-version")
		post := s.sendRequest(http.MethodPost, publicURL+path, "", "Origin", "https://app.example")
		for _, h := range []http.Header{preflight.Header(), post.Header()} {
			if got := h.Get("Access-Control-Allow-Origin"); got != expected {
				t.Errorf("%s allows the origin %q, expected %q", path, got, expected)
			}
		}
	}
}

func TestUnsupportedMethodOrPathIsRejected(t *testing.T) {
	s := newTestServer(t, publicURL, authserver.Options{})
	if w := s.sendRequest(http.MethodGet, publicURL+"/oauth/token", ""); w.Code != http.StatusMethodNotAllowed || w.Header().Get("Allow") != "POST" {
		t.Errorf("GET /oauth/token = %d %v", w.Code, w.Header())
	}
	if w := s.sendRequest(http.MethodGet, publicURL+"/healthz", ""); w.Code != http.StatusNotFound {
		t.Errorf("op's own /healthz = %d, expected 404", w.Code)
	}
}

func TestNewValidatesOptions(t *testing.T) {
	for _, tc := range []struct {
		issuer   string
		lifetime time.Duration
		ok       bool
	}{
		{"http://localhost:8080", 0, true},
		{"http://[::1]:8080", time.Second, true},
		{"http://mcp.example", 0, false},
		{"mcp.example", 0, false},
		{publicURL + "?x", 0, false},
		{publicURL, -time.Second, false},
		{publicURL, 25 * time.Hour, false},
	} {
		_, err := authserver.New(tc.issuer, &store.Memory{}, &store.Memory{}, authserver.Options{AccessTokenTTL: tc.lifetime})
		if (err == nil) != tc.ok {
			t.Errorf("New(%q, %v) = %v", tc.issuer, tc.lifetime, err)
		}
	}
}

func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		if _, err := authserver.New(publicURL+"/run/7", &store.Memory{}, &store.Memory{}, authserver.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
