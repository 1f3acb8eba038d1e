package homepage_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"namebeta-mcp/internal/web/homepage"
)

func renderPage(mcpURL string, hasIdentityProvider bool) string {
	w := httptest.NewRecorder()
	homepage.New(mcpURL, hasIdentityProvider).ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/", nil))
	return w.Body.String()
}

func TestPageDescribesSignInMethod(t *testing.T) {
	for _, hasIdentityProvider := range []bool{false, true} {
		html := renderPage("https://domains.example/mcp", hasIdentityProvider)
		if actual := strings.Contains(html, "identity provider"); actual != hasIdentityProvider {
			t.Errorf("hasIdentityProvider %t: mentions an identity provider = %t", hasIdentityProvider, actual)
		}
		if actual := strings.Contains(html, "paste the key into the sign-in page"); actual == hasIdentityProvider {
			t.Errorf("hasIdentityProvider %t: says to paste a key = %t", hasIdentityProvider, actual)
		}
	}
}

func TestPageEscapesURL(t *testing.T) {
	html := renderPage("https://domains.example/<b>/mcp", false)
	if strings.Contains(html, "<b>") || !strings.Contains(html, "/&lt;b&gt;/mcp") {
		t.Errorf("the URL is not escaped:\n%s", html)
	}
}
