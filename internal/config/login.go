package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/urfave/cli/v3"
)

// Login configures the OpenID Connect provider at which users of the embedded authorization server sign in.
type Login struct {
	// Issuer is empty if there is no provider.
	Issuer, ClientID, ClientSecret string

	// Allow holds e-mail addresses, e-mail domains, or "*".
	Allow []string

	// Scopes are requested in addition to openid, email and profile.
	Scopes []string
}

var allowEntryPattern = regexp.MustCompile(`^([^\s@*<>]+@)?[\pL\pN-]+(\.[\pL\pN-]+)+$`)

func (l Login) validate() error {
	switch {
	case l.Issuer == "" && (l.ClientID != "" || l.ClientSecret != "" || len(l.Allow)+len(l.Scopes) > 0):
		return errors.New("the other --login flags need --login-issuer")
	case l.Issuer == "":
		return nil
	case l.ClientID == "":
		return errors.New("--login-issuer needs --login-client-id")
	case len(l.Allow) == 0:
		return errors.New("--login-issuer needs --login-allow: e-mail domains, addresses, or * for every user of the provider")
	}
	return nil
}

func (l *Login) flags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "login-issuer", Destination: &l.Issuer, Category: accountCategory,
			Usage: "`URL` of an OpenID Connect provider at which users sign in. Its redirect URI is /login/callback."},
		&cli.StringFlag{Name: "login-client-id", Destination: &l.ClientID, Category: accountCategory,
			Usage: "This server's client `ID` at that provider."},
		&cli.StringFlag{Name: "login-client-secret", Destination: &l.ClientSecret, Category: accountCategory,
			Usage: "This server's client `SECRET` at that provider."},
		parseEachInto(&l.Allow, parseAllowEntry, &cli.StringSliceFlag{Name: "login-allow", Category: accountCategory,
			Usage: "A verified e-mail `DOMAIN` or address that may sign in, or * for every user. Required with --login-issuer."}),
		&cli.StringSliceFlag{Name: "login-scope", Destination: &l.Scopes, Category: accountCategory,
			Usage: "A `SCOPE` to request in addition to openid, email and profile, such as groups."},
	}
}

// parseAllowEntry also accepts a domain written as @example.com or *@example.com.
func parseAllowEntry(text string) (string, error) {
	entry := strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(text), "*@"), "@")
	if text != "*" && !allowEntryPattern.MatchString(entry) {
		return "", fmt.Errorf("%q is not an e-mail domain, an address or *; list each subdomain", text)
	}
	return entry, nil
}
