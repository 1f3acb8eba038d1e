package authserver

import (
	"net/url"
	"slices"
	"strings"
	"unicode"

	"namebeta-mcp/internal/httpx"
)

const maxURLBytes = 512

// parseRedirectURI accepts https, http on loopback, and the private-use schemes in privateSchemes
// (RFC 8252, section 7.1), without user information or a fragment. The host must be ASCII, which
// prevents homograph spoofing on the consent page.
func parseRedirectURI(raw string, privateSchemes []string) (*url.URL, bool) {
	if len(raw) > maxURLBytes || strings.Contains(raw, "#") {
		return nil, false
	}
	u, err := url.Parse(raw)
	if err != nil || u.User != nil || u.Opaque != "" || strings.ContainsFunc(u.Host, func(r rune) bool { return r > unicode.MaxASCII }) {
		return nil, false
	}
	if hasPrivateScheme(u) {
		return u, slices.Contains(privateSchemes, u.Scheme)
	}
	return u, httpx.IsSecureURL(u)
}

// parseWebURL is [parseRedirectURI] with no private-use schemes.
func parseWebURL(raw string) (*url.URL, bool) { return parseRedirectURI(raw, nil) }

func hasPrivateScheme(u *url.URL) bool { return u.Scheme != "https" && u.Scheme != "http" }

// isLoopback reports whether uri is an http or https URL on loopback.
func isLoopback(uri string) bool {
	u, ok := parseWebURL(uri)
	return ok && httpx.IsLoopback(u.Hostname())
}

// formatRedirectTarget returns what a page shows of u: its host, after its scheme if that is
// private-use, because the scheme then selects the application that receives the code.
func formatRedirectTarget(u *url.URL) string {
	if hasPrivateScheme(u) {
		return u.Scheme + "://" + u.Host
	}
	return u.Host
}

// describeRedirectURIs completes an error message with what [parseRedirectURI] accepts.
func describeRedirectURIs(privateSchemes []string) string {
	description := "must be https, or http on loopback"
	if len(privateSchemes) > 0 {
		description += ", or have one of the schemes " + strings.Join(privateSchemes, ", ")
	}
	return description
}
