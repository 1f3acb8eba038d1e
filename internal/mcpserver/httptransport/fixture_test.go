package httptransport_test

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"namebeta-mcp/auth"
	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/httpserver"
	"namebeta-mcp/internal/mcpserver"
	"namebeta-mcp/internal/mcpserver/httptransport"
	"namebeta-mcp/internal/store"
	"namebeta-mcp/quota"
)

const (
	modernVersion = "2026-07-28"
	secret        = "hunter2" // represents data that an internal error must not leak
)

var versions = []string{"", "2025-06-18", "2025-11-25", modernVersion}

type checkInput struct {
	Domains []string `json:"domains"`
}

type checkOutput struct {
	Results []checkRow `json:"results"`
}

type checkRow struct {
	Input     string `json:"input"`
	Domain    string `json:"domain"`
	Status    string `json:"status"`
	Source    string `json:"source"`
	CheckedAt string `json:"checked_at"`
}

func newTakenOutput(domains []string) checkOutput {
	rows := make([]checkRow, len(domains))
	for i, d := range domains {
		rows[i] = checkRow{d, d, "taken", "dns", "2027-01-02T00:00:00Z"}
	}
	return checkOutput{rows}
}

func (out checkOutput) formatText() string {
	var b strings.Builder
	for _, row := range out.Results {
		b.WriteString(row.Domain)
		b.WriteString(": taken\n")
	}
	return b.String()
}

// fixture is a server with test tools, and real keys and quota.
type fixture struct {
	t        testing.TB
	url      string
	addr     string
	endpoint http.Handler
	records  *store.Memory
	keys     *auth.Keys
	key      string // belongs to an account without limits
	log      logChannel

	// A call for wait.com sends on callStarted, and blocks until it is canceled.
	callStarted chan struct{}
}

type fixtureOptions struct {
	mcpServer  mcpserver.Options
	endpoint   httptransport.Options
	httpServer httpserver.Options
}

// newFixture builds the endpoint without listening.
func newFixture(t testing.TB, options fixtureOptions) *fixture {
	f := &fixture{t: t, records: new(store.Memory), callStarted: make(chan struct{}, 1), log: make(logChannel, 1000)}
	f.keys = auth.NewKeys(f.records)
	f.key = f.createAccount("owner", quota.Unlimited, quota.Unlimited)

	options.mcpServer.Resources = []mcpserver.Resource{{URI: "ui://test/page.html", Name: "page", HTML: "<p>page"}}
	server := mcpserver.NewServer([]mcpserver.UntypedTool{f.newTool("check_availability", 0), f.newTool("search_domains", 3)}, options.mcpServer)
	server.SDK().AddTool(&mcp.Tool{Name: "needs_sampling", InputSchema: &jsonschema.Schema{Type: "object"}},
		func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			e := nberrors.New(nberrors.CapabilityMissing, "")
			e.Data.RequiredCapabilities = map[string]struct{}{"sampling": {}}
			return nil, e
		})
	authenticator := auth.NewAuthenticator(f.keys.WithFallback(auth.VerifierFunc(verifyFixedToken)), auth.AuthenticatorOptions{Resource: "https://mcp.test/mcp"})
	options.endpoint.Logger = cmp.Or(options.endpoint.Logger, slog.New(slog.NewJSONHandler(f.log, nil)))
	f.endpoint = httptransport.NewEndpoint(server, authenticator, quota.NewLimiter(f.records, new(store.Memory), quota.Options{}), options.endpoint)
	return f
}

// startFixture serves a fixture on loopback until the test ends.
func startFixture(t testing.TB, options fixtureOptions) *fixture {
	f := newFixture(t, options)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	f.addr = listener.Addr().String()
	f.url = "http://" + f.addr + "/mcp"
	mux := http.NewServeMux()
	httptransport.Mount(mux, "/mcp", f.endpoint)

	done := make(chan error)
	options.httpServer.Logger = slog.New(slog.DiscardHandler)
	go func() { done <- httpserver.Serve(t.Context(), listener, mux, options.httpServer) }()
	t.Cleanup(func() {
		http.DefaultClient.CloseIdleConnections()
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	return f
}

func verifyFixedToken(_ context.Context, token string) (auth.Principal, error) {
	switch token {
	case "expired":
		return auth.Principal{}, nberrors.New(nberrors.TokenExpired, "")
	case "no-scope":
		return auth.Principal{Account: "owner"}, nil
	case "verifier-error":
		return auth.Principal{}, errors.New(secret)
	}
	return auth.Principal{}, nberrors.New(nberrors.TokenInvalid, "")
}

// newTool returns a tool whose behavior depends on its first domain.
func (f *fixture) newTool(name string, cost int) mcpserver.UntypedTool {
	return &mcpserver.Tool[checkInput, checkOutput]{
		Name: name, Description: "Checks names.", Cost: cost,
		CustomizeInputSchema: func(schema *jsonschema.Schema) {
			schema.Properties["domains"].MinItems, schema.Properties["domains"].MaxItems = new(1), new(20)
		},
		Text: checkOutput.formatText,
		Run: func(ctx context.Context, in checkInput) (checkOutput, error) {
			switch in.Domains[0] {
			case "!!!":
				return checkOutput{}, nberrors.New(nberrors.InvalidDomain, "")
			case "timeout.com":
				return checkOutput{}, &nberrors.Error{Reason: nberrors.LookupFailed, Message: "No answer. Try again.", RetryAfter: 1500 * time.Millisecond}
			case "broken.com":
				return checkOutput{}, errors.New(secret)
			case "panic.com":
				panic(secret)
			case "whoami.com":
				return newTakenOutput([]string{mcpserver.AccountFromContext(ctx)}), nil
			case "wait.com":
				f.callStarted <- struct{}{}
				<-ctx.Done()
				return checkOutput{}, ctx.Err()
			}
			return newTakenOutput(in.Domains), nil
		},
	}
}

// createAccount returns a key of a new account.
func (f *fixture) createAccount(name string, perMinute, perDay quota.Limit) string {
	key, _, err := f.keys.Create(f.t.Context(), name, auth.KeyOptions{})
	if err == nil {
		err = quota.SetLimits(f.t.Context(), f.records, name, quota.Limits{PerMinute: perMinute, PerDay: perDay})
	}
	if err != nil {
		f.t.Fatal(err)
	}
	return key
}

// call is a request that is correct for its version, except for its overrides.
type call struct {
	method string // tools/call if empty
	params string // the members of params, without braces
	name   string // for Mcp-Name
	id     string // 7 if empty, and omitted if "-"

	httpMethod string
	body       *string
	token      string
	header     map[string]string // "" removes a header
}

func newToolCall(name, arguments string) call {
	return call{name: name, params: fmt.Sprintf(`"name":%q,"arguments":%s`, name, arguments)}
}

func newCheckCall(domain string) call {
	return newToolCall("check_availability", fmt.Sprintf(`{"domains":[%q]}`, domain))
}

func (c call) withToken(token string) call {
	c.token = token
	return c
}

func (c call) withHeaders(header ...string) call {
	c.header = map[string]string{}
	for i := 0; i < len(header); i += 2 {
		c.header[header[i]] = header[i+1]
	}
	return c
}

func formatMeta(version string) string {
	return `"_meta":{"io.modelcontextprotocol/protocolVersion":"` + version + `","io.modelcontextprotocol/clientCapabilities":{}}`
}

func (c call) encodeBody(version string) string {
	if c.body != nil {
		return *c.body
	}
	text := `{"jsonrpc":"2.0",`
	if c.id != "-" {
		text += `"id":` + cmp.Or(c.id, "7") + ","
	}
	text += `"method":"` + cmp.Or(c.method, "tools/call") + `"`
	params := c.params
	if version >= modernVersion {
		params = strings.TrimPrefix(params+","+formatMeta(version), ",")
	}
	if params != "" {
		text += `,"params":{` + params + "}"
	}
	return text + "}"
}

func (f *fixture) newRequest(version string, c call) *http.Request {
	r, err := http.NewRequestWithContext(f.t.Context(), cmp.Or(c.httpMethod, http.MethodPost),
		cmp.Or(f.url, "http://localhost/mcp"), strings.NewReader(c.encodeBody(version)))
	if err != nil {
		f.t.Fatal(err)
	}
	set := func(name, value string) {
		if r.Header.Set(name, value); value == "" {
			r.Header.Del(name)
		}
	}
	set("Content-Type", "application/json")
	set("Accept", "application/json, text/event-stream")
	set("Authorization", "Bearer "+cmp.Or(c.token, f.key))
	set("MCP-Protocol-Version", version)
	if version >= modernVersion {
		set("Mcp-Method", cmp.Or(c.method, "tools/call"))
		set("Mcp-Name", c.name)
	}
	for name, value := range c.header {
		set(name, value)
	}
	r.Host = cmp.Or(c.header["Host"], r.Host)
	return r
}

type response struct {
	status int
	header http.Header
	text   string

	ID    jsontext.Value
	Error struct {
		Code    int
		Message string
		Data    nberrors.Detail
	}
	Result struct {
		Content []struct{ Text string }
		IsError bool
		Meta    struct {
			Error nberrors.Detail `json:"namebeta/error"`
		} `json:"_meta"`
	}
}

// reason returns the reason of either kind of error, or "".
func (r response) reason() nberrors.Reason {
	return cmp.Or(r.Error.Data.Reason, r.Result.Meta.Error.Reason)
}

func (f *fixture) sendCall(version string, c call) response {
	return f.sendRequest(f.newRequest(version, c))
}

// sendRequest may be called from any goroutine.
func (f *fixture) sendRequest(r *http.Request) response {
	res, err := http.DefaultClient.Do(r)
	if err != nil {
		f.t.Errorf("%s %s: %v", r.Method, r.URL, err)
		return response{}
	}
	defer res.Body.Close()
	return readResponse(f.t, res)
}

func readResponse(t testing.TB, res *http.Response) response {
	text, err := io.ReadAll(res.Body)
	actual := response{status: res.StatusCode, header: res.Header, text: string(text)}
	if err == nil && res.Header.Get("Content-Type") == "application/json" {
		err = json.Unmarshal(text, &actual, json.MatchCaseInsensitiveNames(true))
	}
	if err != nil {
		t.Errorf("read response %q: %v", text, err)
	}
	return actual
}

// logChannel receives one log record per Write.
type logChannel chan string

func (c logChannel) Write(record []byte) (int, error) {
	c <- string(record)
	return len(record), nil
}
