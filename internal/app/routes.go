package app

import (
	"context"
	"net/http"

	"namebeta-mcp/auth"
	"namebeta-mcp/internal/config"
	"namebeta-mcp/internal/mcpserver"
	"namebeta-mcp/internal/mcpserver/httptransport"
	"namebeta-mcp/internal/store"
	"namebeta-mcp/internal/web/homepage"
	"namebeta-mcp/internal/web/layout"
	"namebeta-mcp/internal/web/servercard"
	"namebeta-mcp/quota"
)

// A HandlerBuilder builds the HTTP routes of the hosted endpoint.
type HandlerBuilder struct {
	Records, Counters store.Store
	Transport         httptransport.Options
	OAuth             config.OAuth
	DefaultLimits     quota.Limits
	Plans             config.Plans
	Site              config.Site
	ClientIPs         auth.ClientIPResolver

	// PathPrefix precedes the paths of the MCP endpoint and the authorization server.
	PathPrefix string

	isStoreSlow func() bool    // nil for a local store
	history     *quota.History // nil if usage is not recorded
	onSignIn    auth.SignInObserver
}

func (b HandlerBuilder) baseURL() string { return b.Transport.PublicURL.String() + b.PathPrefix }
func (b HandlerBuilder) mcpURL() string  { return b.baseURL() + config.MCPPath }

// BuildHandler returns a handler for every route.
func (b HandlerBuilder) BuildHandler(ctx context.Context, services *Services) (http.Handler, error) {
	mux := http.NewServeMux()
	oauthVerifier, err := b.mountSignIn(ctx, mux)
	if err != nil {
		return nil, err
	}
	authenticator, limiter := b.NewAuthAndQuota(mux, auth.NewKeys(b.Records).WithFallback(oauthVerifier))
	b.MountEndpoint(mux, services.Server(), authenticator, limiter)
	mux.Handle("GET /{$}", layout.WithSite(b.Site, homepage.New(b.mcpURL(), b.OAuth.Issuer != "" || b.OAuth.Login.Issuer != "")))
	endpoint := *b.Transport.PublicURL
	endpoint.Path = b.PathPrefix + config.MCPPath
	servercard.Mount(mux, &endpoint, Version())
	if b.isStoreSlow != nil {
		return recordArrivalTime(mux), nil
	}
	return mux, nil
}

// NewAuthAndQuota returns the endpoint's authenticator and quota limiter, and
// mounts its protected resource metadata on mux.
func (b HandlerBuilder) NewAuthAndQuota(mux *http.ServeMux, verifier auth.Verifier) (*auth.Authenticator, *quota.Limiter) {
	limiter := quota.NewLimiter(b.Records, b.Counters, quota.Options{
		Defaults:    b.DefaultLimits,
		Plans:       ConvertPlans(b.Plans),
		History:     b.history,
		GetUsageURL: b.getUsageURL,
		IsStoreSlow: b.isStoreSlow,
	})
	authenticator := auth.NewAuthenticator(verifier, auth.AuthenticatorOptions{
		Resource:         b.mcpURL(),
		Issuer:           b.issuerURL(),
		AdvertisedScopes: b.advertisedScopes(),
		Counters:         b.Counters,
		ClientIPs:        b.ClientIPs,
		Accounts:         b.newAccounts(),
		OnVerified:       limiter.Prepare,
		IsStoreSlow:      b.isStoreSlow,
	})
	httptransport.Mount(mux, auth.MetadataPath+b.PathPrefix, authenticator.NewMetadataHandler())
	httptransport.Mount(mux, auth.MetadataPath+b.PathPrefix+config.MCPPath, authenticator.NewMetadataHandler())
	return authenticator, limiter
}

// MountEndpoint mounts the MCP endpoint for server on mux.
func (b HandlerBuilder) MountEndpoint(mux *http.ServeMux, server *mcpserver.Server, authenticator httptransport.Authenticator, limiter *quota.Limiter) {
	httptransport.Mount(mux, b.PathPrefix+config.MCPPath, httptransport.NewEndpoint(server, authenticator, limiter, b.Transport))
}
