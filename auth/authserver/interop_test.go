package authserver_test

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdkauth "github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"namebeta-mcp/auth"
	"namebeta-mcp/auth/authserver"
	"namebeta-mcp/internal/mcpserver"
	"namebeta-mcp/internal/mcpserver/httptransport"
	"namebeta-mcp/internal/store"
	"namebeta-mcp/internal/testenv"
	"namebeta-mcp/quota"
)

// A liveServer is a complete MCP server on loopback, with a tool that returns the caller's account.
type liveServer struct {
	*testServer
	document     string // the URL of a client's metadata document
	refreshCount atomic.Int32
}

func startLiveServer(t *testing.T, path string) *liveServer {
	t.Helper()
	testenv.FindProgram(t, "chromium")
	host := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, buildDocument("https://"+r.Host+r.URL.Path, "http://127.0.0.1/callback"))
	}))
	t.Cleanup(host.Close)

	mux := http.NewServeMux()
	server := httptest.NewUnstartedServer(mux)
	issuer := "http://" + server.Listener.Addr().String() + path
	s := &liveServer{
		testServer: newTestServer(t, issuer, authserver.Options{AccessTokenTTL: 4 * time.Second, Documents: authserver.NewDocumentFetcher(host.Client().Transport, nil)}),
		document:   host.URL + "/client.json",
	}
	for _, path := range s.Paths() {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(path, "/token") && r.PostFormValue("grant_type") == "refresh_token" {
				s.refreshCount.Add(1)
			}
			s.ServeHTTP(w, r)
		})
	}
	authenticator := auth.NewAuthenticator(s.keys.WithFallback(s), auth.AuthenticatorOptions{Resource: issuer + "/mcp", Issuer: issuer})
	mux.Handle(auth.MetadataPath+path+"/mcp", authenticator.NewMetadataHandler())
	tools := mcpserver.NewServer([]mcpserver.UntypedTool{newWhoamiTool()}, mcpserver.Options{Version: "test"})
	limiter := quota.NewLimiter(s.records, &store.Memory{}, quota.Options{})
	httptransport.Mount(mux, path+"/mcp", httptransport.NewEndpoint(tools, authenticator, limiter, httptransport.Options{}))
	server.Start()
	t.Cleanup(server.Close)
	return s
}

type identity struct {
	Account string `json:"account"`
}

func newWhoamiTool() mcpserver.UntypedTool {
	return &mcpserver.Tool[struct{}, identity]{
		Name: "whoami",
		Run: func(ctx context.Context, _ struct{}) (identity, error) {
			return identity{mcpserver.AccountFromContext(ctx)}, nil
		},
		Text: func(id identity) string { return id.Account },
	}
}

func runNode(t *testing.T, args ...string) string {
	t.Helper()
	cmd := testenv.NewNodeCommand(t, args...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", args[0], err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestTypeScriptClients(t *testing.T) {
	s := startLiveServer(t, "")

	got := runNode(t, "oauth-client.mjs", s.issuer+"/mcp", s.key, "whoami", s.document)

	// Two SDKs, two client identification methods, before and after a refresh.
	if expected := strings.TrimSpace(strings.Repeat("ada\n", 8)); got != expected || s.refreshCount.Load() < 4 {
		t.Errorf("results %q after %d refreshes, expected %q after at least 4", got, s.refreshCount.Load(), expected)
	}
}

func TestGoClient(t *testing.T) {
	s := startLiveServer(t, "/run/7")
	callbackServer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "Signed in.") }))
	defer callbackServer.Close()
	redirect := callbackServer.URL + "/callback"

	for name, config := range map[string]*sdkauth.AuthorizationCodeHandlerConfig{
		"document": {ClientIDMetadataDocumentConfig: &sdkauth.ClientIDMetadataDocumentConfig{URL: s.document}},
		"registration": {DynamicClientRegistrationConfig: &sdkauth.DynamicClientRegistrationConfig{
			Metadata: &oauthex.ClientRegistrationMetadata{RedirectURIs: []string{redirect}},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			signInCount := 0
			config.RedirectURL = redirect
			config.AuthorizationCodeFetcher = func(_ context.Context, args *sdkauth.AuthorizationArgs) (*sdkauth.AuthorizationResult, error) {
				signInCount++
				redirectURL, err := url.Parse(runNode(t, "oauth-sign-in.mjs", args.URL, s.key))
				if err != nil {
					return nil, err
				}
				q := redirectURL.Query()
				return &sdkauth.AuthorizationResult{Code: q.Get("code"), State: q.Get("state"), Iss: q.Get("iss")}, nil
			}
			handler, err := sdkauth.NewAuthorizationCodeHandler(config)
			if err != nil {
				t.Fatal(err)
			}
			session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(),
				&mcp.StreamableClientTransport{Endpoint: s.issuer + "/mcp", OAuthHandler: handler}, nil)
			if err != nil {
				t.Fatal(err)
			}
			defer session.Close()

			// This client refreshes ten seconds early, so here before every call.
			s.refreshCount.Store(0)
			result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "whoami"})
			if err != nil {
				t.Fatal(err)
			}
			if got := result.Content[0].(*mcp.TextContent).Text; got != "ada" || signInCount != 1 || s.refreshCount.Load() == 0 {
				t.Errorf("whoami = %q after %d sign-ins and %d refreshes", got, signInCount, s.refreshCount.Load())
			}
		})
	}
}

// With -artifacts, go test keeps the screenshots.
func TestPageInABrowser(t *testing.T) {
	s := startLiveServer(t, "")
	runNode(t, "oauth-page.mjs", s.issuer, s.key, t.ArtifactDir())
}

func TestConformanceSuite(t *testing.T) {
	s := startLiveServer(t, "")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	listener.Close()

	cmd := testenv.NewNodeCommand(t, "node_modules/@modelcontextprotocol/conformance/dist/index.js", "authorization",
		"--url", s.issuer, "--resource", s.issuer+"/mcp", "--client-id", s.registerPublicClient("http://127.0.0.1/callback"), "--port", port)
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	var report strings.Builder
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		fmt.Fprintln(&report, lines.Text())
		if strings.HasPrefix(lines.Text(), s.issuer+"/oauth/authorize?") {
			runNode(t, "oauth-sign-in.mjs", lines.Text(), s.key)
		}
	}
	// The count distinguishes a passed check from a skipped one.
	if err := cmd.Wait(); err != nil || !strings.Contains(report.String(), "Total: 3 passed, 0 failed") {
		t.Errorf("the suite ended with %v:\n%s", err, &report)
	}
}
