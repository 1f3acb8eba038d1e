package auth_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"namebeta-mcp/auth"
	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/store"
	"namebeta-mcp/internal/store/storetest"
)

const accepted nberrors.Reason = ""

const clientAddr = "[2001:db8::1]:1"

// A fixture is an authenticator for access keys and two fixed tokens: "short-lived" and
// "scopeless".
type fixture struct {
	*auth.Authenticator
	t    testing.TB
	keys *auth.Keys
}

func newFixture(t testing.TB, db store.Backend) fixture {
	keys, expires := auth.NewKeys(db.Records()), time.Now().Add(time.Second)
	fallback := auth.VerifierFunc(func(_ context.Context, token string) (auth.Principal, error) {
		switch token {
		case "short-lived":
			return auth.Principal{Scopes: []string{auth.Scope}, Expires: expires}, nil
		case "scopeless":
			return auth.Principal{}, nil
		}
		return auth.Principal{}, nberrors.New(nberrors.TokenInvalid, "")
	})
	options := auth.AuthenticatorOptions{Resource: "https://example.com/mcp", Issuer: "https://example.com", Counters: db.Counters()}
	return fixture{auth.NewAuthenticator(keys.WithFallback(fallback), options), t, keys}
}

func (s fixture) createKey() string {
	secret, _, err := s.keys.Create(s.t.Context(), "alice", auth.KeyOptions{})
	storetest.RequireNoError(s.t, err)
	return secret
}

func newRequest(from, token string) *http.Request {
	return &http.Request{RemoteAddr: from, Header: http.Header{"Authorization": {"bearer " + token}}}
}

func (s fixture) assertReason(r *http.Request, expected nberrors.Reason) {
	s.t.Helper()
	_ = s.authenticateExpecting(r, expected)
}

func (s fixture) authenticateExpecting(r *http.Request, expected nberrors.Reason) error {
	s.t.Helper()
	_, err := s.AuthenticateRequest(r)
	if (expected == accepted && err != nil) || (expected != accepted && !nberrors.Is(err, expected)) {
		s.t.Errorf("AuthenticateRequest(%v) = %v, expected %q", r.Header, err, expected)
	}
	return err
}

func TestChallengeAndMetadata(t *testing.T) {
	s := newFixture(t, &storetest.Memory{})
	const challengeSuffix = `resource_metadata="https://example.com/.well-known/oauth-protected-resource/mcp", scope="domains:read"`
	for _, tc := range []struct {
		token  string
		reason nberrors.Reason
		code   string
	}{
		{"", nberrors.TokenMissing, ""},
		{"invalid", nberrors.TokenInvalid, `error="invalid_token", error_description="The token is not valid", `},
		{"scopeless", nberrors.ScopeMissing, `error="insufficient_scope", `},
	} {
		err := s.authenticateExpecting(newRequest(clientAddr, tc.token), tc.reason)
		if got := s.Challenge(httptest.NewRequest(http.MethodPost, "/mcp", nil), err); got != "Bearer "+tc.code+challengeSuffix {
			t.Errorf("the challenge for %q is %s", tc.token, got)
		}
	}

	w := httptest.NewRecorder()
	s.NewMetadataHandler().ServeHTTP(w, httptest.NewRequest(http.MethodGet, auth.MetadataPath, nil))
	if !strings.Contains(w.Body.String(), `"authorization_servers":["https://example.com"]`) ||
		w.Header().Get("Access-Control-Allow-Origin") != "*" {
		t.Errorf("metadata: %v %s", w.Header(), w.Body)
	}
}

func TestCachedTokensExpireAndAreRevoked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newFixture(t, &storetest.Memory{})
		key := s.createKey()
		s.assertReason(newRequest(clientAddr, key), accepted)
		s.assertReason(newRequest(clientAddr, "short-lived"), accepted)
		storetest.RequireNoError(t, s.keys.Revoke(t.Context(), key))

		time.Sleep(time.Second)
		s.assertReason(newRequest(clientAddr, "short-lived"), nberrors.TokenExpired)
		time.Sleep(3 * time.Second)
		canceledCtx, cancel := context.WithCancel(t.Context())
		cancel()
		s.assertReason(newRequest(clientAddr, key).WithContext(canceledCtx), nberrors.TokenInvalid)
	})
}

func TestInvalidTokensAreRateLimitedPerIP(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newFixture(t, &storetest.Memory{})
		time.Sleep(time.Second)
		for i := range 20 {
			s.assertReason(newRequest(fmt.Sprintf("[2001:db8::%x]:1", i), fmt.Sprint("invalid", i)), nberrors.TokenInvalid)
		}
		limitErr := s.authenticateExpecting(newRequest(clientAddr, "repeated"), nberrors.TooManyInvalidTokens)

		s.assertReason(newRequest(clientAddr, "repeated"), nberrors.TokenInvalid)
		s.assertReason(newRequest(clientAddr, ""), nberrors.TokenMissing)
		s.assertReason(newRequest(clientAddr, "short-lived"), nberrors.TokenExpired)
		s.assertReason(newRequest(clientAddr, s.createKey()), accepted)
		s.assertReason(newRequest("[2001:db8:0:1::1]:1", "other-prefix"), nberrors.TokenInvalid)
		time.Sleep(nberrors.From(limitErr).RetryAfter)
		s.assertReason(newRequest(clientAddr, "later"), nberrors.TokenInvalid)
	})
}

func TestOutageAcceptsCachedTokensUntilStaleDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := &storetest.Memory{}
		s := newFixture(t, db)
		isCached, unseen := s.createKey(), s.createKey()
		s.assertReason(newRequest(clientAddr, isCached), accepted)

		db.Down.Store(true)
		time.Sleep(5*time.Minute - time.Second)
		s.assertReason(newRequest(clientAddr, isCached), accepted)
		s.assertReason(newRequest(clientAddr, unseen), nberrors.Unavailable)
		time.Sleep(time.Second)
		s.assertReason(newRequest(clientAddr, isCached), nberrors.Unavailable)

		db.Down.Store(false)
		s.assertReason(newRequest(clientAddr, unseen), accepted)
	})
}

func TestGetClientIP(t *testing.T) {
	resolver := auth.NewClientIPResolver([]netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")})
	for _, tc := range []struct{ peer, forwarded, expected string }{
		{"192.0.2.1:1", "198.51.100.7", "192.0.2.1"},
		{"10.0.0.1:1", "203.0.113.9, 198.51.100.7, 10.0.0.2", "198.51.100.7"},
		{"[::ffff:10.0.0.1]:1", "2001:db8::1", "2001:db8::1"},
		{"10.0.0.1:1", "203.0.113.9, invalid", "10.0.0.1"},
	} {
		r := &http.Request{RemoteAddr: tc.peer, Header: http.Header{"X-Forwarded-For": {tc.forwarded}}}
		if got := resolver.GetClientIP(r); got.String() != tc.expected {
			t.Errorf("GetClientIP(%s forwarding %q) = %v, expected %s", tc.peer, tc.forwarded, got, tc.expected)
		}
	}
}

func BenchmarkAuthenticateRequest(b *testing.B) {
	for _, kind := range storetest.Kinds {
		b.Run(kind.Name, func(b *testing.B) {
			s := newFixture(b, kind.Open(b)[0])
			r := newRequest(clientAddr, s.createKey())
			for b.Loop() {
				if _, err := s.AuthenticateRequest(r); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
