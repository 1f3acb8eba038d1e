package issuer_test

import (
	"bufio"
	"encoding/json/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"namebeta-mcp/auth"
	"namebeta-mcp/auth/issuer"
	"namebeta-mcp/internal/mcpserver"
	"namebeta-mcp/internal/mcpserver/httptransport"
	"namebeta-mcp/internal/store"
	"namebeta-mcp/internal/testenv"
	"namebeta-mcp/quota"
)

// sendPing returns the status code of a ping to an MCP endpoint that verifies tokens with v.
func sendPing(v auth.Verifier, token string) int {
	endpoint := httptransport.NewEndpoint(
		mcpserver.NewServer(nil, mcpserver.Options{Version: "test"}),
		auth.NewAuthenticator(v, auth.AuthenticatorOptions{Resource: resource}),
		quota.NewLimiter(&store.Memory{}, &store.Memory{}, quota.Options{}),
		httptransport.Options{})
	r := httptest.NewRequest(http.MethodPost, "http://localhost/mcp", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Accept", "application/json, text/event-stream")
	r.Header.Set("Authorization", "Bearer "+token)
	w := httptest.NewRecorder()
	endpoint.ServeHTTP(w, r)
	return w.Code
}

// TestRealProvider takes its tokens from npm's oidc-provider, by the code flow.
func TestRealProvider(t *testing.T) {
	cmd := testenv.NewNodeCommand(t, "provider.mjs", resource)
	cmd.Stderr = os.Stderr
	stdin, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	var got struct{ Issuer, Client, Access, ID, Foreign string }
	if line, err := bufio.NewReader(stdout).ReadBytes('\n'); json.Unmarshal(line, &got, json.MatchCaseInsensitiveNames(true)) != nil {
		t.Fatalf("provider.mjs printed %q (%v)", line, err)
	}
	newVerifier := func(options issuer.Options) *issuer.Verifier {
		return (&fakeProvider{t: t, issuer: got.Issuer}).newVerifier(options)
	}
	assertStatusCode := func(name string, v *issuer.Verifier, token string, expected int) {
		t.Helper()
		if got := sendPing(v, token); token == "" || got != expected {
			t.Errorf("%s %q: status %d, expected %d", name, token, got, expected)
		}
	}

	v := newVerifier(issuer.Options{})
	assertStatusCode("access token", v, got.Access, http.StatusOK)
	assertStatusCode("token for another resource", v, got.Foreign, http.StatusUnauthorized)
	assertStatusCode("ID token", v, got.ID, http.StatusUnauthorized)
	assertStatusCode("ID token with an accepted audience", newVerifier(issuer.Options{Audience: got.Client, Scope: issuer.AnyScope}), got.ID, http.StatusUnauthorized)

	stdin.Close()
	if err := cmd.Wait(); err != nil {
		t.Fatal(err)
	}
	assertStatusCode("with keys from before the outage", v, got.Access, http.StatusOK)
	assertStatusCode("started during the outage", newVerifier(issuer.Options{}), got.Access, http.StatusServiceUnavailable)
}
