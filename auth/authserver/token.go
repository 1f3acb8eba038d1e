package authserver

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"namebeta-mcp/auth"
	"namebeta-mcp/internal/store"
)

// tokenEndpoints implements the token and revocation endpoints of [op.Server]. It is a separate
// type to keep op's methods out of Server's API.
type tokenEndpoints struct {
	op.UnimplementedServer
	*Server
}

func (e tokenEndpoints) VerifyClient(ctx context.Context, r *op.Request[op.ClientCredentials]) (op.Client, error) {
	id := r.Data.ClientID
	if isDocumentURL(id) {
		// The document was validated at consent. It is not fetched again, so that a refresh
		// succeeds while its host is down.
		return newDocumentClient(id, ClientMetadata{}), nil
	}
	c, found, err := e.getRegisteredClient(ctx, id)
	if err != nil {
		return nil, newUnavailableError(ctx, err)
	}
	if found && (c.SecretHash == nil || c.SecretHash.matches(r.Data.ClientSecret)) {
		return c, nil
	}
	oauthErr := oidc.ErrInvalidClient().WithDescription("The client is unknown or expired, or its secret is invalid.")
	return nil, op.NewStatusError(oauthErr, http.StatusUnauthorized)
}

func (e tokenEndpoints) CodeExchange(ctx context.Context, r *op.ClientRequest[oidc.AccessTokenRequest]) (*op.Response, error) {
	if err := e.validateResources(r.Data.Resource); err != nil {
		return nil, err
	}
	id, secret, _ := strings.Cut(r.Data.Code, ".")
	g, ok, err := e.getClientGrant(ctx, r.Client, id)
	switch {
	case err != nil:
		return nil, err
	case !ok || !g.matchesCode(secret):
		return nil, newInvalidGrantError("The code is unknown or expired.")
	case r.Data.RedirectURI != g.RedirectURI:
		return nil, newInvalidGrantError("redirect_uri differs from the authorization request's.")
	}
	challenge := &oidc.CodeChallenge{Challenge: g.CodeChallenge, Method: oidc.CodeChallengeMethodS256}
	if err := op.AuthorizeCodeChallenge(r.Data.CodeVerifier, challenge); err != nil {
		return nil, err
	}
	return e.issueTokens(ctx, id, g, func(g *grant) (refreshToken, error) { return g.redeemCode(id, secret) })
}

// RefreshToken ignores the scope parameter: a grant's scopes never change.
func (e tokenEndpoints) RefreshToken(ctx context.Context, r *op.ClientRequest[oidc.RefreshTokenRequest]) (*op.Response, error) {
	if err := e.validateResources(r.Data.Resource); err != nil {
		return nil, err
	}
	t := parseRefreshToken(r.Data.RefreshToken)
	g, ok, err := e.getClientGrant(ctx, r.Client, t.grantID)
	if err != nil {
		return nil, err
	}
	if !ok || !g.FamilyHash.matches(t.family) {
		return nil, newInvalidGrantError("The refresh token is unknown, expired or revoked.")
	}
	if err := e.extendClientExpiry(ctx, g.ClientID); err != nil {
		return nil, newUnavailableError(ctx, err)
	}
	return e.issueTokens(ctx, t.grantID, g, func(g *grant) (refreshToken, error) { return g.rotateRefreshToken(t, time.Now()) })
}

// Revocation revokes the whole grant of an access or refresh token. A token that was not issued to
// the client is not an error (RFC 7009, section 2.2).
func (e tokenEndpoints) Revocation(ctx context.Context, r *op.ClientRequest[oidc.RevocationRequest]) (*op.Response, error) {
	claims, isAccessToken, err := e.parseAccessToken(ctx, r.Data.Token)
	if err != nil {
		return nil, newUnavailableError(ctx, err)
	}
	t := parseRefreshToken(r.Data.Token)
	id := cmp.Or(claims.GrantID, t.grantID)
	g, ok, err := e.getClientGrant(ctx, r.Client, id)
	if err != nil {
		return nil, err
	}
	if ok && (isAccessToken || g.FamilyHash.matches(t.family)) {
		getRequestLog(ctx).account = g.Account
		if err := e.grants.Delete(ctx, id); err != nil {
			return nil, newUnavailableError(ctx, err)
		}
	}
	return op.NewResponse(struct{}{}), nil
}

// getClientGrant returns the grant with id, and false unless it was issued to c.
func (s *Server) getClientGrant(ctx context.Context, c op.Client, id string) (grant, bool, error) {
	if !isGeneratedID(id) {
		return grant{}, false, nil
	}
	row, err := s.grants.Get(ctx, id)
	if err != nil {
		return grant{}, false, newUnavailableError(ctx, err)
	}
	return row.Value, row.Exists && row.Value.ClientID == c.GetID(), nil
}

// issueTokens atomically exchanges a code or a refresh token for new tokens. If consume returns
// errReplay, the grant is revoked.
func (s *Server) issueTokens(ctx context.Context, id string, g grant, consume func(*grant) (refreshToken, error)) (*op.Response, error) {
	getRequestLog(ctx).account = g.Account
	active, err := s.isGrantKeyActive(ctx, g)
	if err != nil {
		return nil, newUnavailableError(ctx, err)
	}
	if !active {
		return nil, newInvalidGrantError("The access key that approved this grant was revoked or has expired.")
	}
	switch err := s.options.Accounts.CheckAccess(ctx, g.Account); {
	case auth.IsTokenRejected(err):
		return nil, newInvalidGrantError(err.Error())
	case err != nil:
		return nil, newUnavailableError(ctx, err)
	}
	// Every step that can fail precedes consume, so that the client can retry.
	access, err := s.signAccessToken(ctx, id, g)
	if err != nil {
		return nil, newUnavailableError(ctx, err)
	}
	var refresh refreshToken
	var isActive bool
	err = s.grants.Update(ctx, id, func(row *store.Row[grant]) (err error) {
		if row.Exists {
			refresh, err = consume(&row.Value)
			row.Expires = time.Now().Add(grantTTL)
		}
		if errors.Is(err, errReplay) {
			row.Exists, err = false, nil
		}
		isActive = row.Exists
		return err
	})
	switch {
	case errors.Is(err, errCodeSuperseded):
		return nil, newInvalidGrantError("Another code of this grant was already used.")
	case err != nil:
		return nil, newUnavailableError(ctx, err)
	case !isActive:
		return nil, newInvalidGrantError("This code or refresh token was already used, so its grant is revoked.")
	}
	return op.NewResponse(&oidc.AccessTokenResponse{
		AccessToken:  access,
		TokenType:    oidc.BearerToken,
		ExpiresIn:    uint64(s.options.AccessTokenTTL.Seconds()),
		RefreshToken: refresh.encode(),
		Scope:        g.Scopes,
	}), nil
}

func newInvalidGrantError(description string) error {
	return oidc.ErrInvalidGrant().WithDescription("%s", description)
}
