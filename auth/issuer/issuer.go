// Package issuer verifies the JWT access tokens of an external OAuth or OpenID identity provider,
// whose keys it finds by discovery.
package issuer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"github.com/zitadel/oidc/v3/pkg/oidc"

	"namebeta-mcp/auth"
	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/httpx"
)

// AnyScope is the [Options.Scope] that accepts every token with the right audience.
const AnyScope = "*"

// clockSkew is how far the provider's clock may run ahead of the local one.
const clockSkew = time.Minute

// HMAC is excluded: it would let anyone sign with a published key.
var allowedAlgorithms = []jose.SignatureAlgorithm{
	jose.RS256, jose.RS384, jose.RS512,
	jose.PS256, jose.PS384, jose.PS512,
	jose.ES256, jose.ES384, jose.ES512,
	jose.EdDSA,
}

// Options adapt a [Verifier] to a provider that has its own audience or scope names.
type Options struct {
	// Audience is the required value in a token's aud. Empty means the resource's URL.
	Audience string

	// Scope is the provider's equivalent of [auth.Scope], or [AnyScope]. Empty means auth.Scope.
	Scope string

	// Logger receives each failure to fetch the provider's keys. Nil discards them.
	Logger *slog.Logger
}

// A Verifier is the [auth.Verifier] of one provider's tokens.
type Verifier struct {
	issuer   string
	audience string
	scope    string
	keys     *keyCache
}

// New returns a verifier of the tokens that issuer issues for resource. issuer must equal the value
// in the provider's metadata. New sends no request, so the server can start while the provider is
// down.
func New(issuer, resource string, options Options) (*Verifier, error) {
	u, err := url.Parse(issuer)
	if err != nil || !httpx.IsSecureURL(u) || u.User != nil || strings.ContainsAny(issuer, "?#") {
		return nil, errors.New("the issuer must be an https URL, or http on loopback, with no user, query or fragment")
	}
	source, logger := newProvider(issuer, u), cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	fetch := func(ctx context.Context) ([]jose.JSONWebKey, error) {
		keys, err := source.fetchKeys(ctx)
		if err != nil {
			logger.Warn("the identity provider's keys were not fetched; tokens that need them get 503", "err", err)
		}
		return keys, err
	}
	return &Verifier{
		issuer:   issuer,
		audience: cmp.Or(options.Audience, resource),
		scope:    cmp.Or(options.Scope, auth.Scope),
		keys:     &keyCache{fetch: fetch},
	}, nil
}

// Prefetch loads the provider's keys, so that a misconfigured issuer is reported at startup and not
// at the first call. The verifier retries after a failure.
func (v *Verifier) Prefetch(ctx context.Context) error {
	state, err := v.keys.refreshKeys(ctx)
	return cmp.Or(err, state.err)
}

// Verify implements [auth.Verifier].
func (v *Verifier) Verify(ctx context.Context, token string) (auth.Principal, error) {
	parsed, err := jwt.ParseSigned(token, allowedAlgorithms)
	if err != nil {
		return auth.Principal{}, newInvalidTokenError("is not a JWT signed with a public-key algorithm")
	}
	header := parsed.Headers[0]
	key, found, err := v.keys.findKey(ctx, header)
	if err != nil {
		return auth.Principal{}, nberrors.Wrap(nberrors.Unavailable, fmt.Errorf("fetch JWKS of issuer %q: %w", v.issuer, err))
	}
	var c claims
	now := time.Now()
	switch {
	case !found || parsed.Claims(key, &c) != nil || c.Issuer != v.issuer:
		return auth.Principal{}, newInvalidTokenError("was not issued by this server's identity provider")
	case !c.isAccessToken(header):
		return auth.Principal{}, newInvalidTokenError("is not a bearer access token; ID tokens are not accepted")
	case !oauthex.MatchesResource(c.Audience, v.audience):
		return auth.Principal{}, newInvalidTokenError("was issued for another audience")
	case c.Subject == "" || c.Expiry == nil:
		return auth.Principal{}, newInvalidTokenError("lacks a subject or an expiry")
	case c.NotBefore.Time().After(now.Add(clockSkew)):
		return auth.Principal{}, newInvalidTokenError("is not valid yet")
	case !now.Before(c.Expiry.Time()):
		return auth.Principal{}, nberrors.New(nberrors.TokenExpired, "")
	}
	principal := auth.Principal{Account: auth.BuildSubjectAccount(c.Subject), Expires: c.Expiry.Time()}
	if v.scope == AnyScope || slices.Contains(c.listScopes(), v.scope) {
		principal.Scopes = []string{auth.Scope}
	}
	return principal, nil
}

func newInvalidTokenError(reason string) error {
	return nberrors.New(nberrors.TokenInvalid, "The token "+reason+".")
}

type claims struct {
	jwt.Claims

	// Providers use either name, for a string or a list.
	Scope oidc.SpaceDelimitedArray `json:"scope"`
	Scp   oidc.SpaceDelimitedArray `json:"scp"`

	ClientID        string `json:"client_id"`
	AuthorizedParty string `json:"azp"`

	// These claims occur only in an ID token.
	AccessTokenHash string `json:"at_hash"`
	CodeHash        string `json:"c_hash"`

	// Confirmation marks a sender-constrained token, whose proof of possession is not verified.
	Confirmation *struct{} `json:"cnf"`
}

func (c claims) listScopes() []string { return slices.Concat(c.Scope, c.Scp) }

// isAccessToken distinguishes access tokens from ID tokens. RFC 9068 defines a type, but many
// providers use "JWT" for both. An ID token then has no scopes, and its audience is the client that
// requested it.
func (c claims) isAccessToken(header jose.Header) bool {
	if c.AccessTokenHash != "" || c.CodeHash != "" || c.Confirmation != nil {
		return false
	}
	tokenType, _ := header.ExtraHeaders[jose.HeaderType].(string)
	switch strings.TrimPrefix(strings.ToLower(tokenType), "application/") {
	case "at+jwt":
		return true
	case "jwt", "":
		client := cmp.Or(c.ClientID, c.AuthorizedParty)
		return len(c.listScopes()) > 0 || (client != "" && !c.Audience.Contains(client))
	default:
		return false
	}
}
