package config

import (
	"errors"
	"time"

	"github.com/urfave/cli/v3"
)

// DefaultAccessTokenTTL makes refreshes rare, because parallel instances of a host may replay a
// refresh token, which revokes their grant. It does not delay a revocation, which is checked live.
const DefaultAccessTokenTTL = time.Hour

// OAuth configures the embedded authorization server, or an external identity provider.
type OAuth struct {
	AccessTokenTTL time.Duration

	// RedirectSchemes are in lower case. Nil means [DefaultRedirectSchemes].
	RedirectSchemes []string

	// Issuer identifies the external identity provider. It is a string because a
	// token's iss claim must match it byte for byte. Empty means the embedded server.
	Issuer string

	// Audience and Scope are required in the external provider's tokens.
	Audience, Scope string

	Login Login
}

// Validate rejects flags that are incomplete or that exclude each other.
func (o OAuth) Validate() error {
	if o.Issuer == "" && (o.Audience != "" || o.Scope != "") {
		return errors.New("--issuer-audience and --issuer-scope need --issuer")
	}
	if o.Issuer != "" && o.Login.Issuer != "" {
		return errors.New("--issuer replaces the embedded authorization server, which --login-issuer needs; set one of them")
	}
	return o.Login.validate()
}

func (o *OAuth) flags() []cli.Flag {
	return []cli.Flag{
		&cli.DurationFlag{Name: "token-lifetime", Destination: &o.AccessTokenTTL, Category: accountCategory, Value: DefaultAccessTokenTTL,
			Validator: requireRange(time.Second, 24*time.Hour),
			Usage:     "Lifetime of the embedded authorization server's access tokens."},
		newRedirectSchemesFlag(&o.RedirectSchemes),
		&cli.StringFlag{Name: "issuer", Destination: &o.Issuer, Category: accountCategory,
			Usage: "`URL` of an external identity provider, instead of the embedded authorization server."},
		&cli.StringFlag{Name: "issuer-audience", Destination: &o.Audience, Category: accountCategory, DefaultText: "the endpoint's URL",
			Usage: "The audience required in the external provider's tokens."},
		&cli.StringFlag{Name: "issuer-scope", Destination: &o.Scope, Category: accountCategory, DefaultText: "domains:read",
			Usage: "The external provider's scope that allows calls, or * for any."},
	}
}
