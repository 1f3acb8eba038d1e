package sandbox

import (
	"context"
	"net/http"
	"slices"

	"namebeta-mcp/auth"
	"namebeta-mcp/auth/authserver"
	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/store"
	"namebeta-mcp/quota"
)

// The fixed bearer tokens. Each is also the name of its account.
const (
	TokenOK        = "sandbox-ok"
	TokenExpired   = "sandbox-expired"
	TokenNoScope   = "sandbox-no-scope"
	TokenExhausted = "sandbox-exhausted"
)

// A Token is a fixed bearer token, with a description of the response to it.
type Token struct{ Value, Text string }

// Tokens lists the fixed tokens.
var Tokens = []Token{
	{TokenOK, "Success"},
	{TokenExpired, "401 with invalid_token"},
	{TokenNoScope, "403 with insufficient_scope"},
	{TokenExhausted, "429 for every tool call"},
}

const oauthAccount = "sandbox-oauth"

// defaultLimits are never reached, but unlike no limits they appear in the RateLimit headers.
var defaultLimits = quota.Limits{PerMinute: 10_000_000, PerDay: 10_000_000_000}

func isFixedToken(token string) bool {
	return slices.ContainsFunc(Tokens, func(t Token) bool { return t.Value == token })
}

// newVerifier verifies the fixed tokens, and delegates any other to oauth.
func newVerifier(oauth auth.Verifier) auth.Verifier {
	return auth.VerifierFunc(func(ctx context.Context, token string) (auth.Principal, error) {
		switch token {
		case TokenOK, TokenExhausted:
			return auth.Principal{Account: token, Scopes: []string{auth.Scope}}, nil
		case TokenNoScope:
			return auth.Principal{Account: token}, nil
		case TokenExpired:
			return auth.Principal{}, nberrors.New(nberrors.TokenExpired, "")
		}
		return oauth.Verify(ctx, token)
	})
}

// blockExhaustedAccount stores the limits of TokenExhausted.
func blockExhaustedAccount(ctx context.Context, records store.Store) error {
	return quota.SetLimits(ctx, records, TokenExhausted, quota.Limits{PerDay: quota.Blocked})
}

// autoConsent is an [authserver.ConsentHandler] that approves every valid request.
type autoConsent struct {
	extraScope string // granted in addition to [auth.Scope], if the client requests it
}

func (c autoConsent) ServeConsent(w http.ResponseWriter, r *http.Request, request *authserver.AuthorizationRequest) {
	approval := authserver.Approval{Account: oauthAccount, Scopes: []string{auth.Scope}}
	if slices.Contains(getExchange(r).event.Scopes, c.extraScope) {
		approval.Scopes = append(approval.Scopes, c.extraScope)
	}
	request.Approve(w, r, approval)
}

func (autoConsent) TrustsRedirectURI(string) bool { return true }

// offlineDocuments is an [authserver.DocumentResolver] that fetches nothing, and
// accepts any redirect URI.
type offlineDocuments struct{}

func (offlineDocuments) ResolveDocument(_ context.Context, _, redirectURI string) (authserver.ClientMetadata, error) {
	return authserver.ClientMetadata{RedirectURIs: []string{redirectURI}}, nil
}
