package authserver_test

import (
	"context"
	"encoding/json/v2"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/oauth2"

	"namebeta-mcp/auth"
	"namebeta-mcp/auth/authserver"
	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/store"
)

const (
	publicURL    = "https://mcp.example"
	callbackURL  = "https://host.example/callback"
	editorURI    = "cursor://anysphere.cursor-mcp/oauth/callback"
	codeVerifier = "a-verifier-of-at-least-forty-three-characters"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler)) // op logs each rejected request
	os.Exit(m.Run())
}

// A faultyStore fails reads or writes while the corresponding flag is set.
type faultyStore struct {
	store.Memory
	failReads, failWrites atomic.Bool
}

var errStoreUnavailable = errors.New("dial tcp db.internal: connection refused")

func (s *faultyStore) Get(ctx context.Context, key string) (store.Entry, error) {
	if s.failReads.Load() {
		return store.Entry{}, errStoreUnavailable
	}
	return s.Memory.Get(ctx, key)
}

func (s *faultyStore) Update(ctx context.Context, key string, change store.Change) error {
	if s.failWrites.Load() {
		return errStoreUnavailable
	}
	return s.Memory.Update(ctx, key, change)
}

// A testServer is an authorization server with one access key. It calls the handler directly, so
// that tests can use synctest's fake clock.
type testServer struct {
	*authserver.Server
	t       testing.TB
	issuer  string
	records *faultyStore
	keys    *auth.Keys
	key     string
}

func newTestServer(t testing.TB, issuer string, options authserver.Options) *testServer {
	t.Helper()
	s := &testServer{t: t, records: &faultyStore{}}
	s.keys = auth.NewKeys(s.records)
	var err error
	if s.key, _, err = s.keys.Create(t.Context(), "ada", auth.KeyOptions{}); err != nil {
		t.Fatal(err)
	}
	return s.newReplica(issuer, options)
}

// newReplica returns another server on the same store.
func (s *testServer) newReplica(issuer string, options authserver.Options) *testServer {
	s.t.Helper()
	server, err := authserver.New(issuer, s.records, &store.Memory{}, options)
	if err != nil {
		s.t.Fatal(err)
	}
	other := *s
	other.Server, other.issuer = server, issuer
	return &other
}

// sendRequest takes headers as pairs of name and value.
func (s *testServer) sendRequest(method, target, body string, headers ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(method, target, strings.NewReader(body))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	w := httptest.NewRecorder()
	s.ServeHTTP(w, r)
	return w
}

// A response has the members of every JSON response that the tests read.
type response struct {
	Status int         `json:"-"`
	Header http.Header `json:"-"`

	Error       string `json:"error"`
	Description string `json:"error_description"`

	ClientID     string   `json:"client_id"`
	Secret       string   `json:"client_secret"`
	Method       string   `json:"token_endpoint_auth_method"`
	RedirectURIs []string `json:"redirect_uris"`

	AccessToken  string `json:"access_token"`
	RefreshToken string `json:"refresh_token"`
	IDToken      string `json:"id_token"`
	Scope        string `json:"scope"`
	ExpiresIn    int    `json:"expires_in"`
}

func (s *testServer) postForm(path, body string, headers ...string) response {
	s.t.Helper()
	w := s.sendRequest(http.MethodPost, s.issuer+path, body, headers...)
	r := response{Status: w.Code, Header: w.Header()}
	if err := json.Unmarshal(w.Body.Bytes(), &r); err != nil {
		s.t.Errorf("POST %s = %d %q: %v", path, w.Code, w.Body, err)
	}
	return r
}

func (s *testServer) registerClient(metadata string) response {
	s.t.Helper()
	return s.postForm("/oauth/register", metadata, "Content-Type", "application/json")
}

// registerPublicClient registers a public client and returns its id.
func (s *testServer) registerPublicClient(redirect string) string {
	s.t.Helper()
	r := s.registerClient(`{"client_name":"Test host","token_endpoint_auth_method":"none","redirect_uris":["` + redirect + `"]}`)
	s.assertResponse(r, http.StatusCreated, "")
	return r.ClientID
}

// encodeWithOverrides applies name and value pairs to v. An empty value removes the name.
func encodeWithOverrides(v url.Values, overrides ...string) string {
	for i := 0; i < len(overrides); i += 2 {
		if v.Del(overrides[i]); overrides[i+1] != "" {
			v.Set(overrides[i], overrides[i+1])
		}
	}
	return v.Encode()
}

func (s *testServer) buildAuthorizeURL(client string, overrides ...string) string {
	return s.issuer + "/oauth/authorize?" + encodeWithOverrides(url.Values{
		"client_id":             {client},
		"redirect_uri":          {callbackURL},
		"response_type":         {"code"},
		"scope":                 {auth.Scope},
		"state":                 {"a state&more"},
		"resource":              {s.issuer + "/mcp"},
		"code_challenge":        {oauth2.S256ChallengeFromVerifier(codeVerifier)},
		"code_challenge_method": {"S256"},
	}, overrides...)
}

func (s *testServer) getConsentPage(client string, overrides ...string) *httptest.ResponseRecorder {
	return s.sendRequest(http.MethodGet, s.buildAuthorizeURL(client, overrides...), "")
}

func (s *testServer) submitConsent(client string, overrides ...string) *httptest.ResponseRecorder {
	return s.sendRequest(http.MethodPost, s.buildAuthorizeURL(client, overrides...), "decision=allow&key="+s.key)
}

// parseRedirect returns the query of a redirect to the client, which must have state and iss.
func (s *testServer) parseRedirect(location string) url.Values {
	s.t.Helper()
	u, err := url.Parse(location)
	if err != nil || u.Query().Get("iss") != s.issuer || u.Query().Get("state") != "a state&more" {
		s.t.Fatalf("redirect to %q, expected a URL with iss and state", location)
	}
	return u.Query()
}

func (s *testServer) obtainCode(client string, overrides ...string) string {
	s.t.Helper()
	return s.parseRedirect(s.submitConsent(client, overrides...).Header().Get("Location")).Get("code")
}

func (s *testServer) exchangeCode(client, code string, overrides ...string) response {
	s.t.Helper()
	return s.postForm("/oauth/token", encodeWithOverrides(url.Values{
		"grant_type":    {"authorization_code"},
		"client_id":     {client},
		"code":          {code},
		"code_verifier": {codeVerifier},
		"redirect_uri":  {callbackURL},
		"resource":      {s.issuer + "/mcp"},
	}, overrides...))
}

func (s *testServer) refreshTokens(client, token string, overrides ...string) response {
	s.t.Helper()
	return s.postForm("/oauth/token", encodeWithOverrides(url.Values{
		"grant_type": {"refresh_token"}, "client_id": {client}, "refresh_token": {token},
	}, overrides...))
}

func (s *testServer) revokeToken(client, token string) response {
	s.t.Helper()
	return s.postForm("/oauth/revoke", url.Values{"client_id": {client}, "token": {token}}.Encode())
}

// signIn applies overrides to both the authorization request and the token request.
func (s *testServer) signIn(client string, overrides ...string) response {
	s.t.Helper()
	return s.assertValidTokens(s.exchangeCode(client, s.obtainCode(client, overrides...), overrides...))
}

// assertValidTokens requires a token response whose access token verifies.
func (s *testServer) assertValidTokens(r response) response {
	s.t.Helper()
	s.assertResponse(r, http.StatusOK, "")
	if principal, err := s.Verify(s.t.Context(), r.AccessToken); err != nil || principal.Account != "ada" {
		s.t.Fatalf("Verify(new token) = %+v, %v; expected ada", principal, err)
	}
	return r
}

func (s *testServer) assertResponse(r response, status int, code string) {
	s.t.Helper()
	if r.Status != status || r.Error != code {
		s.t.Fatalf("got %d %q (%s), expected %d %q", r.Status, r.Error, r.Description, status, code)
	}
}

// assertToken checks that Verify rejects token for reason, or accepts it if reason is "".
func (s *testServer) assertToken(token string, reason nberrors.Reason) {
	s.t.Helper()
	var got nberrors.Reason
	if _, err := s.Verify(s.t.Context(), token); err != nil {
		got = nberrors.From(err).Reason
	}
	if got != reason {
		s.t.Errorf("Verify rejected the token with %q, expected %q", got, reason)
	}
}

// assertPage checks for a page that contains text, and no redirect.
func (s *testServer) assertPage(w *httptest.ResponseRecorder, status int, text string) {
	s.t.Helper()
	if w.Code != status || w.Header().Get("Location") != "" || !strings.Contains(w.Body.String(), text) {
		_, body, _ := strings.Cut(w.Body.String(), "<main>")
		s.t.Errorf("got %d to %q, expected a %d page with %q:%s", w.Code, w.Header().Get("Location"), status, text, body)
	}
}

// dumpStore returns every key and value in the store.
func (s *testServer) dumpStore() string {
	var all strings.Builder
	err := s.records.Scan(s.t.Context(), "", func(key string, e store.Entry) error {
		all.WriteString(key + " " + string(e.Value) + "\n")
		return nil
	})
	if err != nil {
		s.t.Fatal(err)
	}
	return all.String()
}
