// Package login signs users in at an OpenID Connect provider, by the authorization code flow with
// state, nonce and PKCE. It stores nothing until the provider has authenticated the user, and any
// replica can serve the callback.
package login

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/zitadel/oidc/v3/pkg/client/rp"
	"github.com/zitadel/oidc/v3/pkg/oidc"
	"golang.org/x/oauth2"

	"namebeta-mcp/auth"
	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/cache"
	"namebeta-mcp/internal/httpx"
	"namebeta-mcp/internal/store"
)

// CallbackPath is the path of the redirect URI to register at the provider.
const CallbackPath = "/login/callback"

const (
	discoveryTTL   = time.Hour
	requestTimeout = 10 * time.Second
	clockSkew      = time.Minute
)

// ErrDeclined means that the user or the provider declined the sign-in.
var ErrDeclined = nberrors.New(nberrors.TokenInvalid, "The sign-in was canceled or refused at the identity provider.")

var errUnknownAttempt = nberrors.New(nberrors.TokenInvalid,
	"This sign-in has expired, was already used, or was started in another browser. Start it again.")

// Options configure a [Provider].
type Options struct {
	Issuer, ClientID string

	// ClientSecret is empty for a public client.
	ClientSecret string

	// Scopes are requested in addition to openid, email and profile.
	Scopes []string

	// GroupClaim names the claim that lists a user's groups. Empty means that none is read.
	GroupClaim string
}

// A Provider is this server's client at an OpenID Connect provider.
type Provider struct {
	options       Options
	host          string
	redirectURI   string
	usedStates    store.Table[bool]
	attemptCookie httpx.Cookie
	discovery     *cache.LoadingCache[rp.RelyingParty]
}

// New returns the client for the server at publicURL. It sends no request, so a server starts
// while its provider is down.
func New(publicURL *url.URL, counters store.Store, options Options) (*Provider, error) {
	issuerURL, err := url.Parse(options.Issuer)
	if err != nil || !httpx.IsSecureURL(issuerURL) {
		return nil, fmt.Errorf("issuer %q must be an https URL, or http on loopback", options.Issuer)
	}
	return &Provider{
		options:       options,
		host:          issuerURL.Host,
		redirectURI:   publicURL.String() + CallbackPath,
		usedStates:    store.NewTable[bool](counters, "login"),
		attemptCookie: httpx.NewCookie(publicURL, "namebeta-login", attemptTTL),
		discovery:     cache.NewLoadingCache[rp.RelyingParty](1, requestTimeout),
	}, nil
}

// Host returns the provider's host name, for display.
func (p *Provider) Host() string { return p.host }

// Start redirects the browser to the provider, unless it returns an error. [Provider.Finish] returns
// continuation, which must be URL-encoded, to that browser only.
func (p *Provider) Start(w http.ResponseWriter, r *http.Request, continuation string) error {
	party, err := p.getRelyingParty(r.Context())
	if err != nil {
		return err
	}
	a := newAttempt(continuation)
	if err := p.saveAttempt(w, r, a); err != nil {
		return err
	}
	location := rp.AuthURL(a.deriveState(), party,
		rp.WithCodeChallenge(oidc.NewSHACodeChallenge(a.deriveCodeVerifier())), rp.AuthURLOpt(rp.WithURLParam("nonce", a.deriveNonce())))
	http.Redirect(w, r, location, http.StatusSeeOther)
	return nil
}

// Finish completes the sign-in whose callback is r. Its errors are those of an [auth.Verifier], and
// whatever a client can cause with r's parameters is a rejection. continuation is set, even with an
// error, if this browser started the sign-in.
func (p *Provider) Finish(r *http.Request) (identity auth.Identity, continuation string, err error) {
	query := r.URL.Query()
	a, isFound := p.findAttempt(r, query.Get("state"))
	_, continuation = a.parseFields()
	switch {
	case !isFound:
		err = errUnknownAttempt
	case query.Get("error") == "access_denied":
		err = ErrDeclined
	case query.Has("error") || query.Get("code") == "":
		err = nberrors.New(nberrors.TokenInvalid, fmt.Sprintf("The identity provider returned no code, and the error %q.", auth.SanitizeLabel(query.Get("error"))))
	default:
		identity, err = p.exchangeCode(r.Context(), query.Get("code"), a)
	}
	if err == nil {
		err = p.consumeState(r.Context(), a.deriveState())
	}
	if err != nil {
		return auth.Identity{}, continuation, err
	}
	return identity, continuation, nil
}

// consumeState succeeds once for each state, on any replica.
func (p *Provider) consumeState(ctx context.Context, state string) error {
	return p.usedStates.Update(ctx, state, func(row *store.Row[bool]) error {
		if row.Exists {
			return errUnknownAttempt
		}
		*row = store.Row[bool]{Value: true, Exists: true, Expires: time.Now().Add(attemptTTL + clockSkew)}
		return nil
	})
}

type nonceKey struct{}

func (p *Provider) exchangeCode(ctx context.Context, code string, a attempt) (auth.Identity, error) {
	party, err := p.getRelyingParty(ctx)
	if err != nil {
		return auth.Identity{}, err
	}
	tokens, err := rp.CodeExchange[*oidc.IDTokenClaims](context.WithValue(ctx, nonceKey{}, a.deriveNonce()), code, party, rp.WithCodeVerifier(a.deriveCodeVerifier()))
	if tokenErr, ok := errors.AsType[*oauth2.RetrieveError](err); ok && tokenErr.ErrorCode == string(oidc.InvalidGrant) {
		return auth.Identity{}, errUnknownAttempt
	}
	if err != nil {
		return auth.Identity{}, fmt.Errorf("exchange the code at %s: %w", p.host, err)
	}
	return p.readIdentity(ctx, party, tokens)
}

func (p *Provider) getRelyingParty(ctx context.Context) (rp.RelyingParty, error) {
	return p.discovery.GetOrLoad(ctx, "", func(ctx context.Context) (rp.RelyingParty, time.Duration, error) {
		party, err := rp.NewRelyingPartyOIDC(ctx, p.options.Issuer, p.options.ClientID, p.options.ClientSecret, p.redirectURI,
			slices.Concat([]string{oidc.ScopeOpenID, oidc.ScopeEmail, oidc.ScopeProfile}, p.options.Scopes),
			rp.WithHTTPClient(&http.Client{Timeout: requestTimeout, Transport: secureTransport{}}),
			rp.WithSigningAlgsFromDiscovery(),
			rp.WithVerifierOpts(rp.WithIssuedAtOffset(clockSkew), rp.WithExpirationLeeway(clockSkew), rp.WithNonce(func(ctx context.Context) string {
				return ctx.Value(nonceKey{}).(string)
			})))
		if err != nil {
			return nil, 0, fmt.Errorf("discover issuer %q: %w", p.options.Issuer, err)
		}
		return party, discoveryTTL, nil
	})
}

// secureTransport keeps the provider's metadata or redirects from downgrading a request to http.
type secureTransport struct{}

func (secureTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if !httpx.IsSecureURL(r.URL) {
		return nil, errors.New("the URL is neither https nor on loopback")
	}
	return http.DefaultTransport.RoundTrip(r)
}
