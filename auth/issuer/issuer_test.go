package issuer_test

import (
	"cmp"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json/v2"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"namebeta-mcp/auth"
	"namebeta-mcp/auth/issuer"
	nberrors "namebeta-mcp/errors"
)

const (
	resource = "https://mcp.example/mcp"
	openID   = "/tenant/.well-known/openid-configuration"
)

type claims = map[string]any

// A fakeProvider serves fixed documents, by path.
type fakeProvider struct {
	t         *testing.T
	server    *httptest.Server
	issuer    string
	key       ed25519.PrivateKey
	documents map[string]string
}

func startProvider(t *testing.T) *fakeProvider {
	t.Helper()
	p := &fakeProvider{t: t, key: ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))}
	p.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if document, ok := p.documents[r.URL.Path]; ok {
			fmt.Fprint(w, document)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(p.server.Close)
	jwk, err := json.Marshal(jose.JSONWebKey{Key: p.key.Public(), KeyID: "one"})
	if err != nil {
		t.Fatal(err)
	}
	p.issuer = p.server.URL + "/tenant"
	p.documents = map[string]string{
		openID:  fmt.Sprintf(`{"issuer":%q,"jwks_uri":%q}`, p.issuer, p.server.URL+"/jwks"),
		"/jwks": `{"keys":[{"kty":"future"},` + string(jwk) + `]}`,
	}
	return p
}

func (p *fakeProvider) newVerifier(options issuer.Options) *issuer.Verifier {
	p.t.Helper()
	v, err := issuer.New(p.issuer, resource, options)
	if err != nil {
		p.t.Fatal(err)
	}
	return v
}

func (p *fakeProvider) issueToken(tokenType string, overrides claims) string {
	return p.signToken(jose.EdDSA, p.key, tokenType, overrides)
}

// signToken signs valid claims with overrides applied. A nil value removes a claim.
func (p *fakeProvider) signToken(alg jose.SignatureAlgorithm, key any, tokenType string, overrides claims) string {
	p.t.Helper()
	c := claims{"iss": p.issuer, "sub": "ada", "aud": resource, "scope": "openid " + auth.Scope, "exp": getUnixTimeAfter(time.Hour)}
	maps.Copy(c, overrides)
	maps.DeleteFunc(c, func(_ string, v any) bool { return v == nil })
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: alg, Key: key},
		new(jose.SignerOptions).WithType(jose.ContentType(tokenType)).WithHeader("kid", "one"))
	if err != nil {
		p.t.Fatal(err)
	}
	token, err := jwt.Signed(signer).Claims(c).Serialize()
	if err != nil {
		p.t.Fatal(err)
	}
	return token
}

func getUnixTimeAfter(d time.Duration) int64 { return time.Now().Add(d).Unix() }

// getOutcome returns "ok", or the reason for which an authenticator would reject token.
func getOutcome(t *testing.T, v auth.Verifier, token string) nberrors.Reason {
	t.Helper()
	principal, err := v.Verify(t.Context(), token)
	switch {
	case err != nil:
		return nberrors.From(err).Reason
	case principal.Account != auth.BuildSubjectAccount("ada") || principal.Expires.IsZero():
		t.Errorf("principal = %+v, expected the subject's account and an expiry", principal)
	case !slices.Contains(principal.Scopes, auth.Scope):
		return nberrors.ScopeMissing
	}
	return "ok"
}

func TestClaims(t *testing.T) {
	p := startProvider(t)
	const invalid = nberrors.TokenInvalid
	byClientID := issuer.Options{Audience: "app", Scope: issuer.AnyScope}
	for _, tc := range []struct {
		name, tokenType string
		overrides       claims
		opts            issuer.Options
		expected        nberrors.Reason
	}{
		{name: "RFC 9068", expected: "ok"},
		{name: "full media type", tokenType: "application/at+JWT", expected: "ok"},
		{name: "plain JWT", tokenType: "JWT", expected: "ok"},
		{name: "scp list", tokenType: "JWT", overrides: claims{"scope": nil, "scp": []string{auth.Scope}}, expected: "ok"},
		{name: "audience list with a slash", overrides: claims{"aud": []string{"x", resource + "/"}}, expected: "ok"},
		{name: "clock ahead", overrides: claims{"nbf": getUnixTimeAfter(30 * time.Second)}, expected: "ok"},
		{name: "configured audience", overrides: claims{"aud": "app"}, opts: issuer.Options{Audience: "app"}, expected: "ok"},
		{name: "configured scope", overrides: claims{"scope": "mcp"}, opts: issuer.Options{Scope: "mcp"}, expected: "ok"},
		{name: "any scope", tokenType: "JWT", overrides: claims{"aud": "app", "scope": nil, "azp": "host"}, opts: byClientID, expected: "ok"},

		{name: "no scope", overrides: claims{"scope": nil}, expected: nberrors.ScopeMissing},
		{name: "default scope in place of configured scope", opts: issuer.Options{Scope: "mcp"}, expected: nberrors.ScopeMissing},
		{name: "expired", overrides: claims{"exp": getUnixTimeAfter(-time.Second)}, expected: nberrors.TokenExpired},
		{name: "no expiry", overrides: claims{"exp": nil}, expected: invalid},
		{name: "not yet valid", overrides: claims{"nbf": getUnixTimeAfter(10 * time.Minute)}, expected: invalid},
		{name: "no subject", overrides: claims{"sub": nil}, expected: invalid},
		{name: "another issuer", overrides: claims{"iss": p.server.URL}, expected: invalid},
		{name: "another audience", overrides: claims{"aud": "https://other.example/mcp"}, expected: invalid},
		{name: "no audience", overrides: claims{"aud": nil}, expected: invalid},
		{name: "resource in place of configured audience", opts: byClientID, expected: invalid},
		{name: "ID token", tokenType: "JWT", overrides: claims{"aud": "app", "scope": nil}, opts: byClientID, expected: invalid},
		{name: "ID token with azp", tokenType: "JWT", overrides: claims{"aud": "app", "scope": nil, "azp": "app"}, opts: byClientID, expected: invalid},
		{name: "ID token with scopes", tokenType: "JWT", overrides: claims{"at_hash": "x"}, expected: invalid},
		{name: "logout token", tokenType: "logout+jwt", expected: invalid},
		{name: "bound to a key", overrides: claims{"cnf": claims{"jkt": "x"}}, expected: invalid},
	} {
		if got := getOutcome(t, p.newVerifier(tc.opts), p.issueToken(cmp.Or(tc.tokenType, "at+jwt"), tc.overrides)); got != tc.expected {
			t.Errorf("%s: %s, expected %s", tc.name, got, tc.expected)
		}
	}
}

func TestSignatures(t *testing.T) {
	p := startProvider(t)
	v := p.newVerifier(issuer.Options{})
	payload := strings.Split(p.issueToken("at+jwt", nil), ".")[1]
	for name, token := range map[string]string{
		"alg none":                 base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none","typ":"at+jwt","kid":"one"}`)) + "." + payload + ".",
		"HMAC with the public key": p.signToken(jose.HS256, []byte(p.key.Public().(ed25519.PublicKey)), "at+jwt", nil),
		"another key":              p.signToken(jose.EdDSA, ed25519.NewKeyFromSeed([]byte(strings.Repeat("x", ed25519.SeedSize))), "at+jwt", nil),
		"opaque":                   "2YotnFZFEjr1zCsicMWpAA",
	} {
		if got := getOutcome(t, v, token); got != nberrors.TokenInvalid {
			t.Errorf("%s: %s, expected token_invalid", name, got)
		}
	}
}

func TestDiscoveryLocations(t *testing.T) {
	for _, path := range []string{"/.well-known/openid-configuration/tenant", "/.well-known/oauth-authorization-server/tenant"} {
		p := startProvider(t)
		p.documents[path] = p.documents[openID]
		delete(p.documents, openID)
		if got := getOutcome(t, p.newVerifier(issuer.Options{}), p.issueToken("at+jwt", nil)); got != "ok" {
			t.Errorf("metadata at %s: %s", path, got)
		}
	}
}

func TestProviderFailureReturnsUnavailable(t *testing.T) {
	for expected, injectFault := range map[string]func(*fakeProvider){
		"refused":       func(p *fakeProvider) { p.server.Close() },
		"status 404":    func(p *fakeProvider) { delete(p.documents, "/jwks") },
		"no public key": func(p *fakeProvider) { p.documents["/jwks"] = `{"keys":[{"kty":"oct","k":"AAAA"}]}` },
		"too large":     func(p *fakeProvider) { p.documents["/jwks"] = strings.Repeat(" ", 1<<20) + p.documents["/jwks"] },
		"has issuer":    func(p *fakeProvider) { p.issuer += "/" },
		"no https jwks_uri": func(p *fakeProvider) {
			p.documents[openID] = fmt.Sprintf(`{"issuer":%q,"jwks_uri":"/jwks"}`, p.issuer)
		},
	} {
		p := startProvider(t)
		injectFault(p)
		var logger strings.Builder
		v := p.newVerifier(issuer.Options{Logger: slog.New(slog.NewTextHandler(&logger, nil))})
		if err := v.Prefetch(t.Context()); err == nil || !strings.Contains(err.Error(), expected) || !strings.Contains(logger.String(), expected) {
			t.Errorf("Prefetch = %v and logged %q, expected %q in both", err, &logger, expected)
		}
		if got := getOutcome(t, v, p.issueToken("at+jwt", nil)); got != nberrors.Unavailable {
			t.Errorf("%s: %s, expected unavailable", expected, got)
		}
	}
}

func TestNewRequiresSecureURL(t *testing.T) {
	for _, invalidURL := range []string{"", "id.example", "http://id.example", "https://", "https://a:b@id.example", "https://id.example?x"} {
		if _, err := issuer.New(invalidURL, resource, issuer.Options{}); err == nil {
			t.Errorf("New(%q) succeeded", invalidURL)
		}
	}
}
