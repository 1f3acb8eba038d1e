package config

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"
)

// DefaultRedirectSchemes are the private-use URI schemes of editors. An extension such as Cline
// uses the scheme of the editor that it runs in.
var DefaultRedirectSchemes = []string{"cursor", "vscode", "vscode-insiders", "vscodium", "windsurf"}

// browserSchemes are handled by the browser, so they would not deliver a code to an application.
var browserSchemes = []string{"about", "blob", "data", "file", "filesystem", "ftp", "http", "https", "javascript", "vbscript", "view-source", "ws", "wss"}

func newRedirectSchemesFlag(target *[]string) cli.Flag {
	const name = "redirect-scheme"
	return &cli.StringSliceFlag{Name: name, Category: accountCategory, DefaultText: strings.Join(DefaultRedirectSchemes, ", "),
		Usage: "A private-use `SCHEME` that hosts may redirect to after sign-in, or none. It replaces the defaults.",
		Action: func(_ context.Context, _ *cli.Command, texts []string) (err error) {
			*target, err = parseRedirectSchemes(texts)
			return wrapFlagError(name, err)
		}}
}

// parseRedirectSchemes accepts "cursor" or "cursor://" in any case. Its result is empty, but not
// nil, for "none".
func parseRedirectSchemes(texts []string) ([]string, error) {
	syntax := regexp.MustCompile(`^[a-z][a-z0-9+.-]*$`) // RFC 3986, section 3.1
	schemes := []string{}
	for _, text := range texts {
		switch scheme := strings.ToLower(strings.TrimRight(text, ":/")); {
		case !syntax.MatchString(scheme) || slices.Contains(browserSchemes, scheme):
			return nil, fmt.Errorf("%q is not a private-use URI scheme; try cursor, or none", text)
		case scheme != "none":
			schemes = append(schemes, scheme)
		}
	}
	return schemes, nil
}
