package account_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json/v2"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"golang.org/x/oauth2"

	"namebeta-mcp/auth"
	"namebeta-mcp/auth/authserver"
	"namebeta-mcp/auth/login"
	"namebeta-mcp/internal/store"
	"namebeta-mcp/internal/web/account"
	"namebeta-mcp/quota"
)

const (
	hostCallback = "https://host.example/callback"
	codeVerifier = "a-verifier-of-at-least-forty-three-characters"
)

// must returns value, and panics on an error in a test's own setup.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type claims = map[string]any

func newClaims(subject, email string) claims {
	return claims{"sub": subject, "email": email, "email_verified": true}
}

// A fakeProvider accepts a code any number of times, so only the server under test can reject a replay.
type fakeProvider struct {
	*httptest.Server
	codes sync.Map // ID token claims, by code and PKCE challenge
}

func startFakeProvider(t *testing.T) *fakeProvider {
	key := jose.JSONWebKey{Key: must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), KeyID: "1", Use: "sig"}
	signer := must(jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: key}, nil))
	p := new(fakeProvider)
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		idClaims, isCodeValid := p.codes.Load(r.FormValue("code") + oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")))
		switch {
		case r.URL.Path == "/.well-known/openid-configuration":
			fmt.Fprintf(w, `{"issuer":"%s","authorization_endpoint":"%[1]s/auth","token_endpoint":"%[1]s/token","jwks_uri":"%[1]s/jwks",
				"id_token_signing_alg_values_supported":["ES256"]}`, p.URL)
		case r.URL.Path == "/jwks":
			fmt.Fprintf(w, `{"keys":[%s]}`, must(key.Public().MarshalJSON()))
		case isCodeValid:
			fmt.Fprintf(w, `{"access_token":"a","token_type":"Bearer","id_token":%q}`, must(jwt.Signed(signer).Claims(idClaims).Serialize()))
		default:
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprint(w, `{"error":"invalid_grant"}`)
		}
	}))
	t.Cleanup(p.Close)
	return p
}

// authenticate returns the callback URL for the authorization request at location.
func (p *fakeProvider) authenticate(location string, user claims) string {
	query, code := must(url.Parse(location)).Query(), rand.Text()
	idClaims := claims{"iss": p.URL, "aud": query.Get("client_id"), "nonce": query.Get("nonce"), "iat": time.Now().Unix(), "exp": time.Now().Unix() + 600}
	maps.Copy(idClaims, user)
	p.codes.Store(code+query.Get("code_challenge"), idClaims)
	return query.Get("redirect_uri") + "?" + url.Values{"code": {code}, "state": {query.Get("state")}}.Encode()
}

// A site is the account pages and the authorization server, over TLS.
type site struct {
	*httptest.Server
	t          *testing.T
	provider   *fakeProvider
	records    store.Store
	counters   store.Store
	keys       *auth.Keys
	accounts   *auth.Accounts
	authServer *authserver.Server
}

func startSite(t *testing.T) *site {
	mux, records, counters := http.NewServeMux(), new(store.Memory), new(store.Memory)
	s := &site{Server: httptest.NewTLSServer(mux), t: t, provider: startFakeProvider(t), records: records, counters: counters, keys: auth.NewKeys(records)}
	t.Cleanup(s.Close)
	publicURL := must(url.Parse(s.URL))
	s.accounts = auth.NewAccounts(records, auth.LoginPolicy{Issuer: s.provider.URL, Allowlist: auth.Allowlist{"corp.example"}})
	provider := must(login.New(publicURL, counters, login.Options{Issuer: s.provider.URL, ClientID: "domains", ClientSecret: "secret"}))
	s.authServer = must(authserver.New(s.URL, records, counters, authserver.Options{Login: provider, Accounts: s.accounts}))
	mux.Handle("/oauth/", s.authServer)
	for pattern, handler := range must(account.NewRoutes(account.Options{
		PublicURL: publicURL, Records: records, Counters: counters, Accounts: s.accounts,
		History: quota.NewHistory(records, counters), Login: provider, AuthServer: s.authServer,
	})) {
		mux.Handle(pattern, handler)
	}
	return s
}

// A browser keeps cookies and follows no redirect.
type browser struct {
	*site
	client *http.Client
}

func (s *site) newBrowser() browser {
	return browser{s, &http.Client{
		Transport:     s.Client().Transport,
		Jar:           must(cookiejar.New(nil)),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

type response struct {
	status   int
	header   http.Header
	location string
	body     string
}

// findText returns the first group of pattern in the body, or "".
func (r response) findText(pattern string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(r.body); match != nil {
		return match[1]
	}
	return ""
}

func (r response) assertStatus(t *testing.T, description string, expected int) {
	t.Helper()
	if r.status != expected {
		t.Fatalf("%s: status %d (%s), expected %d", description, r.status, r.findText(`role="alert">([^<]*)`), expected)
	}
}

// sendRequest takes a path or one of the site's URLs, and headers as pairs of name and value.
func (b browser) sendRequest(method, target, body string, headers ...string) response {
	request := must(http.NewRequest(method, b.URL+strings.TrimPrefix(target, b.URL), strings.NewReader(body)))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	r, err := b.client.Do(request)
	if err != nil {
		b.t.Fatal(err)
	}
	defer r.Body.Close()
	return response{r.StatusCode, r.Header, r.Header.Get("Location"), string(must(io.ReadAll(r.Body)))}
}

func (b browser) get(target string) response { return b.sendRequest(http.MethodGet, target, "") }

func (b browser) post(target, form string, headers ...string) response {
	return b.sendRequest(http.MethodPost, target, form, headers...)
}

func (b browser) getCSRFToken() string {
	return b.get("/account").findText(`name="csrf_token" value="(\w+)"`)
}

func (b browser) isSignedIn() bool { return b.getCSRFToken() != "" }

// submitAction posts a form of the account page.
func (b browser) submitAction(action, form string) response {
	return b.post("/account/"+action, form+"&csrf_token="+b.getCSRFToken())
}

// startLogin returns the callback URL that the provider gives for user.
func (b browser) startLogin(user claims) string {
	return b.provider.authenticate(b.post("/account/login", "").location, user)
}

func (s *site) signIn(user claims) browser {
	s.t.Helper()
	b := s.newBrowser()
	b.get(b.startLogin(user)).assertStatus(s.t, "the callback", http.StatusSeeOther)
	return b
}

func (b browser) readNewKey() string { return b.get("/account").findText(`id="new-key"[^>]*>(\w+)`) }

func (b browser) createKey() (secret, id string) {
	b.t.Helper()
	b.submitAction("keys/create", "label=laptop").assertStatus(b.t, "create a key", http.StatusSeeOther)
	secret = b.readNewKey()
	return secret, must(b.keys.Identify(b.t.Context(), secret)).ID
}

// registerHost returns a new client's ID and authorization URL.
func (b browser) registerHost() (clientID, authorizationURL string) {
	clientID = b.post("/oauth/register", `{"client_name":"Host","token_endpoint_auth_method":"none","redirect_uris":["`+hostCallback+`"]}`,
		"Content-Type", "application/json").findText(`"client_id":"([^"]+)"`)
	config := oauth2.Config{ClientID: clientID, RedirectURL: hostCallback, Endpoint: oauth2.Endpoint{AuthURL: "/oauth/authorize"}}
	return clientID, config.AuthCodeURL("host-state", oauth2.S256ChallengeOption(codeVerifier))
}

type hostTokens struct {
	clientID string
	Access   string `json:"access_token"`
	Refresh  string `json:"refresh_token"`
}

// connectHost takes a new client through consent and the provider.
func (b browser) connectHost(user claims) (tokens hostTokens) {
	b.t.Helper()
	clientID, authorizationURL := b.registerHost()
	redirect := b.get(b.provider.authenticate(b.post(authorizationURL, "decision=login").location, user))
	r := b.post("/oauth/token", url.Values{"grant_type": {"authorization_code"}, "client_id": {clientID}, "redirect_uri": {hostCallback},
		"code": {must(url.Parse(redirect.location)).Query().Get("code")}, "code_verifier": {codeVerifier}}.Encode())
	r.assertStatus(b.t, "the code exchange", http.StatusOK)
	if err := json.Unmarshal([]byte(r.body), &tokens); err != nil {
		b.t.Fatal(err)
	}
	tokens.clientID = clientID
	return tokens
}

// isAccepted reports whether the MCP endpoint would accept token.
func (s *site) isAccepted(token string) bool {
	request := httptest.NewRequest(http.MethodPost, "/mcp", nil)
	request.Header.Set("Authorization", "Bearer "+token)
	authenticator := auth.NewAuthenticator(s.keys.WithFallback(s.authServer), auth.AuthenticatorOptions{Resource: s.URL + "/mcp", Accounts: s.accounts})
	_, err := authenticator.AuthenticateRequest(request)
	return err == nil
}
