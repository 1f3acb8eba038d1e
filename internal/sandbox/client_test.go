package sandbox_test

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/oauth2"

	"namebeta-mcp/auth"
	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/config"
	"namebeta-mcp/internal/mcpserver/envelope"
	"namebeta-mcp/internal/sandbox"
	"namebeta-mcp/internal/sandbox/report"
)

// startSandbox runs a sandbox until the test ends, and returns its origin.
func startSandbox(t testing.TB) string {
	origin, stop := startSandboxAt(t, config.Address{Listen: config.HostPort{Host: "127.0.0.1"}})
	t.Cleanup(stop)
	return origin
}

func startSandboxAt(t testing.TB, address config.Address) (origin string, stop func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	ready, done := make(chan string), make(chan error)
	go func() {
		done <- sandbox.Serve(ctx, &config.Config{Address: address}, func(origin string) { ready <- origin }, slog.New(slog.DiscardHandler))
	}()
	select {
	case origin = <-ready:
	case err := <-done:
		t.Fatal(err)
	}
	return origin, func() {
		if cancel(); <-done != nil {
			t.Error("the sandbox did not drain")
		}
	}
}

// A scriptedClient is an MCP client that sends exactly the specified requests, valid or not.
type scriptedClient struct {
	testing.TB
	base          string // the run's URL without /mcp
	token         string
	version       string
	omittedHeader string // a header to omit
	refresh       string
	sessionID     string
	lastID        int           // of the latest request
	meta          string        // further members of _meta
	timeout       time.Duration // zero means none

	// oauthOverrides replace parameters of OAuth requests.
	oauthOverrides url.Values
}

func newScriptedClient(t *testing.T, origin, scenario string) *scriptedClient {
	id := regexp.MustCompile(`\W`).ReplaceAllString(t.Name(), "")
	return &scriptedClient{TB: t, base: origin + "/s/" + scenario + "/" + id[max(0, len(id)-64):], token: sandbox.TokenOK, version: "2025-11-25"}
}

// A response holds the fields that these tests read.
type response struct {
	status int // zero if the connection was dropped
	header http.Header
	body   string

	Error struct {
		Code int
		Data nberrors.Detail
	}
	Result struct {
		IsError    bool
		NextCursor string
		Content    []struct{ Text string }
		Meta       struct {
			Error nberrors.Detail `json:"namebeta/error"`
		} `json:"_meta"`
		StructuredContent struct {
			Simulated bool
			Results   []struct{ Status, Reason, Phase string }
		}
	}
}

func (a response) reason() nberrors.Reason {
	return cmp.Or(a.Error.Data.Reason, a.Result.Meta.Error.Reason)
}

func readResponse(resp *http.Response) response {
	body, _ := io.ReadAll(resp.Body) // a truncated body fails the test's assertions
	a := response{status: resp.StatusCode, header: resp.Header, body: string(body)}
	_ = json.Unmarshal(body, &a, json.MatchCaseInsensitiveNames(true)) // not every response is JSON-RPC
	return a
}

func (client *scriptedClient) do(method, url string, header http.Header, body string) response {
	resp, err := client.open(method, url, header, body)
	if err != nil {
		return response{body: err.Error()}
	}
	defer resp.Body.Close()
	return readResponse(resp)
}

// open returns when the response's header has arrived.
func (client *scriptedClient) open(method, url string, header http.Header, body string) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(client.Context(), cmp.Or(client.timeout, time.Minute))
	client.Cleanup(cancel)
	req, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header, req.Close = header, true
	return http.DefaultTransport.RoundTrip(req)
}

func (client *scriptedClient) get(url string) response {
	return client.do(http.MethodGet, url, http.Header{}, "")
}

// send sends a message whose params have the given members.
func (client *scriptedClient) send(method, name string, members ...string) response {
	header, body := client.buildMessage(method, name, members...)
	return client.do(http.MethodPost, client.base+"/mcp", header, body)
}

func (client *scriptedClient) buildMessage(method, name string, members ...string) (http.Header, string) {
	header := http.Header{
		"Accept":               {"application/json, text/event-stream"},
		"Content-Type":         {"application/json"},
		"Authorization":        {"Bearer " + client.token},
		"Mcp-Protocol-Version": {client.version},
	}
	if envelope.IsModern(client.version) {
		header.Set("Mcp-Method", method)
		header.Set("Mcp-Name", name)
		members = append(members, fmt.Sprintf(
			`"_meta":{"io.modelcontextprotocol/protocolVersion":%q,"io.modelcontextprotocol/clientCapabilities":{}}`, client.version))
	} else if client.meta != "" {
		members = append(members, `"_meta":{`+client.meta+"}")
	}
	if client.sessionID != "" {
		header.Set("Mcp-Session-Id", client.sessionID)
	}
	header.Del(client.omittedHeader)
	var id string
	if !strings.HasPrefix(method, "notifications/") {
		client.lastID++
		id = fmt.Sprintf(`"id":%d,`, client.lastID)
	}
	return header, fmt.Sprintf(`{"jsonrpc":"2.0",%s"method":%q,"params":{%s}}`, id, method, strings.Join(members, ","))
}

func (client *scriptedClient) initialize() {
	client.sessionID = client.send("initialize", "", fmt.Sprintf(
		`"protocolVersion":%q,"capabilities":{},"clientInfo":{"name":"test","version":"1"}`, client.version)).header.Get("Mcp-Session-Id")
}

func (client *scriptedClient) echo(text string) {
	client.callTool("test_echo", fmt.Sprintf(`{"text":%q}`, text))
}

func (client *scriptedClient) listTools() response { return client.send("tools/list", "") }

func (client *scriptedClient) callTool(tool, arguments string) response {
	return client.send("tools/call", tool, fmt.Sprintf(`"name":%q,"arguments":%s`, tool, arguments))
}

func (client *scriptedClient) checkDomain(domain string) response {
	return client.callTool("check_availability", fmt.Sprintf(`{"domains":[%q]}`, domain))
}

// requireReason fails the test unless a has reason. An empty reason requires success.
func (client *scriptedClient) requireReason(reason nberrors.Reason, a response) response {
	client.Helper()
	if a.reason() != reason || reason == "" && (a.status != http.StatusOK || a.Error.Code != 0) {
		client.Fatalf("got %d %s, expected the reason %q", a.status, a.body, reason)
	}
	return a
}

func getChallengeParameter(a response, parameter string) string {
	_, rest, _ := strings.Cut(a.header.Get("WWW-Authenticate"), " "+parameter+`="`)
	value, _, _ := strings.Cut(rest, `"`)
	return value
}

// connect follows the 401 challenge as a new client does.
func (client *scriptedClient) connect() {
	client.Helper()
	if resource := client.discoverResource(); resource != client.base+"/mcp" {
		client.Fatalf("the metadata names the resource %q", resource)
	}
	client.signIn(auth.Scope)
}

// discoverResource returns the resource in the metadata to which a 401 challenge refers.
func (client *scriptedClient) discoverResource() string {
	client.Helper()
	client.token = ""
	challenge := client.requireReason(nberrors.TokenMissing, client.listTools())
	var metadata struct {
		Resource string `json:"resource"`
	}
	_ = json.Unmarshal([]byte(client.get(getChallengeParameter(challenge, "resource_metadata")).body), &metadata) // an error leaves it empty
	return metadata.Resource
}

// clientID is the URL of a metadata document, which the sandbox must not fetch.
const (
	clientID    = "https://client.invalid/metadata.json"
	redirectURI = "http://127.0.0.1:1/callback"
)

// signIn runs the authorization code flow without the parameters in omit.
func (client *scriptedClient) signIn(scope string, omit ...string) {
	if callback, verifier := client.authorize(scope, omit...); callback.Has("code") {
		client.requestToken(omit, url.Values{"grant_type": {"authorization_code"}, "code": callback["code"], "redirect_uri": {redirectURI}, "code_verifier": {verifier}})
	}
}

func (client *scriptedClient) authorize(scope string, omit ...string) (callback url.Values, verifier string) {
	verifier = oauth2.GenerateVerifier()
	form := client.encodeForm(omit, url.Values{
		"response_type": {"code"}, "redirect_uri": {redirectURI}, "scope": {scope},
		"code_challenge": {oauth2.S256ChallengeFromVerifier(verifier)}, "code_challenge_method": {"S256"},
	})
	redirectURL, _ := url.Parse(client.get(client.base + "/oauth/authorize?" + form).header.Get("Location"))
	return redirectURL.Query(), verifier
}

func (client *scriptedClient) refreshToken(omit ...string) {
	client.requestToken(omit, url.Values{"grant_type": {"refresh_token"}, "refresh_token": {client.refresh}})
}

func (client *scriptedClient) requestToken(omit []string, values url.Values) {
	a := client.do(http.MethodPost, client.base+"/oauth/token", http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}, client.encodeForm(omit, values))
	var token oauth2.Token
	_ = json.Unmarshal([]byte(a.body), &token) // an error response leaves it empty
	client.token, client.refresh = cmp.Or(token.AccessToken, client.token), cmp.Or(token.RefreshToken, client.refresh)
}

func (client *scriptedClient) encodeForm(omit []string, values url.Values) string {
	values.Set("client_id", clientID)
	values.Set("resource", client.base+"/mcp")
	maps.Copy(values, client.oauthOverrides)
	for _, parameter := range omit {
		values.Del(parameter)
	}
	return values.Encode()
}

func (client *scriptedClient) getReport() (r report.Report) {
	client.Helper()
	if a := client.get(client.base + "/report.json"); json.Unmarshal([]byte(a.body), &r) != nil {
		client.Fatalf("the report is %d %s", a.status, a.body)
	}
	return r
}
