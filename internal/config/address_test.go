package config

import "testing"

func TestParsePublicURL(t *testing.T) {
	for input, expected := range map[string]string{
		"https://Domains.Example.com/":        "https://domains.example.com",
		"https://domains.example.com:443/mcp": "https://domains.example.com",
		"http://[::1]:8080/mcp/":              "http://[::1]:8080",
		"https://domains.example.com:99999":   "",
		"domains.example.com":                 "",
		"https://domains.example.com/sub":     "",
		"https://user:pw@domains.example.com": "",
		"https://domains.example.com?x":       "",
	} {
		u, err := parsePublicURL(input)
		if (err != nil) != (expected == "") || err == nil && u.String() != expected {
			t.Errorf("parsePublicURL(%s) = %v, %v; expected %q", input, u, err, expected)
		}
	}
}

func TestAllowedOriginsAndHostsRejectUnmatchableValues(t *testing.T) {
	for origin, ok := range map[string]bool{
		"*": true, "https://App.example.com/": true, "http://[::1]:6274": true, "vscode-webview://abc": true,
		"null": false, "app.example.com": false, "localhost:3000": false, "https://*.example.com": false, "https://example.com/app": false,
	} {
		if _, err := parseAllowedOrigin(origin); (err == nil) != ok {
			t.Errorf("--allow-origin %s: %v", origin, err)
		}
	}
	for host, ok := range map[string]bool{
		"namebeta": true, "Domains.example.com:8443": true, "[2001:db8::1]": true,
		"*": false, "": false, "2001:db8::1": false, "https://example.com": false, "example.com/mcp": false,
	} {
		if _, err := parseAllowedHost(host); (err == nil) != ok {
			t.Errorf("--allow-host %s: %v", host, err)
		}
	}
}
