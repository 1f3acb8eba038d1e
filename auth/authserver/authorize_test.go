package authserver_test

import (
	"context"
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"namebeta-mcp/auth"
	"namebeta-mcp/auth/authserver"
	nberrors "namebeta-mcp/errors"
)

func TestAuthorizationAcceptsClientVariations(t *testing.T) {
	for _, tc := range []struct {
		name, registered string
		overrides        []string
	}{
		{"any port on 127.0.0.1", "http://127.0.0.1:33418/", []string{"redirect_uri", "http://127.0.0.1:50123/"}},
		{"any port on localhost", "http://localhost/callback", []string{"redirect_uri", "http://localhost:8787/callback"}},
		{"any port on ::1", "http://[::1]/cb", []string{"redirect_uri", "http://[::1]:9/cb"}},
		{"redirect with a query", callbackURL + "?tenant=1", []string{"redirect_uri", callbackURL + "?tenant=1"}},
		{"private-use scheme", editorURI, []string{"redirect_uri", editorURI}},
		{"no scope", callbackURL, []string{"scope", ""}},
		{"no offline_access", callbackURL, []string{"scope", auth.Scope}},
		{"offline_access", callbackURL, []string{"scope", auth.Scope + " offline_access", "prompt", "consent"}},
		{"unknown scopes", callbackURL, []string{"scope", "openid claudeai", "ui_locales", "en-US xx"}},
		{"unknown parameters", callbackURL, []string{"audience", "x", "scope.9", "x", "ui_locales.999999999.x", "x"}},
		{"no resource", callbackURL, []string{"resource", ""}},
		{"resource with a slash", callbackURL, []string{"resource", publicURL + "/mcp/"}},
		{"resource as the origin", callbackURL, []string{"resource", publicURL}},
		{"resource as the origin with a slash", callbackURL, []string{"resource", publicURL + "/"}},
		{"resource not normalized", callbackURL, []string{"resource", "HTTPS://MCP.example:443/mcp"}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			s := newTestServer(t, publicURL, authserver.Options{})
			client := s.registerPublicClient(tc.registered)
			s.assertPage(s.getConsentPage(client, tc.overrides...), http.StatusOK, "Access key")
			tokens := s.signIn(client, tc.overrides...)
			if tokens = s.assertValidTokens(s.refreshTokens(client, tokens.RefreshToken, tc.overrides...)); tokens.Scope != auth.Scope {
				t.Errorf("scope = %q", tokens.Scope)
			}
		})
	}
}

func TestUnregisteredRedirectURIGetsNoRedirect(t *testing.T) {
	s := newTestServer(t, publicURL, authserver.Options{})
	client := s.registerClient(`{"redirect_uris":["` + callbackURL + `","http://localhost/cb"]}`).ClientID
	for _, uri := range []string{
		"", "https://other.example/callback", callbackURL + "/", callbackURL + "?x=1", callbackURL + "#x",
		"https://host.example:8443/callback", "http://host.example/callback", "https://sub.host.example/callback",
		"http://localhost:1/other", "http://localhost:1/cb?x=1", "http://localhost:1/cb#x",
		"http://user@localhost:1/cb", "http://localhost.other.example/cb", "javascript:alert(1)",
	} {
		s.assertPage(s.getConsentPage(client, "redirect_uri", uri), http.StatusBadRequest, "Cannot sign in")
		s.assertPage(s.submitConsent(client, "redirect_uri", uri), http.StatusBadRequest, "Cannot sign in")
	}
	for _, id := range []string{"", "UNKNOWN", "http://host.example/client.json", "https://host.example/", "https://host.example/a/../b"} {
		s.assertPage(s.getConsentPage(id), http.StatusBadRequest, "not registered")
	}
}

func TestInvalidAuthorizationRequestIsRejected(t *testing.T) {
	const local = "http://localhost/cb"
	s := newTestServer(t, publicURL, authserver.Options{})
	client := s.registerClient(`{"redirect_uris":["` + callbackURL + `","` + local + `"]}`).ClientID
	link := regexp.MustCompile(`<a href="([^"]+)">Return to host.example`)

	for _, tc := range []struct{ name, value, expected string }{
		{"code_challenge", "", "invalid_request"},
		{"code_challenge", "short", "invalid_request"},
		{"code_challenge_method", "plain", "invalid_request"},
		{"code_challenge_method", "", "invalid_request"},
		{"response_type", "", "invalid_request"},
		{"response_type", "token", "unsupported_response_type"},
		{"response_mode", "form_post", "invalid_request"},
		{"request", "a.b.c", "request_not_supported"},
		{"resource", "https://other.example/mcp", "invalid_target"},
		{"resource", publicURL + "/mcp/other", "invalid_target"},
		{"resource", publicURL + "/mcp#x", "invalid_target"},
	} {
		// A loopback URI receives a redirect. Any other URI gets a page with a link.
		direct := s.submitConsent(client, "redirect_uri", local, tc.name, tc.value).Header().Get("Location")
		page := s.getConsentPage(client, tc.name, tc.value)
		s.assertPage(page, http.StatusBadRequest, "Return to host.example")
		for _, location := range []string{direct, html.UnescapeString(link.FindStringSubmatch(page.Body.String())[1])} {
			if got := s.parseRedirect(location); got.Get("error") != tc.expected || got.Has("code") {
				t.Errorf("%s=%q: got %v, expected %s", tc.name, tc.value, got, tc.expected)
			}
		}
	}
	s.assertPage(s.sendRequest(http.MethodGet, s.buildAuthorizeURL(client)+"&scope=again", ""), http.StatusBadRequest, "repeated")
	s.assertPage(s.getConsentPage(client, "state", strings.Repeat("x", 17<<10)), http.StatusRequestURITooLong, "too long")
	s.assertPage(s.sendRequest(http.MethodPost, s.buildAuthorizeURL(client), "key="+strings.Repeat("x", 17<<10)), http.StatusBadRequest, "malformed")
	s.assertPage(s.sendRequest(http.MethodPut, s.buildAuthorizeURL(client), ""), http.StatusMethodNotAllowed, "browser")
}

func TestConsentForm(t *testing.T) {
	s := newTestServer(t, publicURL, authserver.Options{})
	target := s.buildAuthorizeURL(s.registerPublicClient(callbackURL))
	allow := "decision=allow&key=" + s.key

	s.assertPage(s.sendRequest(http.MethodGet, target+"&"+allow, ""), http.StatusOK, "Access key")
	s.assertPage(s.sendRequest(http.MethodPost, target, allow, "Sec-Fetch-Site", "cross-site"), http.StatusForbidden, "another site")
	s.assertPage(s.sendRequest(http.MethodPost, target, allow, "Origin", "https://other.example"), http.StatusForbidden, "another site")
	location := s.sendRequest(http.MethodPost, target, allow+"x").Header().Get("Location")
	invalid := s.sendRequest(http.MethodGet, publicURL+location, "")
	s.assertPage(invalid, http.StatusOK, "not valid")
	if strings.Contains(location+invalid.Body.String(), s.key) {
		t.Error("the page repeats the key")
	}
	denied := s.sendRequest(http.MethodPost, target, "decision=deny&key="+s.key)
	if got := s.parseRedirect(denied.Header().Get("Location")); got.Get("error") != "access_denied" || got.Has("code") {
		t.Errorf("deny redirected with %v, expected access_denied and no code", got)
	}
	if strings.Contains(s.dumpStore(), "oauth-grant") {
		t.Error("a grant was stored without consent")
	}

	// The proxy has rewritten Host, and the key was pasted with a space.
	behindProxy := strings.Replace(target, publicURL, "http://backend.internal", 1)
	if w := s.sendRequest(http.MethodPost, behindProxy, allow+"+", "Origin", publicURL); w.Code != http.StatusSeeOther {
		t.Errorf("consent got %d, expected 303", w.Code)
	}
}

func TestAuthorizationIsRateLimited(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, s *testServer, client string) {
		for range 120 {
			if w := s.sendRequest(http.MethodPost, s.buildAuthorizeURL(client), "key=invalid"); w.Code != http.StatusSeeOther {
				t.Fatalf("an invalid key got %d, expected 303 to the form", w.Code)
			}
		}
		w := s.submitConsent(client)
		s.assertPage(w, http.StatusTooManyRequests, "too many")
		if got := w.Header().Get("Retry-After"); got != "1" {
			t.Errorf("Retry-After = %q", got)
		}
		time.Sleep(time.Second)
		s.signIn(client)
	})
}

// automaticConsent approves every request except those with the login_hint "unknown".
type automaticConsent struct{}

func (automaticConsent) TrustsRedirectURI(string) bool { return true }

func (automaticConsent) ServeConsent(w http.ResponseWriter, r *http.Request, request *authserver.AuthorizationRequest) {
	if r.FormValue("login_hint") == "unknown" {
		request.Deny(w, r, "The user is unknown.")
		return
	}
	request.Approve(w, r, authserver.Approval{Account: "ada", Scopes: []string{"other"}})
}

// staticDocuments resolves every client ID to a client with the redirect URI callback.
type staticDocuments struct{}

func (staticDocuments) ResolveDocument(context.Context, string, string) (authserver.ClientMetadata, error) {
	return authserver.ClientMetadata{RedirectURIs: []string{callbackURL}}, nil
}

func TestCustomConsentHandlerAndDocumentResolver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const client = "https://host.example/client.json"
		s := newTestServer(t, publicURL+"/run/7", authserver.Options{
			AccessTokenTTL: 5 * time.Second, Consent: automaticConsent{}, Documents: staticDocuments{},
		})
		s.assertPage(s.getConsentPage(client, "redirect_uri", "https://other.example/"), http.StatusBadRequest, "not registered")

		code := s.parseRedirect(s.getConsentPage(client).Header().Get("Location")).Get("code")
		tokens := s.assertValidTokens(s.refreshTokens(client, s.assertValidTokens(s.exchangeCode(client, code)).RefreshToken))
		if tokens.Scope != "other" || tokens.ExpiresIn != 5 {
			t.Errorf("got %+v, expected the approval's scope and a TTL of 5 s", tokens)
		}
		s.newReplica(publicURL+"/run/8", authserver.Options{}).assertToken(tokens.AccessToken, nberrors.TokenInvalid)
		time.Sleep(5 * time.Second)
		s.assertToken(tokens.AccessToken, nberrors.TokenExpired)

		for _, tc := range []struct{ name, value, expected string }{
			{"login_hint", "unknown", "access_denied"},
			{"code_challenge", "", "invalid_request"},
		} {
			if got := s.parseRedirect(s.getConsentPage(client, tc.name, tc.value).Header().Get("Location")); got.Get("error") != tc.expected {
				t.Errorf("%s=%q: got %v, expected %s", tc.name, tc.value, got, tc.expected)
			}
		}
	})
}
