package authserver_test

import (
	"encoding/base64"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"namebeta-mcp/auth"
	"namebeta-mcp/auth/authserver"
	"namebeta-mcp/internal/store"
)

func TestRegistrationIgnoresUnsupportedMetadata(t *testing.T) {
	const private = "unlisted://app/callback"
	s := newTestServer(t, publicURL, authserver.Options{})

	c := s.registerClient(`{"client_id":"CHOSEN","redirect_uris":["` + private + `","` + callbackURL + `"],
		"token_endpoint_auth_method":"private_key_jwt","jwks":{"keys":[]},"secret_hash":"AAAA",
		"grant_types":["authorization_code","urn:ietf:params:oauth:grant-type:device_code"]}`)

	s.assertResponse(c, http.StatusCreated, "")
	if !slices.Equal(c.RedirectURIs, []string{callbackURL}) || c.Method != "none" || c.Secret != "" || c.ClientID == "CHOSEN" {
		t.Errorf("got %+v, expected a public client with a server-generated ID and the https URI", c)
	}
	s.assertValidTokens(s.refreshTokens(c.ClientID, s.signIn(c.ClientID).RefreshToken))
	s.assertPage(s.getConsentPage(c.ClientID, "redirect_uri", private), http.StatusBadRequest, "must be https")
}

func TestInvalidRegistrationIsRejected(t *testing.T) {
	s := newTestServer(t, publicURL, authserver.Options{})
	buildMetadata := func(list string) string { return `{"redirect_uris":["` + list + `"]}` }
	for expected, bodies := range map[string][]string{
		"invalid_client_metadata": {
			"", "[]", "{}x", `{"redirect_uris":"x"}`, `{"client_name":"` + strings.Repeat("x", 17<<10) + `"}`,
		},
		"invalid_redirect_uri": {
			"{}", "null", buildMetadata("unlisted://callback"), buildMetadata("http://host.example/"), buildMetadata("javascript:alert(1)"),
			buildMetadata("https:///x"), buildMetadata(callbackURL + "#x"), buildMetadata("https://claude.ai@host.example/"),
			buildMetadata("https://clаude.example/"), buildMetadata("https://cl%D0%B0ude.example/"),
			buildMetadata(callbackURL + strings.Repeat("x", 512)), buildMetadata(strings.Repeat(callbackURL+`","`, 10) + callbackURL),
		},
	} {
		for _, body := range bodies {
			if r := s.registerClient(body); r.Status != http.StatusBadRequest || r.Error != expected {
				t.Errorf("register(%.60s) = %d %s, expected 400 %s", body, r.Status, r.Error, expected)
			}
		}
	}
}

func TestConfidentialClients(t *testing.T) {
	s := newTestServer(t, publicURL, authserver.Options{})
	for _, method := range []string{"", "client_secret_basic", "client_secret_post"} {
		c := s.registerClient(`{"redirect_uris":["` + callbackURL + `"],"token_endpoint_auth_method":"` + method + `"}`)
		code := s.obtainCode(c.ClientID)
		s.assertResponse(s.exchangeCode(c.ClientID, code), http.StatusUnauthorized, "invalid_client")
		s.assertResponse(s.exchangeCode(c.ClientID, code, "client_secret", c.Secret, "code_verifier", ""), http.StatusBadRequest, "invalid_request")
		tokens := s.assertValidTokens(s.exchangeCode(c.ClientID, code, "client_secret", c.Secret))

		refreshWithBasicAuth := func(secret string) response {
			return s.postForm("/oauth/token", "grant_type=refresh_token&refresh_token="+tokens.RefreshToken,
				"Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(c.ClientID+":"+secret)))
		}
		invalid := refreshWithBasicAuth("invalid")
		s.assertResponse(invalid, http.StatusUnauthorized, "invalid_client")
		if !strings.HasPrefix(invalid.Header.Get("WWW-Authenticate"), "Basic") {
			t.Error("the 401 has no challenge")
		}
		s.assertValidTokens(refreshWithBasicAuth(c.Secret))
	}
}

func TestAnonymousRequestsStoreNothing(t *testing.T) {
	s := newTestServer(t, publicURL, authserver.Options{Documents: staticDocuments{}})
	s.registerPublicClient(callbackURL) // creates the HMAC key
	s.fetchJWKS()                       // creates the signing key
	s.records.failWrites.Store(true)

	client := s.registerPublicClient(callbackURL)
	for _, id := range []string{client, "https://host.example/client.json"} {
		s.assertPage(s.getConsentPage(id), http.StatusOK, "Access key")
		for _, form := range []string{"decision=deny&idempotency_key=A", "key=invalid&idempotency_key=A"} {
			if w := s.sendRequest(http.MethodPost, s.buildAuthorizeURL(id), form); w.Code != http.StatusSeeOther {
				t.Errorf("POST %s = %d, expected 303", form, w.Code)
			}
		}
		s.assertResponse(s.exchangeCode(id, "UNKNOWN.CODE"), http.StatusBadRequest, "invalid_grant")
		s.assertResponse(s.refreshTokens(id, "UNKNOWN.FAMILY.SECRET"), http.StatusBadRequest, "invalid_grant")
		s.assertResponse(s.revokeToken(id, "UNKNOWN"), http.StatusOK, "")
	}
}

func TestClientIDSurvivesTimeAndKeyRotation(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, s *testServer, client string) {
		for range 2 {
			if _, err := authserver.RotateSigningKey(t.Context(), s.records); err != nil {
				t.Fatal(err)
			}
			time.Sleep(365 * day)
		}
		s.newReplica(publicURL, authserver.Options{}).signIn(client)
	})
}

func TestAlteredOrForeignClientIDIsRejected(t *testing.T) {
	s := newTestServer(t, publicURL, authserver.Options{})
	payload, signature, _ := strings.Cut(s.registerPublicClient(callbackURL), ".")
	otherPayload, _, _ := strings.Cut(s.registerPublicClient(callbackURL), ".")
	foreign := newTestServer(t, publicURL, authserver.Options{}).registerPublicClient(callbackURL)
	for _, id := range []string{payload, payload + ".", otherPayload + "." + signature, payload + "." + signature + "A", foreign} {
		s.assertPage(s.getConsentPage(id), http.StatusBadRequest, "not registered")
		s.assertResponse(s.refreshTokens(id, "any"), http.StatusUnauthorized, "invalid_client")
	}
}

func TestLargestRegistrationCanSignIn(t *testing.T) {
	s := newTestServer(t, publicURL, authserver.Options{})
	uri := callbackURL + strings.Repeat("/", 512-len(callbackURL))
	c := s.registerClient(`{"client_name":"` + strings.Repeat("𝒜", 80) + `","redirect_uris":["` + strings.Repeat(uri+`","`, 9) + uri + `"]}`)

	tokens := s.assertValidTokens(s.exchangeCode(c.ClientID, s.obtainCode(c.ClientID, "redirect_uri", uri), "redirect_uri", uri, "client_secret", c.Secret))

	s.assertResponse(s.postForm("/oauth/revoke", "token="+tokens.AccessToken,
		"Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(c.ClientID+":"+c.Secret))), http.StatusOK, "")
}

func TestStoredClientLastsWhileInUse(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, s *testServer, _ string) {
		const id = "STOREDCLIENT"
		row := authserver.ClientMetadata{ID: id, RedirectURIs: []string{callbackURL}, TokenAuthMethod: "none"}
		if err := store.NewTable[authserver.ClientMetadata](s.records, "oauth-client").Put(t.Context(), id, row, time.Now().Add(day)); err != nil {
			t.Fatal(err)
		}
		tokens := s.signIn(id)
		for range 6 {
			time.Sleep(29 * day)
			tokens = s.assertValidTokens(s.refreshTokens(id, tokens.RefreshToken))
		}
		time.Sleep(90 * day)
		s.assertPage(s.getConsentPage(id), http.StatusBadRequest, "expired")
	})
}

func TestRegistrationIsRateLimitedPerIP(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		proxy := netip.MustParsePrefix("192.0.2.1/32") // httptest's RemoteAddr
		s := newTestServer(t, publicURL, authserver.Options{ClientIPs: auth.NewClientIPResolver([]netip.Prefix{proxy})})
		registerFrom := func(addr string) response {
			return s.postForm("/oauth/register", `{"redirect_uris":["`+callbackURL+`"]}`, "X-Forwarded-For", addr)
		}
		for range 300 {
			s.assertResponse(registerFrom("198.51.100.1"), http.StatusCreated, "")
		}
		rejected := registerFrom("198.51.100.1")
		s.assertResponse(rejected, http.StatusTooManyRequests, "temporarily_unavailable")
		if got := rejected.Header.Get("Retry-After"); got != "5" {
			t.Errorf("Retry-After = %q", got)
		}
		s.assertResponse(registerFrom("198.51.100.2"), http.StatusCreated, "")
		time.Sleep(5 * time.Second)
		s.assertResponse(registerFrom("198.51.100.1"), http.StatusCreated, "")
	})
}
