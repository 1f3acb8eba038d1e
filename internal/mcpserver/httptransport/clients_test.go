package httptransport_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"namebeta-mcp/internal/testenv"
	"namebeta-mcp/quota"
)

// startRejectingServer returns the URL and key of a server that modifies a call for
// refuse-429.com or refuse-400.com, so that the endpoint rejects it with that status.
func startRejectingServer(t *testing.T, options fixtureOptions) (url, key string) {
	f := newFixture(t, options)
	blocked := f.createAccount("blocked", quota.Unlimited, quota.Blocked)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if bytes.Contains(body, []byte("refuse-429")) {
			r.Header.Set("Authorization", "Bearer "+blocked)
		}
		if bytes.Contains(body, []byte("refuse-400")) {
			r.Header.Set("MCP-Protocol-Version", "1999-01-01")
		}
		f.endpoint.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/mcp", f.key
}

type bearerTransport string

func (b bearerTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

func TestGoClient(t *testing.T) {
	for _, version := range []string{modernVersion, "2025-11-25"} {
		t.Run(version, func(t *testing.T) {
			var options fixtureOptions
			options.mcpServer.ConfigureSDK = func(o *mcp.ServerOptions) { o.SupportedProtocolVersions = []string{version} }
			url, key := startRejectingServer(t, options)
			transport := &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: bearerTransport(key)}}
			session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
			if err != nil {
				t.Fatal(err)
			}
			defer session.Close()
			if list, err := session.ListTools(t.Context(), nil); err != nil || list.Tools[0].Name != "check_availability" {
				t.Fatalf("ListTools = %v, %v", list, err)
			}
			for _, domain := range []string{"a.com", "refuse-429.com", "a.com", "refuse-400.com", "a.com"} {
				res, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "check_availability", Arguments: checkInput{[]string{domain}}})
				if succeeded := err == nil && res.StructuredContent != nil; succeeded != (domain == "a.com") {
					t.Fatalf("CallTool(%s) = %v, %v", domain, res, err)
				}
			}
		})
	}
}

func TestTypeScriptClients(t *testing.T) {
	for _, kind := range []string{"1.x", "2.x", "2.x-modern"} {
		t.Run(kind, func(t *testing.T) {
			url, key := startRejectingServer(t, fixtureOptions{})
			if out, err := testenv.NewNodeCommand(t, "clients.mjs", kind, url, key).CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}

func TestInspector(t *testing.T) {
	url, key := startRejectingServer(t, fixtureOptions{})
	const callArguments = `--method tools/call --tool-name check_availability --tool-arg domains=`
	for _, step := range []struct {
		args, expected string
		fails          bool
	}{
		{"--method tools/list --strict", "search_domains", false},
		{callArguments + `["refuse-429.com"]`, "quota_exceeded", true},
		{callArguments + `["refuse-400.com"]`, "Unsupported protocol version", true},
		{callArguments + `["a.com"]`, "a.com: taken", false},
	} {
		args := append([]string{"node_modules/.bin/mcp-inspector", "--cli", url, "--header", "Authorization: Bearer " + key}, strings.Fields(step.args)...)
		cmd := testenv.NewNodeCommand(t, args...)
		cmd.Env = append(cmd.Environ(), "HOME="+t.TempDir())
		if out, err := cmd.CombinedOutput(); (err != nil) != step.fails || !bytes.Contains(out, []byte(step.expected)) {
			t.Errorf("inspector %s: %v, expected %q in:\n%s", step.args, err, step.expected, out)
		}
	}
}
