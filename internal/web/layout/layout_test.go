package layout_test

import (
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"namebeta-mcp/internal/web/layout"
)

func renderPage(text string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	layout.New[string]("<p>{{.}}</p>").Write(w, httptest.NewRequest(http.MethodGet, "/", nil), http.StatusTeapot, text, text)
	return w
}

func TestWriteEscapesTitleAndBody(t *testing.T) {
	w := renderPage("<script>")
	if escapedCount := strings.Count(w.Body.String(), "&lt;script&gt;"); escapedCount != 2 || w.Code != http.StatusTeapot {
		t.Errorf("status %d, with %d escaped strings; expected 418 and 2", w.Code, escapedCount)
	}
}

func TestPolicyAllowsOnlyTheStylesheet(t *testing.T) {
	w := renderPage("")
	_, rest, _ := strings.Cut(w.Body.String(), "<style>")
	style, _, _ := strings.Cut(rest, "</style>")
	sum := sha256.Sum256([]byte(style))

	policy := w.Header().Get("Content-Security-Policy")
	for _, expected := range []string{"default-src 'none'", "frame-ancestors 'none'", base64.StdEncoding.EncodeToString(sum[:])} {
		if !strings.Contains(policy, expected) {
			t.Errorf("the policy %q lacks %q", policy, expected)
		}
	}
}
