package httpx_test

import (
	"net/url"
	"testing"

	"namebeta-mcp/internal/httpx"
)

func TestParseOrigin(t *testing.T) {
	for origin, expected := range map[string]string{ // "" means invalid
		"https://app.example":      "https://app.example",
		"HTTPS://App.Example:443":  "https://app.example",
		"http://app.example:80":    "http://app.example",
		"http://app.example:443":   "http://app.example:443",
		"https://app.example:8443": "https://app.example:8443",
		"http://[::1]:80":          "http://[::1]",
		"vscode-webview://abc":     "vscode-webview://abc",
		"":                         "",
		"null":                     "",
		"app.example":              "",
		"https://":                 "",
		"https://app.example/":     "",
		"https://app.example?a":    "",
		"https://ada@app.example":  "",
		"https://*.example":        "",
		"https://bücher.example":   "",
		"https://app.example:1e3":  "",
		"https://a.example:65536":  "",
	} {
		actual := ""
		if u, ok := httpx.ParseOrigin(origin); ok {
			actual = u.String()
		}
		if actual != expected {
			t.Errorf("ParseOrigin(%q) = %q, expected %q", origin, actual, expected)
		}
	}
}

func TestNormalizeURL(t *testing.T) {
	for rawURL, expected := range map[string]string{
		"HTTPS://MCP.Example:443/MCP/?a=b": "https://mcp.example/MCP",
		"http://localhost:80/":             "http://localhost",
		"https://mcp.example:80/mcp":       "https://mcp.example:80/mcp",
		"https://ada@mcp.example/mcp/":     "https://ada@mcp.example/mcp/",
		"*":                                "*",
		"%":                                "%",
	} {
		if actual := httpx.NormalizeURL(rawURL); actual != expected {
			t.Errorf("NormalizeURL(%q) = %q, expected %q", rawURL, actual, expected)
		}
	}
}

func TestURLAccessors(t *testing.T) {
	type values struct {
		dialAddress, wellKnownURL string
		isSecure                  bool
	}
	for rawURL, expected := range map[string]values{
		"https://a.example":        {"a.example:443", "https://a.example/.well-known/x", true},
		"http://a.example/mcp/":    {"a.example:80", "http://a.example/.well-known/x/mcp", false},
		"http://localhost:8080/":   {"localhost:8080", "http://localhost:8080/.well-known/x", true},
		"http://[::1]/a%2Fb":       {"[::1]:80", "http://[::1]/.well-known/x/a%2Fb", true},
		"http://localhost.example": {"localhost.example:80", "http://localhost.example/.well-known/x", false},
		"ftp://127.0.0.1:21":       {"127.0.0.1:21", "ftp://127.0.0.1:21/.well-known/x", false},
	} {
		u, err := url.Parse(rawURL)
		if err != nil {
			t.Fatal(err)
		}
		actual := values{httpx.FormatDialAddress(u), httpx.BuildWellKnownURL(u, "/.well-known/x"), httpx.IsSecureURL(u)}
		if actual != expected {
			t.Errorf("%s: values = %+v, expected %+v", rawURL, actual, expected)
		}
	}
}
