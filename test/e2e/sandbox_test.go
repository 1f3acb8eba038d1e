package e2e

import (
	"context"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"namebeta-mcp/internal/sandbox"
	"namebeta-mcp/internal/testenv"
)

// A sandboxProcess is a running `sandbox` command.
type sandboxProcess struct {
	*process
	endpoint
}

// startSandbox starts the binary's sandbox with no environment but env.
func startSandbox(t testing.TB, env ...string) sandboxProcess {
	t.Helper()
	addr := allocateAddress(t)
	cmd := exec.Command(getSharedBinary(t), "sandbox", "--listen", addr)
	cmd.Env = append([]string{}, env...)
	n := sandboxProcess{startProcess(t, cmd), newEndpoint(t, "http://"+addr, &http.Transport{})}
	n.waitUntilReady(t, n.endpoint)
	return n
}

func TestSandboxWritesNoFilesAndUsesNoProxy(t *testing.T) {
	var proxied atomic.Int64
	proxy := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { proxied.Add(1) }))
	defer proxy.Close()
	home := t.TempDir()
	n := startSandbox(t, "HOME="+home, "NAMEBETA_DATA="+home, "HTTP_PROXY="+proxy.URL, "HTTPS_PROXY="+proxy.URL)

	for tool, arguments := range map[string]string{
		"check_availability": `{"domains":["private.com"]}`,
		"search_domains":     `{"name":"private"}`,
		"compare_prices":     `{"domain":"private.io"}`,
		"lookup_whois":       `{"domain":"taken-private.com"}`,
		"lookup_dns":         `{"domain":"taken-private.com"}`,
	} {
		got := n.callTool(sandbox.TokenOK, tool, arguments)
		if assertSuccess(t, tool, got); !strings.Contains(got.body, `"simulated":true`) || !strings.Contains(got.body, "Simulated:") {
			t.Errorf("%s does not say that it is simulated: %s", tool, got)
		}
	}
	n.stop(t)

	if files, err := fs.Glob(os.DirFS(home), "*"); err != nil || len(files) > 0 || proxied.Load() > 0 {
		t.Errorf("it left %v (%v), and sent %d requests to the proxy", files, err, proxied.Load())
	}
	if out := n.readOutput(t); !strings.Contains(out, sandbox.BuildExample(n.origin, "").Curl) || strings.Contains(out, "private") {
		t.Errorf("its output should contain the example command, and no name:\n%s", out)
	}
}

func TestSandboxElicitsInputFromTheGoClient(t *testing.T) {
	n := startSandbox(t)
	session := signInToSandbox(t, n)
	res, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "test_streaming_elicitation"})
	if err != nil || !strings.Contains(res.Content[0].(*mcp.TextContent).Text, "decline") {
		t.Errorf("test_streaming_elicitation gave %+v, %v, expected the user's choice", res, err)
	}
}

// signInToSandbox connects the Go SDK's client by OAuth, with no browser.
func signInToSandbox(t *testing.T, n sandboxProcess) *mcp.ClientSession {
	t.Helper()
	oauth, err := auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{
			Metadata: &oauthex.ClientRegistrationMetadata{RedirectURIs: []string{"http://127.0.0.1/callback"}},
		},
		AuthorizationCodeFetcher: func(_ context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			resp, err := n.client.Get(args.URL)
			if err != nil {
				return nil, err
			}
			defer resp.Body.Close()
			redirectURL, err := resp.Location()
			if err != nil {
				return nil, err
			}
			q := redirectURL.Query()
			return &auth.AuthorizationResult{Code: q.Get("code"), State: q.Get("state"), Iss: q.Get("iss")}, nil
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, &mcp.ClientOptions{
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "decline"}, nil
		},
	})
	session, err := client.Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: n.origin + "/mcp", OAuthHandler: oauth}, nil)
	if err != nil {
		t.Fatalf("%v\n%s", err, n.get("/report.json"))
	}
	t.Cleanup(func() { session.Close() })
	return session
}

func TestSandboxWithTheLegacyTypeScriptClient(t *testing.T) {
	if out, err := testenv.NewNodeCommand(t, "sandbox-clients.mjs", startSandbox(t).origin).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestSandboxPagesInABrowser(t *testing.T) {
	testenv.FindProgram(t, "curl")
	runBrowserScript(t, "sandbox-pages.mjs", startSandbox(t).origin)
}
