// Package layout gives the server's HTML pages one layout, one stylesheet and one
// set of security headers. A page has no subresources.
package layout

import (
	"bytes"
	"crypto/sha256"
	_ "embed" // the layout and the stylesheet
	"encoding/base64"
	"html/template"
	"net/http"
	"sync"
)

var (
	//go:embed layout.html
	layoutHTML string
	//go:embed style.css
	style string
)

// Assets are inlined in one page, and allowed by their hashes.
type Assets struct {
	Style  string // follows the shared stylesheet
	Script string // a module; the page must also work without it
}

// A Page renders values of one type inside the shared layout.
type Page[T any] struct {
	compile func() compiledPage
}

type compiledPage struct {
	template              *template.Template
	assets                Assets
	contentSecurityPolicy string
}

// New returns the page for the html/template source body. It parses body on first
// use, so a package-level Page adds no startup time.
func New[T any](body string) Page[T] { return NewWithAssets[T](body, Assets{}) }

// NewWithAssets is [New] for a page with a style or a script of its own.
func NewWithAssets[T any](body string, assets Assets) Page[T] {
	return Page[T]{sync.OnceValue(func() compiledPage {
		t := template.Must(template.New("layout").Parse(layoutHTML))
		template.Must(t.New("body").Parse(body))
		assets.Style = style + assets.Style
		return compiledPage{t, assets, buildContentSecurityPolicy(assets)}
	})}
}

// The policy has no form-action. Browsers apply it to every redirect that
// follows a form, and an OAuth client's callback may redirect anywhere.
func buildContentSecurityPolicy(assets Assets) string {
	policy := "default-src 'none'; style-src " + formatHashSource(assets.Style)
	if assets.Script != "" {
		policy += "; script-src " + formatHashSource(assets.Script)
	}
	return policy + "; img-src data:; base-uri 'none'; frame-ancestors 'none'"
}

func formatHashSource(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Write sends the page in response to r. It panics if the template does not match T.
func (p Page[T]) Write(w http.ResponseWriter, r *http.Request, status int, title string, data T) {
	page := p.compile()
	var html bytes.Buffer
	//nolint:gosec // the assets are embedded in the program
	err := page.template.Execute(&html, struct {
		Title  string
		Site   Site
		Style  template.CSS
		Script template.JS
		Data   T
	}{title, getSite(r.Context()), template.CSS(page.assets.Style), template.JS(page.assets.Script), data})
	if err != nil {
		panic(err)
	}
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", page.contentSecurityPolicy)
	header.Set("X-Frame-Options", "DENY")
	header.Set("X-Content-Type-Options", "nosniff")
	// With no-referrer, browsers would send "Origin: null" from our own forms.
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_, _ = html.WriteTo(w) // fails only if the client has disconnected
}
