package httptransport_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"namebeta-mcp/internal/mcpserver/httptransport"
)

func TestCheckOriginAppliesPolicy(t *testing.T) {
	local := startFixture(t, fixtureOptions{})
	open := startFixture(t, fixtureOptions{endpoint: httptransport.Options{Origins: []string{"*"}}})
	public := startFixture(t, fixtureOptions{endpoint: httptransport.Options{
		PublicURL: &url.URL{Scheme: "https", Host: "mcp.test:443"},
		Origins:   []string{"https://App.test/"},
		Hosts:     []string{"service.test:8080"},
	}})
	for _, test := range []struct {
		f             *fixture
		header, value string
		expected      int
	}{
		{public, "Host", "MCP.test", 200},
		{public, "Host", "service.test", 200},
		{public, "Host", "[::1]:80", 200},
		{public, "Host", "localhost.test", 403},
		{public, "Origin", "https://mcp.test", 200},
		{public, "Origin", "https://app.test", 200},
		{public, "Origin", "https://claude.ai", 200},
		{local, "Origin", "https://chatgpt.com", 200},
		{public, "Origin", "https://claude.ai.test", 403},
		{public, "Origin", "http://claude.ai", 403},
		{public, "Origin", "http://mcp.test", 403},
		{public, "Origin", "https://mcp.test:8443", 403},
		{public, "Origin", "http://localhost:6274", 403},
		{local, "Origin", "http://localhost:6274", 200},
		{local, "Origin", "null", 403},
		{local, "Origin", "https://localhost.test", 403},
		{open, "Origin", "https://any.test", 200},
	} {
		actual := test.f.sendCall("", newCheckCall("a.com").withHeaders(test.header, test.value))
		readable := actual.header.Get("Access-Control-Allow-Origin") == test.value
		if actual.status != test.expected || readable != (test.header == "Origin" && test.expected == 200) {
			t.Errorf("%s: %s = %d, readable %t; expected %d", test.header, test.value, actual.status, readable, test.expected)
		}
	}
}

func TestAllowedOriginCanReadErrorResponse(t *testing.T) {
	const origin = "https://app.test"
	f := startFixture(t, fixtureOptions{endpoint: httptransport.Options{Origins: []string{origin}}})

	actual := f.sendCall("", call{httpMethod: http.MethodOptions}.withHeaders("Origin", origin, "Authorization", "",
		"Access-Control-Request-Method", "POST", "Access-Control-Request-Headers", "authorization,mcp-param-x"))
	if actual.status != http.StatusNoContent || actual.header.Get("Access-Control-Allow-Headers") != "authorization,mcp-param-x" {
		t.Errorf("preflight = %d %v", actual.status, actual.header)
	}

	actual = f.sendCall("", newCheckCall("a.com").withHeaders("Origin", origin, "Authorization", ""))
	if actual.status != http.StatusUnauthorized || actual.header.Get("Access-Control-Allow-Origin") != origin ||
		!strings.EqualFold(actual.header.Get("Access-Control-Expose-Headers"), "WWW-Authenticate, Retry-After, RateLimit, RateLimit-Policy, X-Request-Id") {
		t.Errorf("a call without a token = %d %v", actual.status, actual.header)
	}
}

func TestPreflightFromForeignOriginOrHostIsRejected(t *testing.T) {
	f := startFixture(t, fixtureOptions{})
	for origin, host := range map[string]string{"https://elsewhere.test": "localhost", "http://localhost": "elsewhere.test"} {
		actual := f.sendCall("", call{httpMethod: http.MethodOptions}.withHeaders("Origin", origin, "Host", host, "Access-Control-Request-Method", "POST"))
		if actual.status != http.StatusForbidden {
			t.Errorf("preflight from %s to %s = %d, expected 403", origin, host, actual.status)
		}
	}
}
