package httpx

import (
	"net/http"
	"net/url"
	"time"
)

// A Cookie is a cookie that scripts, other hosts and cross-site POST requests cannot use.
type Cookie struct{ template http.Cookie }

// NewCookie returns the cookie with this name for the site at publicURL. On https its name has the
// __Host- prefix, which keeps a sibling subdomain from setting it.
func NewCookie(publicURL *url.URL, name string, maxAge time.Duration) Cookie {
	isSecure := publicURL.Scheme == "https"
	if isSecure {
		name = "__Host-" + name
	}
	// Strict would withhold the cookie after a redirect from an identity provider.
	return Cookie{http.Cookie{Name: name, Path: "/", MaxAge: int(maxAge.Seconds()), Secure: isSecure, HttpOnly: true, SameSite: http.SameSiteLaxMode}}
}

// Get returns the cookie's value in r, or "".
func (c Cookie) Get(r *http.Request) string {
	cookie, err := r.Cookie(c.template.Name)
	if err != nil {
		return ""
	}
	return cookie.Value
}

// Set stores value in the browser.
func (c Cookie) Set(w http.ResponseWriter, value string) {
	c.template.Value = value
	http.SetCookie(w, &c.template)
}

// Delete removes the cookie from the browser.
func (c Cookie) Delete(w http.ResponseWriter) {
	c.template.MaxAge = -1
	c.Set(w, "")
}
