package authserver_test

import (
	"encoding/base64"
	"encoding/json/v2"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"namebeta-mcp/auth"
	"namebeta-mcp/auth/authserver"
	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/store"
)

const day = 24 * time.Hour

// runWithFakeClock runs test on synctest's clock, with a registered public client.
func runWithFakeClock(t *testing.T, test func(t *testing.T, s *testServer, client string)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		s := newTestServer(t, publicURL, authserver.Options{})
		test(t, s, s.registerPublicClient(callbackURL))
	})
}

func TestEachStepOnAnotherReplica(t *testing.T) {
	s := newTestServer(t, publicURL, authserver.Options{})
	newReplica := func() *testServer { return s.newReplica(publicURL, authserver.Options{}) }

	client := newReplica().registerPublicClient(callbackURL)
	s.assertPage(newReplica().getConsentPage(client), http.StatusOK, "Test host")
	tokens := s.assertValidTokens(newReplica().exchangeCode(client, newReplica().obtainCode(client)))
	tokens = s.assertValidTokens(newReplica().refreshTokens(client, tokens.RefreshToken))
	s.assertResponse(newReplica().revokeToken(client, tokens.RefreshToken), http.StatusOK, "")
	newReplica().assertToken(tokens.AccessToken, nberrors.TokenInvalid)
}

func TestTokenResponse(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, s *testServer, client string) {
		r := s.signIn(client, "scope", "openid "+auth.Scope)
		if r.Scope != auth.Scope || r.ExpiresIn != 3600 || r.IDToken != "" || r.Header.Get("Cache-Control") != "no-store" {
			t.Errorf("got %+v, expected auth.Scope for 3600 s, no ID token and no-store", r)
		}
		parsed, err := jwt.ParseSigned(r.AccessToken, []jose.SignatureAlgorithm{jose.ES256})
		if err != nil {
			t.Fatal(err)
		}
		var claims jwt.Claims
		if err := parsed.Claims(s.fetchJWKS(), &claims); err != nil {
			t.Fatalf("the published keys do not verify the token: %v", err)
		}
		if err := claims.Validate(jwt.Expected{Issuer: publicURL, Subject: "ada", AnyAudience: []string{publicURL + "/mcp"}}); err != nil {
			t.Error(err)
		}
	})
}

func (s *testServer) fetchJWKS() jose.JSONWebKeySet {
	s.t.Helper()
	var set jose.JSONWebKeySet
	if err := json.Unmarshal(s.sendRequest(http.MethodGet, s.issuer+"/oauth/jwks", "").Body.Bytes(), &set); err != nil {
		s.t.Error(err)
	}
	for _, key := range set.Keys {
		if !key.IsPublic() {
			s.t.Error("a private key is published")
		}
	}
	return set
}

func TestRejectedExchangeDoesNotConsumeCode(t *testing.T) {
	runWithFakeClock(t, func(_ *testing.T, s *testServer, client string) {
		code := s.obtainCode(client)
		id, _, _ := strings.Cut(code, ".")
		for _, tc := range []struct{ name, value, expected string }{
			{"code_verifier", codeVerifier + "x", "invalid_grant"},
			{"code_verifier", "", "invalid_request"},
			{"redirect_uri", callbackURL + "/other", "invalid_grant"},
			{"client_id", s.registerPublicClient(callbackURL), "invalid_grant"},
			{"client_id", "https://host.example/client.json", "invalid_grant"},
			{"resource", "https://other.example/mcp", "invalid_target"},
			{"code", id + ".invalid", "invalid_grant"},
			{"code", "\x00", "invalid_grant"},
			{"grant_type", "password", "unsupported_grant_type"},
			{"grant_type", "client_credentials", "unauthorized_client"},
			{"padding", strings.Repeat("x", 17<<10), "invalid_request"},
		} {
			s.assertResponse(s.exchangeCode(client, code, tc.name, tc.value), http.StatusBadRequest, tc.expected)
		}
		s.assertResponse(s.refreshTokens(client, code), http.StatusBadRequest, "invalid_grant")
		s.assertValidTokens(s.exchangeCode(client, code))
	})
}

func TestSecretsInTheQueryAreIgnored(t *testing.T) {
	runWithFakeClock(t, func(_ *testing.T, s *testServer, client string) {
		query := url.Values{"grant_type": {"refresh_token"}, "client_id": {client}, "refresh_token": {s.signIn(client).RefreshToken}}
		s.assertResponse(s.postForm("/oauth/token?"+query.Encode(), ""), http.StatusBadRequest, "invalid_request")
	})
}

func TestReusedCodeRevokesGrant(t *testing.T) {
	runWithFakeClock(t, func(_ *testing.T, s *testServer, client string) {
		code := s.obtainCode(client)
		tokens := s.assertValidTokens(s.exchangeCode(client, code))

		s.assertResponse(s.exchangeCode(client, code), http.StatusBadRequest, "invalid_grant")

		s.assertToken(tokens.AccessToken, nberrors.TokenInvalid)
		s.assertResponse(s.refreshTokens(client, tokens.RefreshToken), http.StatusBadRequest, "invalid_grant")
	})
}

func TestConcurrentExchangesRedeemOnce(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, s *testServer, client string) {
		code := s.obtainCode(client)
		var redeemed atomic.Int32
		var wg sync.WaitGroup
		for range 16 {
			wg.Go(func() {
				if s.exchangeCode(client, code).Status == http.StatusOK {
					redeemed.Add(1)
				}
			})
		}
		wg.Wait()
		if n := redeemed.Load(); n != 1 {
			t.Errorf("the code was redeemed %d times", n)
		}
	})
}

func TestCodesTokensAndGrantsExpire(t *testing.T) {
	runWithFakeClock(t, func(_ *testing.T, s *testServer, client string) {
		code, tokens := s.obtainCode(client), s.signIn(client)
		time.Sleep(2 * time.Minute)
		s.assertResponse(s.exchangeCode(client, code), http.StatusBadRequest, "invalid_grant")

		time.Sleep(58*time.Minute - time.Second)
		s.assertToken(tokens.AccessToken, "")
		time.Sleep(time.Second)
		s.assertToken(tokens.AccessToken, nberrors.TokenExpired)

		// Each refresh extends the grant.
		for range 12 {
			time.Sleep(29 * day)
			tokens = s.assertValidTokens(s.refreshTokens(client, tokens.RefreshToken))
		}
		time.Sleep(30 * day)
		s.assertResponse(s.refreshTokens(client, tokens.RefreshToken), http.StatusBadRequest, "invalid_grant")
		s.assertToken(tokens.AccessToken, nberrors.TokenExpired)
		s.signIn(client)
	})
}

func TestReplayedRefreshTokenRevokesGrant(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, s *testServer, client string) {
		for _, rotations := range []int{1, 20} {
			first := s.signIn(client)
			last := first
			for range rotations {
				last = s.assertValidTokens(s.refreshTokens(client, last.RefreshToken))
			}
			if last.RefreshToken == first.RefreshToken {
				t.Fatal("the refresh token did not rotate")
			}
			time.Sleep(61 * time.Second)

			s.assertResponse(s.refreshTokens(client, first.RefreshToken), http.StatusBadRequest, "invalid_grant")

			s.assertResponse(s.refreshTokens(client, last.RefreshToken), http.StatusBadRequest, "invalid_grant")
			s.assertToken(last.AccessToken, nberrors.TokenInvalid)
		}
	})
}

func TestRetriedRefreshGetsTheNewestToken(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, s *testServer, client string) {
		first := s.signIn(client)
		responses := make([]response, 8)
		var wg sync.WaitGroup
		for i := range responses {
			wg.Go(func() { responses[i] = s.refreshTokens(client, first.RefreshToken) })
		}
		wg.Wait()
		for _, r := range responses {
			if s.assertValidTokens(r).RefreshToken != responses[0].RefreshToken {
				t.Fatal("concurrent refreshes got different tokens")
			}
		}

		third := s.assertValidTokens(s.refreshTokens(client, responses[0].RefreshToken))
		time.Sleep(45 * time.Second)
		if late := s.assertValidTokens(s.refreshTokens(client, first.RefreshToken)); late.RefreshToken != third.RefreshToken {
			t.Error("a late retry did not get the newest token")
		}
		time.Sleep(time.Hour)
		s.assertValidTokens(s.refreshTokens(client, third.RefreshToken))
	})
}

func TestOtherClientCannotRevokeGrant(t *testing.T) {
	runWithFakeClock(t, func(_ *testing.T, s *testServer, client string) {
		tokens, other := s.signIn(client), s.registerPublicClient(callbackURL)
		id, _, _ := strings.Cut(tokens.RefreshToken, ".")

		s.assertResponse(s.refreshTokens(client, id+".invalid.invalid"), http.StatusBadRequest, "invalid_grant")
		s.assertResponse(s.refreshTokens(other, tokens.RefreshToken), http.StatusBadRequest, "invalid_grant")
		s.assertResponse(s.revokeToken(client, id), http.StatusOK, "")
		s.assertResponse(s.revokeToken(other, tokens.RefreshToken), http.StatusOK, "")
		s.assertResponse(s.revokeToken(other, tokens.AccessToken), http.StatusOK, "")

		s.assertValidTokens(s.refreshTokens(client, tokens.RefreshToken))
	})
}

func TestRevocation(t *testing.T) {
	for name, revoke := range map[string]func(s *testServer, client string, tokens response){
		"access token":  func(s *testServer, client string, tokens response) { s.revokeToken(client, tokens.AccessToken) },
		"refresh token": func(s *testServer, client string, tokens response) { s.revokeToken(client, tokens.RefreshToken) },
		"access key": func(s *testServer, _ string, _ response) {
			if err := s.keys.Revoke(s.t.Context(), s.key); err != nil {
				s.t.Fatal(err)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newTestServer(t, publicURL, authserver.Options{})
			client := s.registerPublicClient(callbackURL)
			tokens := s.signIn(client)
			second := *s
			second.key, _, _ = s.keys.Create(t.Context(), "ada", auth.KeyOptions{})
			unrelated := second.signIn(client)

			revoke(s, client, tokens)

			s.assertToken(tokens.AccessToken, nberrors.TokenInvalid)
			s.assertResponse(s.refreshTokens(client, tokens.RefreshToken), http.StatusBadRequest, "invalid_grant")
			s.assertToken(unrelated.AccessToken, "")
		})
	}
}

// resignToken overrides a token's type and claims and signs it with the server's key, so that only
// the override can cause a rejection.
func (s *testServer) resignToken(token, tokenType string, overrides map[string]any) string {
	s.t.Helper()
	requireNoError := func(err error) {
		if err != nil {
			s.t.Fatal(err)
		}
	}
	ring, err := store.NewTable[[]struct {
		JWK jose.JSONWebKey `json:"jwk"`
	}](s.records, "oauth-signing").Get(s.t.Context(), "ring")
	requireNoError(err)
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: ring.Value[0].JWK},
		new(jose.SignerOptions).WithType(jose.ContentType(tokenType)))
	requireNoError(err)
	parsed, err := jwt.ParseSigned(token, []jose.SignatureAlgorithm{jose.ES256})
	requireNoError(err)
	var claims map[string]any
	requireNoError(parsed.UnsafeClaimsWithoutVerification(&claims))
	token, err = jwt.Signed(signer).Claims(claims).Claims(overrides).Serialize()
	requireNoError(err)
	return token
}

func TestVerifyRejectsForeignTokens(t *testing.T) {
	s := newTestServer(t, publicURL, authserver.Options{})
	tokens := s.signIn(s.registerPublicClient(callbackURL))
	s.assertToken(s.resignToken(tokens.AccessToken, "at+jwt", map[string]any{}), "")

	otherServer := newTestServer(t, publicURL, authserver.Options{})
	foreign := otherServer.signIn(otherServer.registerPublicClient(callbackURL)).AccessToken
	parts := strings.Split(tokens.AccessToken, ".")
	header, _ := base64.RawURLEncoding.DecodeString(parts[0])
	unsigned := base64.RawURLEncoding.EncodeToString([]byte(strings.Replace(string(header), "ES256", "none", 1)))

	for name, token := range map[string]string{
		"another audience":  s.resignToken(tokens.AccessToken, "at+jwt", map[string]any{"aud": "https://other.example/mcp"}),
		"another issuer":    s.resignToken(tokens.AccessToken, "at+jwt", map[string]any{"iss": "https://other.example"}),
		"an ID token":       s.resignToken(tokens.AccessToken, "JWT", map[string]any{}),
		"alg none":          unsigned + "." + parts[1] + ".",
		"another key":       foreign,
		"invalid signature": parts[0] + "." + parts[1] + "." + strings.Split(foreign, ".")[2],
		"a refresh token":   tokens.RefreshToken,
		"empty":             "",
	} {
		if _, err := s.Verify(t.Context(), token); !nberrors.Is(err, nberrors.TokenInvalid) {
			t.Errorf("Verify(%s) = %v, expected token_invalid", name, err)
		}
	}
}

func TestSigningKeyRotation(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, s *testServer, client string) {
		old := s.signIn(client)
		forged := s.resignToken(old.AccessToken, "at+jwt", map[string]any{"exp": time.Now().Add(day).Unix()})

		var id string
		for range 2 {
			var err error
			if id, err = authserver.RotateSigningKey(t.Context(), s.records); err != nil {
				t.Fatal(err)
			}
		}

		s.assertToken(old.AccessToken, "")
		newKey, err := jwt.ParseSigned(s.assertValidTokens(s.refreshTokens(client, old.RefreshToken)).AccessToken, []jose.SignatureAlgorithm{jose.ES256})
		if err != nil || newKey.Headers[0].KeyID != id {
			t.Errorf("the next token is not signed with the new key (%v)", err)
		}
		if published, private := len(s.fetchJWKS().Keys), strings.Count(s.dumpStore(), `"d":`); published != 3 || private != 1 {
			t.Errorf("%d keys are published and %d private ones stored, expected 3 and 1", published, private)
		}

		time.Sleep(61 * time.Minute)
		s.assertToken(old.AccessToken, nberrors.TokenExpired)
		s.assertToken(forged, nberrors.TokenExpired)
		if keys := s.fetchJWKS().Keys; len(keys) != 1 || keys[0].KeyID != id {
			t.Errorf("%d keys are published, expected only the new one", len(keys))
		}
	})
}

func TestConcurrentReplicasCreateOneSigningKey(t *testing.T) {
	s := newTestServer(t, publicURL, authserver.Options{})
	sets := make([]jose.JSONWebKeySet, 16)
	var wg sync.WaitGroup
	for i := range sets {
		replica := s.newReplica(publicURL, authserver.Options{})
		wg.Go(func() { sets[i] = replica.fetchJWKS() })
	}
	wg.Wait()
	for _, set := range sets {
		if len(set.Keys) != 1 || set.Keys[0].KeyID != sets[0].Keys[0].KeyID {
			t.Fatal("replicas publish different keys")
		}
	}
}

func TestStoreOutageReturns503AndPreservesGrants(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, s *testServer, client string) {
		tokens, code := s.signIn(client), s.obtainCode(client)

		// First only writes fail, as on a full disk; then reads fail too.
		for _, fault := range []*atomic.Bool{&s.records.failWrites, &s.records.failReads} {
			fault.Store(true)
			for _, r := range []response{
				s.exchangeCode(client, code),
				s.refreshTokens(client, tokens.RefreshToken),
				s.revokeToken(client, tokens.RefreshToken),
				s.revokeToken(client, tokens.AccessToken),
			} {
				s.assertResponse(r, http.StatusServiceUnavailable, "temporarily_unavailable")
				if r.Header.Get("Retry-After") == "" || strings.Contains(r.Description, "db.internal") {
					t.Errorf("got %+v, expected Retry-After and no cause", r)
				}
			}
			s.assertPage(s.submitConsent(client), http.StatusServiceUnavailable, "reload this page")
		}
		s.assertToken(tokens.AccessToken, nberrors.Unavailable)
		s.assertResponse(s.registerClient(`{"redirect_uris":["`+callbackURL+`"]}`), http.StatusServiceUnavailable, "temporarily_unavailable")

		s.records.failReads.Store(false)
		s.records.failWrites.Store(false)
		s.assertValidTokens(s.exchangeCode(client, code))
		s.assertValidTokens(s.refreshTokens(client, tokens.RefreshToken))
	})
}

func TestStoreHoldsNoSecret(t *testing.T) {
	s := newTestServer(t, publicURL, authserver.Options{})
	c := s.registerClient(`{"redirect_uris":["` + callbackURL + `"]}`)
	code := s.obtainCode(c.ClientID)
	first := s.assertValidTokens(s.exchangeCode(c.ClientID, code, "client_secret", c.Secret))
	second := s.assertValidTokens(s.refreshTokens(c.ClientID, first.RefreshToken, "client_secret", c.Secret))

	secrets := []string{s.key, c.Secret}
	for _, token := range []string{code, first.RefreshToken, second.RefreshToken, second.AccessToken} {
		secrets = append(secrets, strings.Split(token, ".")[1:]...)
	}
	for _, secret := range secrets {
		if all := s.dumpStore(); strings.Contains(all, secret) || strings.Contains(all, base64.StdEncoding.EncodeToString([]byte(secret))) {
			t.Errorf("the store holds %q", secret)
		}
	}
}

func BenchmarkVerify(b *testing.B) {
	s := newTestServer(b, publicURL, authserver.Options{})
	token := s.signIn(s.registerPublicClient(callbackURL)).AccessToken
	for b.Loop() {
		s.assertToken(token, "")
	}
}
