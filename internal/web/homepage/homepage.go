// Package homepage serves the page that describes the server and how to connect to it.
package homepage

import (
	_ "embed" // the page's body
	"net/http"

	"namebeta-mcp/internal/web/hoststeps"
	"namebeta-mcp/internal/web/layout"
)

//go:embed body.html
var body string

var page = layout.NewWithAssets[pageData](body+hoststeps.Template, hoststeps.Assets)

type pageData struct {
	URL                 string
	HasIdentityProvider bool
}

// New returns a handler that serves the page for the endpoint at mcpURL. If
// hasIdentityProvider is true, the page directs users to that provider;
// otherwise to the sign-in page that takes an access key.
func New(mcpURL string, hasIdentityProvider bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page.Write(w, r, http.StatusOK, "Domain names for your assistant", pageData{mcpURL, hasIdentityProvider})
	})
}
