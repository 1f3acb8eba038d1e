package authserver

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"namebeta-mcp/auth"
	nberrors "namebeta-mcp/errors"
)

const accessTokenType = "at+jwt"

// accessClaims are the claims of RFC 9068, and the ID of the token's grant.
type accessClaims struct {
	jwt.Claims
	ClientID string `json:"client_id"`
	Scope    string `json:"scope"`
	GrantID  string `json:"sid"`
}

// Verify implements [auth.Verifier].
func (s *Server) Verify(ctx context.Context, token string) (auth.Principal, error) {
	claims, ok, err := s.parseAccessToken(ctx, token)
	switch {
	case err != nil:
		return auth.Principal{}, nberrors.Wrap(nberrors.Unavailable, err)
	case !ok:
		return auth.Principal{}, nberrors.New(nberrors.TokenInvalid, "")
	case !time.Now().Before(claims.Expiry.Time()):
		return auth.Principal{}, nberrors.New(nberrors.TokenExpired, "")
	}
	row, err := s.grants.Get(ctx, claims.GrantID)
	isActive := row.Exists
	if isActive {
		isActive, err = s.isGrantKeyActive(ctx, row.Value)
	}
	switch {
	case err != nil:
		return auth.Principal{}, nberrors.Wrap(nberrors.Unavailable, err)
	case !isActive:
		return auth.Principal{}, nberrors.New(nberrors.TokenInvalid, "The access token was revoked. Sign in again.")
	}
	return auth.Principal{Account: row.Value.Account, Scopes: row.Value.Scopes, Expires: claims.Expiry.Time()}, nil
}

func (s *Server) signAccessToken(ctx context.Context, id string, g grant) (string, error) {
	key, err := s.signingKeys.getCurrentKey(ctx)
	if err != nil {
		return "", err
	}
	signer, err := jose.NewSigner(
		jose.SigningKey{Algorithm: signingAlgorithm, Key: key},
		new(jose.SignerOptions).WithType(accessTokenType))
	if err != nil {
		return "", err
	}
	now := time.Now()
	return jwt.Signed(signer).Claims(accessClaims{
		Issuer:   s.issuer,
		Subject:  g.Account,
		Audience: jwt.Audience{s.resource},
		IssuedAt: jwt.NewNumericDate(now),
		// Rounded up, so that the token is valid for at least expires_in.
		Expiry:   jwt.NewNumericDate(now.Add(s.options.AccessTokenTTL + time.Second - 1)),
		ID:       rand.Text(),
		ClientID: g.ClientID,
		Scope:    strings.Join(g.Scopes, " "),
		GrantID:  id,
	}).Serialize()
}

// parseAccessToken reports whether this server issued token, without checking its expiry. An error
// means that the store is unavailable.
func (s *Server) parseAccessToken(ctx context.Context, token string) (accessClaims, bool, error) {
	parsed, parseErr := jwt.ParseSigned(token, []jose.SignatureAlgorithm{signingAlgorithm})
	if parseErr != nil || parsed.Headers[0].ExtraHeaders[jose.HeaderType] != accessTokenType {
		return accessClaims{}, false, nil //nolint:nilerr // a malformed token is invalid, not a store error
	}
	key, found, err := s.signingKeys.findKey(ctx, parsed.Headers[0].KeyID)
	if err != nil {
		return accessClaims{}, false, err
	}
	var claims accessClaims
	isValid := found && parsed.Claims(key.JWK.Public(), &claims) == nil &&
		claims.Issuer == s.issuer && claims.Audience.Contains(s.resource)
	if !isValid {
		return accessClaims{}, false, nil
	}
	// Cap the expiry, because the holder of a compromised retired key could sign any value.
	if maxExpiry := key.RetiredAt.Add(s.options.AccessTokenTTL + clockSkew); !key.RetiredAt.IsZero() && claims.Expiry.Time().After(maxExpiry) {
		claims.Expiry = jwt.NewNumericDate(maxExpiry)
	}
	return claims, true, nil
}
