package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"namebeta-mcp/auth"
	"namebeta-mcp/auth/authserver"
	"namebeta-mcp/auth/issuer"
	"namebeta-mcp/internal/web/layout"
)

func (b HandlerBuilder) issuerURL() string { return cmp.Or(b.OAuth.Issuer, b.baseURL()) }

// advertisedScopes returns the scopes that clients must request from the external
// identity provider. Nil means [auth.Scope].
func (b HandlerBuilder) advertisedScopes() []string {
	switch b.OAuth.Scope {
	case "":
		return nil
	case issuer.AnyScope:
		return []string{}
	}
	return []string{b.OAuth.Scope}
}

// mountSignIn mounts the account pages and, unless there is an external identity provider, the
// embedded authorization server. It returns the verifier for OAuth tokens.
func (b HandlerBuilder) mountSignIn(ctx context.Context, mux *http.ServeMux) (auth.Verifier, error) {
	if b.OAuth.Issuer != "" {
		verifier, err := b.newIssuerVerifier(ctx)
		return verifier, errors.Join(err, b.mountAccountPages(mux, nil, nil))
	}
	provider, err := b.newLoginProvider()
	if err != nil {
		return nil, err
	}
	options := authserver.Options{AccessTokenTTL: b.OAuth.AccessTokenTTL, RedirectSchemes: b.OAuth.RedirectSchemes, OnSignIn: b.onSignIn}
	if provider != nil {
		options.Login = provider
	}
	server, err := b.MountAuthServer(mux, options)
	if err != nil {
		return nil, err
	}
	return server, b.mountAccountPages(mux, provider, server)
}

func (b HandlerBuilder) newIssuerVerifier(ctx context.Context) (auth.Verifier, error) {
	verifier, err := issuer.New(b.OAuth.Issuer, b.mcpURL(), issuer.Options{Audience: b.OAuth.Audience, Scope: b.OAuth.Scope, Logger: b.Transport.Logger})
	if err != nil {
		return nil, fmt.Errorf("--issuer: %w", err)
	}
	go verifier.Prefetch(ctx) //nolint:errcheck // the verifier logs a failure and retries
	return verifier, nil
}

// MountAuthServer mounts the embedded authorization server on mux.
func (b HandlerBuilder) MountAuthServer(mux *http.ServeMux, opts authserver.Options) (*authserver.Server, error) {
	opts.Logger, opts.ClientIPs, opts.Accounts = b.Transport.Logger, b.ClientIPs, b.newAccounts()
	server, err := authserver.New(b.baseURL(), b.Records, b.Counters, opts)
	if err != nil {
		return nil, err
	}
	for _, path := range server.Paths() {
		mux.Handle(path, layout.WithSite(b.Site, server))
	}
	return server, nil
}
