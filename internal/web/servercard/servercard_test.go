package servercard

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

func sendRequest(host, method, path, ifNoneMatch string) *httptest.ResponseRecorder {
	mux := http.NewServeMux()
	Mount(mux, &url.URL{Scheme: "https", Host: host, Path: "/mcp"}, "1.2.3")
	w, r := httptest.NewRecorder(), httptest.NewRequest(method, path, nil)
	r.Header.Set("If-None-Match", ifNoneMatch)
	mux.ServeHTTP(w, r)
	return w
}

func TestDocumentsUsePublicURL(t *testing.T) {
	for _, tc := range []struct{ host, path, expected string }{
		{"domains.example.com", "/mcp/server-card", `"name":"com.example.domains/namebeta-mcp","version":"1.2.3"`},
		{"domains.example.com", "/mcp/server-card", `"url":"https://domains.example.com/mcp","supportedProtocolVersions":["2026-07-28"`},
		{"127.0.0.1:8080", "/mcp/server-card", `"name":"127.0.0.1/namebeta-mcp"`},
		{"[::1]:8080", "/mcp/server-card", `"name":"--1/namebeta-mcp"`},
		{"example.com", catalogPath, `"urn:air:example.com:mcp:namebeta-mcp","type":"application/mcp-server-card+json","url":"https://example.com/mcp/server-card"`},
	} {
		if body := sendRequest(tc.host, http.MethodGet, tc.path, "").Body.String(); !strings.Contains(body, tc.expected) {
			t.Errorf("%s%s = %s, expected it to contain %s", tc.host, tc.path, body, tc.expected)
		}
	}
}

func TestCardSupportsCORSAndRevalidation(t *testing.T) {
	header := sendRequest("example.com", http.MethodGet, "/mcp/server-card", "").Header()
	if header.Get("Content-Type") != cardMediaType {
		t.Errorf("Content-Type = %q, expected %q", header.Get("Content-Type"), cardMediaType)
	}
	for method, status := range map[string]int{http.MethodGet: 304, http.MethodOptions: 204, http.MethodPost: 405} {
		w := sendRequest("example.com", method, "/mcp/server-card", header.Get("ETag"))
		if w.Code != status || w.Header().Get("Access-Control-Allow-Origin") != "*" {
			t.Errorf("%s = %d %v, expected %d for any origin", method, w.Code, w.Header(), status)
		}
	}
}
