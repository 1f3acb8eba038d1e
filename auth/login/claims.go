package login

import (
	"cmp"
	"context"
	"fmt"

	"github.com/zitadel/oidc/v3/pkg/client/rp"
	"github.com/zitadel/oidc/v3/pkg/oidc"

	"namebeta-mcp/auth"
)

// readIdentity takes claims from the ID token, and from the UserInfo endpoint if the token lacks
// some: a provider may release them only there (OpenID Connect Core, section 5.4).
func (p *Provider) readIdentity(ctx context.Context, party rp.RelyingParty, tokens *oidc.Tokens[*oidc.IDTokenClaims]) (auth.Identity, error) {
	identity := p.convertClaims(tokens.IDTokenClaims.GetUserInfo())
	isComplete := identity.Email != "" && (p.options.GroupClaim == "" || identity.Groups != nil)
	if isComplete || party.UserinfoEndpoint() == "" {
		return identity, nil
	}
	userInfo, err := rp.Userinfo[*oidc.UserInfo](ctx, tokens.AccessToken, tokens.Type(), identity.Subject, party)
	if err != nil {
		return auth.Identity{}, fmt.Errorf("read the user's claims at %s: %w", p.host, err)
	}
	fallback := p.convertClaims(userInfo)
	identity.Email, identity.DisplayName = cmp.Or(identity.Email, fallback.Email), cmp.Or(identity.DisplayName, fallback.DisplayName)
	if identity.Groups == nil {
		identity.Groups = fallback.Groups
	}
	return identity, nil
}

// convertClaims takes the address and its email_verified from one source, never one from each.
func (p *Provider) convertClaims(claims *oidc.UserInfo) auth.Identity {
	identity := auth.Identity{Issuer: p.options.Issuer, Subject: claims.Subject, DisplayName: cmp.Or(claims.Name, claims.PreferredUsername)}
	if claims.EmailVerified {
		identity.Email = claims.Email
	}
	switch groups := claims.Claims[p.options.GroupClaim].(type) {
	case string:
		identity.Groups = []string{groups}
	case []any:
		for _, group := range groups {
			if name, ok := group.(string); ok {
				identity.Groups = append(identity.Groups, name)
			}
		}
	}
	return identity
}
