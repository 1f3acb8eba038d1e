package authserver

import (
	"fmt"
	"slices"
	"time"

	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"namebeta-mcp/auth"
)

const maxRedirectURIs = 10

// Every client may use both grant types, regardless of its metadata.
var grantTypes = []oidc.GrantType{oidc.GrantTypeCode, oidc.GrantTypeRefreshToken}

// ClientMetadata is the subset of RFC 7591 that the server uses. Clients list many unsupported
// features, which are ignored.
type ClientMetadata struct {
	ID              string          `json:"client_id"`
	Name            string          `json:"client_name,omitempty"`
	RedirectURIs    []string        `json:"redirect_uris"`
	TokenAuthMethod oidc.AuthMethod `json:"token_endpoint_auth_method"`
}

// sanitize makes untrusted metadata safe to store and display. It drops redirect URIs that
// [parseRedirectURI] rejects, and fails if none or too many remain.
func (m *ClientMetadata) sanitize(privateSchemes []string) error {
	m.Name = auth.SanitizeLabel(m.Name)
	m.RedirectURIs = slices.DeleteFunc(m.RedirectURIs, func(uri string) bool {
		_, ok := parseRedirectURI(uri, privateSchemes)
		return !ok
	})
	switch {
	case len(m.RedirectURIs) == 0:
		return fmt.Errorf("at least one of redirect_uris %s", describeRedirectURIs(privateSchemes))
	case len(m.RedirectURIs) > maxRedirectURIs:
		return fmt.Errorf("redirect_uris may hold at most %d URIs", maxRedirectURIs)
	}
	return nil
}

// A client comes from dynamic registration or from a metadata document.
type client struct {
	ClientMetadata
	SecretHash secretHash `json:"secret_hash,omitzero"` // nil for a public client
}

// The methods below implement [op.Client]. Every client has the native application type, so that op
// ignores the port of a loopback redirect URI.

func (c client) GetID() string                      { return c.ID }
func (c client) RedirectURIs() []string             { return c.ClientMetadata.RedirectURIs }
func (c client) AuthMethod() oidc.AuthMethod        { return c.TokenAuthMethod }
func (client) ApplicationType() op.ApplicationType  { return op.ApplicationTypeNative }
func (client) GrantTypes() []oidc.GrantType         { return grantTypes }
func (client) ResponseTypes() []oidc.ResponseType   { return []oidc.ResponseType{oidc.ResponseTypeCode} }
func (client) AccessTokenType() op.AccessTokenType  { return op.AccessTokenTypeJWT }
func (client) IsScopeAllowed(scope string) bool     { return scope == auth.Scope }
func (client) DevMode() bool                        { return false }
func (client) ClockSkew() time.Duration             { return 0 }
func (client) LoginURL(string) string               { return "" }
func (client) PostLogoutRedirectURIs() []string     { return nil }
func (client) IDTokenLifetime() time.Duration       { return 0 }
func (client) IDTokenUserinfoClaimsAssertion() bool { return false }

func (client) RestrictAdditionalAccessTokenScopes() func([]string) []string { return slices.Clone }

//nolint:revive // op.Client defines this name
func (client) RestrictAdditionalIdTokenScopes() func([]string) []string { return slices.Clone }
