// Package httpx holds the HTTP helpers that clients and servers in this module
// share: URL normalization, Retry-After, CORS and a buffered response writer.
package httpx

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"unicode"
)

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// ParseOrigin parses a scheme, an ASCII host and an optional port, and returns
// them in the form of [FormatOrigin]. It returns false for a wildcard, or for any
// other URL component. Any scheme is valid, because editors' web views use their own.
func ParseOrigin(origin string) (*url.URL, bool) {
	u, err := url.Parse(origin)
	if err != nil || u.Scheme == "" || u.Hostname() == "" || *u != (url.URL{Scheme: u.Scheme, Host: u.Host}) ||
		strings.ContainsFunc(u.Host, func(r rune) bool { return r == '*' || r > unicode.MaxASCII }) {
		return nil, false
	}
	if _, err := strconv.ParseUint(cmp.Or(u.Port(), "0"), 10, 16); err != nil {
		return nil, false
	}
	u.Host = normalizeHost(u)
	return u, true
}

// FormatOrigin serializes the origin of u as a browser does: in lower case, and
// without the scheme's default port (RFC 6454, section 6.2).
func FormatOrigin(u *url.URL) string { return u.Scheme + "://" + normalizeHost(u) }

// NormalizeURL returns the origin and path of rawURL without a trailing slash, so
// that equivalent URLs compare equal. It returns rawURL unchanged if rawURL is
// invalid, has no host, or has user information.
func NormalizeURL(rawURL string) string {
	u, err := url.Parse(rawURL)
	if err != nil || u.Host == "" || u.User != nil {
		return rawURL
	}
	return FormatOrigin(u) + strings.TrimSuffix(u.Path, "/")
}

// BuildWellKnownURL inserts wellKnownPath between the origin and the path of u
// (RFC 8414 and RFC 9728, section 3.1 of each).
func BuildWellKnownURL(u *url.URL, wellKnownPath string) string {
	return FormatOrigin(u) + wellKnownPath + strings.TrimSuffix(u.EscapedPath(), "/")
}

// FormatDialAddress returns the host:port of u, with the scheme's default port
// if u has none.
func FormatDialAddress(u *url.URL) string {
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultPorts[u.Scheme]))
}

// ParseHostname returns the lower-case host of hostPort, without its port or
// IPv6 brackets.
func ParseHostname(hostPort string) string {
	return strings.ToLower((&url.URL{Host: hostPort}).Hostname())
}

// IsLoopback reports whether hostname is "localhost" or a loopback IP address.
func IsLoopback(hostname string) bool {
	if hostname == "localhost" {
		return true
	}
	addr, err := netip.ParseAddr(hostname)
	return err == nil && addr.IsLoopback()
}

// IsSecureURL reports whether u may receive credentials: its scheme is https, or
// http with a loopback host.
func IsSecureURL(u *url.URL) bool {
	return u.Scheme == "https" && u.Hostname() != "" || u.Scheme == "http" && IsLoopback(u.Hostname())
}

func normalizeHost(u *url.URL) string {
	return strings.TrimSuffix(strings.ToLower(u.Host), ":"+defaultPorts[u.Scheme])
}
