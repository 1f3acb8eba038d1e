package app

import (
	"fmt"
	"net/http"

	"namebeta-mcp/auth"
	"namebeta-mcp/auth/authserver"
	"namebeta-mcp/auth/login"
	"namebeta-mcp/internal/web/account"
	"namebeta-mcp/internal/web/layout"
)

func (b HandlerBuilder) newAccounts() *auth.Accounts {
	return auth.NewAccounts(b.Records, auth.LoginPolicy{Issuer: b.OAuth.Login.Issuer, Allowlist: b.OAuth.Login.Allow})
}

// newLoginProvider returns nil if none is configured.
func (b HandlerBuilder) newLoginProvider() (provider *login.Provider, err error) {
	if settings := b.OAuth.Login; settings.Issuer != "" {
		provider, err = login.New(b.Transport.PublicURL, b.Counters, login.Options{
			Issuer:       settings.Issuer,
			ClientID:     settings.ClientID,
			ClientSecret: settings.ClientSecret,
			Scopes:       settings.Scopes,
			GroupClaim:   b.Plans.GroupClaim,
		})
	}
	if err != nil {
		return nil, fmt.Errorf("--login-issuer: %w", err)
	}
	return provider, nil
}

// mountAccountPages takes a nil provider if there is none, and then does not use authServer.
func (b HandlerBuilder) mountAccountPages(mux *http.ServeMux, provider *login.Provider, authServer *authserver.Server) error {
	routes, err := account.NewRoutes(account.Options{
		PublicURL:     b.Transport.PublicURL,
		Records:       b.Records,
		Counters:      b.Counters,
		Accounts:      b.newAccounts(),
		History:       b.history,
		Plans:         ConvertPlans(b.Plans),
		DefaultLimits: b.DefaultLimits,
		ClientIPs:     b.ClientIPs,
		Login:         provider,
		AuthServer:    authServer,
		OnSignIn:      b.onSignIn,
		Logger:        b.Transport.Logger,
	})
	for pattern, handler := range routes {
		mux.Handle(pattern, layout.WithSite(b.Site, handler))
	}
	return err
}

// getUsageURL returns "" for a subject of the external issuer, which cannot enter the account page.
func (b HandlerBuilder) getUsageURL(accountName string) string {
	if b.history == nil || auth.IsSubjectAccount(accountName) {
		return ""
	}
	return b.Transport.PublicURL.String() + account.Path
}
