package e2e

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"namebeta-mcp/internal/testenv"
)

func TestBrowserSignInWithEachRegistrationMethod(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		t.Skip("this system ignores SSL_CERT_FILE")
	}
	testenv.FindProgram(t, "chromium")
	documents := httptest.NewTLSServer(http.HandlerFunc(func(env http.ResponseWriter, r *http.Request) {
		env.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(env, `{"client_id":"https://%s/client.json","client_name":"Test host","redirect_uris":["http://127.0.0.1/callback"]}`, r.Host)
	}))
	defer documents.Close()
	caFile := filepath.Join(t.TempDir(), "ca.pem")
	writeTestFile(t, caFile, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: documents.Certificate().Raw})))
	env := newEnvironment(t)
	env.Env = append(env.Env, "SSL_CERT_FILE="+caFile)
	key, n := env.runCommand(t, "key", "create", "ada"), env.startNode(t, "--token-lifetime=4s")

	client := testenv.NewNodeCommand(t, "oauth-client.mjs", n.origin+"/mcp", key, "check_availability", documents.URL+"/client.json", `{"domains":["kettlory.com"]}`)
	client.Stderr = os.Stderr
	out, err := client.Output()

	// Two SDKs, by two ways of registering, before and after a refresh.
	if got := strings.Count(string(out), "kettlory.com: available"); err != nil || got != 8 {
		t.Errorf("%d answers, expected 8: %v\n%s", got, err, out)
	}
}

func TestExternalIdentityProviderTokensAreVerified(t *testing.T) {
	t.Parallel()
	const public = "https://domains.example.com"
	provider := testenv.NewNodeCommand(t, "provider.mjs", public+"/mcp")
	provider.Stderr = os.Stderr
	stdin, _ := provider.StdinPipe() // these fail only once the command has started
	stdout, _ := provider.StdoutPipe()
	if err := provider.Start(); err != nil {
		t.Fatal(err)
	}
	var tokens struct{ Issuer, Access, ID, Foreign string }
	if err := json.UnmarshalDecode(jsontext.NewDecoder(stdout), &tokens, json.MatchCaseInsensitiveNames(true)); err != nil {
		t.Fatal(err)
	}
	env := newEnvironment(t)
	n := env.startNode(t, "--public-url", public, "--issuer", tokens.Issuer)

	if got := n.get("/.well-known/oauth-protected-resource/mcp"); !strings.Contains(got.body, tokens.Issuer) {
		t.Errorf("the metadata is %v", got)
	}
	assertSuccess(t, "an access token", n.checkDomain(tokens.Access, "kettlory.com"))
	assertStatusCode(t, "an ID token", n.checkDomain(tokens.ID, "kettlory.com"), http.StatusUnauthorized)
	assertStatusCode(t, "another audience's token", n.checkDomain(tokens.Foreign, "kettlory.com"), http.StatusUnauthorized)

	stdin.Close()
	if err := provider.Wait(); err != nil {
		t.Fatal(err)
	}
	n.stop(t)
	n.start(t)
	assertStatusCode(t, "with the provider down", n.checkDomain(tokens.Access, "kettlory.com"), http.StatusServiceUnavailable)
}
