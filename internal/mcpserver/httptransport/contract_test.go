package httptransport_test

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/quota"
)

// outcome is a status and a JSON-RPC error code. The zero value skips a revision.
type outcome struct{ status, code int }

var (
	result     = outcome{200, 0}
	accepted   = outcome{202, 0}
	parseError = outcome{400, -32700}
	mismatch   = outcome{400, -32020}
	badParams  = [2]outcome{{200, -32602}, {400, -32602}}
	notFound   = [2]outcome{{200, -32601}, {404, -32601}}
)

func forBothRevisions(o outcome) [2]outcome  { return [2]outcome{o, o} }
func forLegacyOnly(o outcome) [2]outcome     { return [2]outcome{o, {}} }
func forModernOnly(o outcome) [2]outcome     { return [2]outcome{{}, o} }
func rejectWithStatus(status int) [2]outcome { return [2]outcome{{status, -32000}, {status, status}} }

func newRawCall(body string) call { return call{body: &body, name: "check_availability"} }

// contractCase states its expected values literally, independent of the error catalogue.
type contractCase struct {
	name          string
	call          call
	expected      [2]outcome // legacy, modern
	reason        nberrors.Reason
	noID          bool      // the id can't be read
	text          string    // the whole of the error's message, or of the first text block
	bodySubstring string    // a substring of the body
	header        [2]string // a header, and a substring of its value
}

func listContractCases(exhausted string) []contractCase {
	const invalid = "MCP error -32602: Input validation error: Invalid arguments for tool check_availability: "
	good := newCheckCall("a.com")
	challenge := [2]string{"WWW-Authenticate", `resource_metadata="https://mcp.test/.well-known/oauth-protected-resource/mcp"`}
	arguments := func(text string) call { return newToolCall("check_availability", text) }
	return []contractCase{
		{name: "success", call: good, expected: forBothRevisions(result), text: "a.com: taken\n", bodySubstring: `"structuredContent":{"results":[{"input":"a.com"`},
		{name: "result type", call: good, expected: forModernOnly(result), bodySubstring: `"resultType":"complete"`},
		{name: "server info", call: good, expected: forModernOnly(result), bodySubstring: `"io.modelcontextprotocol/serverInfo"`},
		{name: "account reaches the tool", call: newCheckCall("whoami.com"), expected: forBothRevisions(result), text: "owner: taken\n"},
		{name: "string id", call: call{method: "tools/list", id: `"a\u003cb"`}, expected: forBothRevisions(result), bodySubstring: `"maxItems":20`},
		{name: "large id", call: call{method: "nope", id: "9007199254740993"}, expected: notFound, reason: "method_not_found"},

		{name: "no token", call: good.withHeaders("Authorization", ""), expected: rejectWithStatus(401), reason: "token_missing", header: challenge},
		{name: "no token and no Accept", call: newRawCall("").withHeaders("Authorization", "", "Accept", ""), expected: rejectWithStatus(401), reason: "token_missing", noID: true},
		{name: "bad token", call: good.withToken("wrong"), expected: rejectWithStatus(401), reason: "token_invalid", header: challenge},
		{name: "expired token", call: good.withToken("expired"), expected: rejectWithStatus(401), reason: "token_expired", header: [2]string{"WWW-Authenticate", `error="invalid_token"`}},
		{name: "no scope", call: good.withToken("no-scope"), expected: rejectWithStatus(403), reason: "scope_missing", header: [2]string{"WWW-Authenticate", `error="insufficient_scope"`}},
		{name: "verifier fails", call: good.withToken("verifier-error"), expected: rejectWithStatus(503), reason: "unavailable", header: [2]string{"Retry-After", ""}},
		{name: "quota exhausted", call: good.withToken(exhausted), expected: rejectWithStatus(429), reason: "quota_exceeded", header: [2]string{"Retry-After", ""}, bodySubstring: `"retryable":true`},
		{name: "list without quota", call: call{method: "tools/list", token: exhausted}, expected: forBothRevisions(result)},
		{name: "foreign Origin", call: good.withHeaders("Origin", "https://elsewhere.test"), expected: rejectWithStatus(403), reason: "foreign_origin"},
		{name: "foreign Host", call: good.withHeaders("Host", "elsewhere.test"), expected: rejectWithStatus(403), reason: "foreign_host"},

		{name: "GET", call: call{httpMethod: "GET", body: new("")}, expected: rejectWithStatus(405), reason: "method_not_allowed", noID: true, text: "Method not allowed.", header: [2]string{"Allow", "POST"}},
		{name: "GET without a token", call: call{httpMethod: "GET", body: new("")}.withHeaders("Authorization", ""), expected: rejectWithStatus(405), reason: "method_not_allowed", noID: true},
		{name: "DELETE", call: call{httpMethod: "DELETE", body: new("")}, expected: rejectWithStatus(405), reason: "method_not_allowed", noID: true},
		{name: "DELETE without a token", call: call{httpMethod: "DELETE", body: new("")}.withHeaders("Authorization", ""), expected: rejectWithStatus(405), reason: "method_not_allowed", noID: true},
		{name: "Accept lacks SSE", call: good.withHeaders("Accept", "application/json"), expected: rejectWithStatus(406), reason: "not_acceptable", text: "Not Acceptable: Client must accept both application/json and text/event-stream"},
		{name: "Accept lacks JSON", call: good.withHeaders("Accept", "text/event-stream"), expected: rejectWithStatus(406), reason: "not_acceptable"},
		{name: "Accept anything", call: good.withHeaders("Accept", "*/*", "Content-Type", "text/plain"), expected: rejectWithStatus(406), reason: "not_acceptable"},
		{name: "media type parameters", call: good.withHeaders("Accept", "Text/Event-Stream;q=0.5,application/json", "Content-Type", "application/json; charset=utf-8"), expected: forBothRevisions(result)},
		{name: "wrong Content-Type", call: good.withHeaders("Content-Type", "text/plain"), expected: rejectWithStatus(415), reason: "unsupported_media_type", text: "Unsupported Media Type: Content-Type must be application/json"},
		{name: "large body", call: newCheckCall(strings.Repeat("a", 70_000)), expected: rejectWithStatus(413), reason: "body_too_large", text: "Payload Too Large: Request body must not exceed 65536 bytes"},

		{name: "empty body", call: newRawCall(""), expected: forBothRevisions(parseError), reason: "invalid_json", noID: true},
		{name: "bad JSON", call: newRawCall(`{"jsonrpc":`), expected: forBothRevisions(parseError), reason: "invalid_json", noID: true, text: "Parse error: Invalid JSON"},
		{name: "data after the message", call: newRawCall(good.encodeBody("") + "x"), expected: forBothRevisions(parseError), reason: "invalid_json", noID: true},
		{name: "not JSON-RPC", call: newRawCall(`{"id":7,"hello":1}`), expected: forBothRevisions(parseError), reason: "invalid_message", text: "Parse error: Invalid JSON-RPC message"},
		{name: "fractional id", call: call{method: "tools/list", id: "1.5"}, expected: forBothRevisions(parseError), reason: "invalid_message", noID: true},
		{name: "deep nesting", call: arguments(`{"x":` + strings.Repeat("[", 20_000) + strings.Repeat("]", 20_000) + "}"), expected: forBothRevisions(parseError), reason: "too_deep"},
		{name: "batch", call: newRawCall("[" + good.encodeBody("") + "]"), expected: forBothRevisions(outcome{400, -32600}), reason: "batch", noID: true},
		{name: "empty batch", call: newRawCall("[]"), expected: forBothRevisions(outcome{400, -32600}), reason: "batch", noID: true},
		{name: "notification with an id", call: call{method: "notifications/cancelled"}, expected: forBothRevisions(outcome{400, -32600}), reason: "invalid_request"},

		{name: "known notification", call: call{method: "notifications/initialized", id: "-"}, expected: forBothRevisions(accepted)},
		{name: "unknown notification", call: call{method: "notifications/nope", id: "-"}, expected: forBothRevisions(accepted)},
		{name: "call without an id", call: call{params: newCheckCall("panic.com").params, id: "-"}, expected: forBothRevisions(accepted)},
		{name: "response", call: newRawCall(`{"jsonrpc":"2.0","id":7,"result":{}}`), expected: forBothRevisions(accepted)},
		{name: "Last-Event-ID", call: good.withHeaders("Last-Event-ID", "1"), expected: forBothRevisions(result)},

		{name: "Mcp-Method missing", call: good.withHeaders("Mcp-Method", ""), expected: forModernOnly(mismatch), reason: "header_mismatch"},
		{name: "Mcp-Method differs", call: good.withHeaders("Mcp-Method", "tools/list"), expected: [2]outcome{result, mismatch}, reason: "header_mismatch"},
		{name: "Mcp-Name missing", call: good.withHeaders("Mcp-Name", ""), expected: forModernOnly(mismatch), reason: "header_mismatch"},
		{name: "Mcp-Name differs", call: good.withHeaders("Mcp-Name", "other"), expected: [2]outcome{result, mismatch}, reason: "header_mismatch"},
		{name: "Mcp-Name in Base64", call: good.withHeaders("Mcp-Name", "=?base64?"+base64.StdEncoding.EncodeToString([]byte("check_availability"))+"?="), expected: forBothRevisions(result)},
		{name: "Mcp-Name not ASCII", call: newToolCall("prüfen", "{}"), expected: forModernOnly(mismatch), reason: "header_mismatch"},
		{name: "version header missing", call: good.withHeaders("MCP-Protocol-Version", ""), expected: forModernOnly(mismatch), reason: "header_mismatch"},
		{name: "version header differs", call: good.withHeaders("MCP-Protocol-Version", "2025-11-25"), expected: forModernOnly(mismatch), reason: "header_mismatch"},
		{name: "version header malformed", call: good.withHeaders("MCP-Protocol-Version", "soon"), expected: forModernOnly(mismatch), reason: "header_mismatch"},
		{name: "legacy version in _meta", call: call{method: "tools/list", params: formatMeta("2025-06-18")}, expected: forLegacyOnly(result)},
		{name: "_meta missing", call: newRawCall(good.encodeBody("")), expected: forModernOnly(badParams[1]), reason: "invalid_params"},
		{name: "_meta lacks capabilities", call: newRawCall(strings.Replace(good.encodeBody(modernVersion), "clientCapabilities", "x", 1)), expected: forModernOnly(badParams[1]), reason: "invalid_params", bodySubstring: "clientCapabilities"},
		{name: "future version", call: newRawCall(good.encodeBody("2099-01-01")).withHeaders("MCP-Protocol-Version", "2099-01-01"), expected: forModernOnly(outcome{400, -32022}), reason: "unsupported_version", bodySubstring: `"requested":"2099-01-01"`},
		{name: "future version without _meta", call: good.withHeaders("MCP-Protocol-Version", "2099-01-01"), expected: forLegacyOnly(outcome{400, -32022}), reason: "unsupported_version"},
		{name: "past version", call: good.withHeaders("MCP-Protocol-Version", "1999-01-01"), expected: forLegacyOnly(outcome{400, -32022}), reason: "unsupported_version", bodySubstring: `"supported":["2026-07-28","2025-11-25","2025-06-18"`},
		{name: "capability missing", call: newToolCall("needs_sampling", "{}"), expected: forModernOnly(outcome{400, -32021}), reason: "capability_missing", bodySubstring: `"requiredCapabilities":{"sampling":{}}`},

		{name: "initialize", call: call{method: "initialize", params: `"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}`}, expected: [2]outcome{result, notFound[1]}, reason: "method_not_found"},
		{name: "malformed initialize", call: call{method: "initialize", params: `"protocolVersion":5`}, expected: forLegacyOnly(badParams[0]), reason: "invalid_params", text: "Invalid params"},
		{name: "ping", call: call{method: "ping"}, expected: [2]outcome{result, notFound[1]}, reason: "method_not_found"},
		{name: "discover", call: call{method: "server/discover"}, expected: [2]outcome{notFound[0], result}, reason: "method_not_found"},
		{name: "unknown method", call: call{method: "nope"}, expected: notFound, reason: "method_not_found", text: "Method not found"},
		{name: "prompts", call: call{method: "prompts/list"}, expected: notFound, reason: "method_not_found"},
		{name: "logging", call: call{method: "logging/setLevel", params: `"level":"info"`}, expected: notFound, reason: "method_not_found"},
		{name: "invalid log level", call: call{method: "logging/setLevel", params: `"level":"loud"`}, expected: forLegacyOnly(badParams[0]), reason: "invalid_params"},
		{name: "bad cursor", call: call{method: "tools/list", params: `"cursor":"x"`}, expected: badParams, reason: "invalid_params"},
		{name: "bad resource cursor", call: call{method: "resources/list", params: `"cursor":"x"`}, expected: badParams, reason: "invalid_params"},
		{name: "cursor of the wrong type", call: call{method: "tools/list", params: `"cursor":5`}, expected: badParams, reason: "invalid_params", text: "Invalid params"},
		{name: "resource", call: call{method: "resources/read", params: `"uri":"ui://test/page.html"`, name: "ui://test/page.html"}, expected: forBothRevisions(result), bodySubstring: `"mimeType":"text/html;profile=mcp-app"`},
		{name: "missing resource", call: call{method: "resources/read", params: `"uri":"ui://nope"`, name: "ui://nope"}, expected: badParams, reason: "resource_not_found", bodySubstring: `"uri":"ui://nope"`},
		{name: "call without params", call: newRawCall(`{"jsonrpc":"2.0","id":7,"method":"tools/call"}`), expected: badParams, reason: "invalid_params"},
		{name: "call without a name", call: call{params: `"arguments":{}`}, expected: badParams, reason: "invalid_params"},
		{name: "arguments in an array", call: arguments("[]"), expected: badParams, reason: "invalid_params"},
		{name: "unknown tool", call: newToolCall("nope", "{}"), expected: [2]outcome{result, badParams[1]}, reason: "unknown_tool", text: "MCP error -32602: Tool nope not found"},
		{name: "internal error", call: newCheckCall("broken.com"), expected: forBothRevisions(outcome{200, -32603}), reason: "internal", text: "Internal error"},
		{name: "panic", call: newCheckCall("panic.com"), expected: forBothRevisions(outcome{200, -32603}), reason: "internal", text: "Internal error"},

		{name: "no arguments", call: call{name: "check_availability", params: `"name":"check_availability"`}, expected: forBothRevisions(result), reason: "invalid_arguments", text: invalid + "Invalid input: expected array, received undefined at domains"},
		{name: "null domains", call: arguments(`{"domains":null}`), expected: forBothRevisions(result), reason: "invalid_arguments", text: invalid + "Invalid input: expected array, received null at domains"},
		{name: "21 names", call: arguments(`{"domains":[` + strings.Repeat(`"a",`, 20) + `"a"]}`), expected: forBothRevisions(result), reason: "invalid_arguments", text: invalid + "Too big: expected array to have <=20 items at domains"},
		{name: "extra argument", call: arguments(`{"domains":["a.com"],"Domains":5}`), expected: forBothRevisions(result), text: "a.com: taken\n"},
		{name: "invalid domain", call: newCheckCall("!!!"), expected: forBothRevisions(result), reason: "invalid_domain", text: "Invalid domain format", bodySubstring: `"retryable":false`},
		{name: "failed lookup", call: newCheckCall("timeout.com"), expected: forBothRevisions(result), reason: "lookup_failed", bodySubstring: `"retryable":true,"retry_after_seconds":2`},
	}
}

func TestContract(t *testing.T) {
	f := startFixture(t, fixtureOptions{})
	exhausted := f.createAccount("exhausted", quota.Unlimited, 1)
	f.sendCall("", newCheckCall("a.com").withToken(exhausted))

	for _, r := range listContractCases(exhausted) {
		for _, version := range versions {
			expected := r.expected[0]
			if version == modernVersion {
				expected = r.expected[1]
			}
			if expected == (outcome{}) {
				continue
			}
			t.Run(r.name+"/"+cmp.Or(version, "no header"), func(t *testing.T) {
				actual := f.sendCall(version, r.call)
				defer func() {
					if t.Failed() {
						t.Logf("response: %.400s", actual.text)
					}
				}()
				if o := (outcome{actual.status, actual.Error.Code}); o != expected {
					t.Fatalf("status and code = %v, expected %v", o, expected)
				}
				if expected == accepted {
					if actual.text != "" {
						t.Error("202 has a body")
					}
					return
				}
				r.assertID(t, actual, version)
				r.assertBody(t, actual, expected)
			})
		}
	}
}

func (r contractCase) assertID(t *testing.T, actual response, version string) {
	expected := strings.ReplaceAll(cmp.Or(r.call.id, "7"), `\u003c`, "<")
	switch {
	case r.noID && version == modernVersion:
		expected = ""
	case r.noID:
		expected = "null"
	}
	if string(actual.ID) != expected {
		t.Errorf("id = %q, expected %q", actual.ID, expected)
	}
}

func (r contractCase) assertBody(t *testing.T, actual response, expected outcome) {
	// A row that succeeds in one revision has its reason in the other.
	reason := r.reason
	if expected == result && r.expected[0] != r.expected[1] && reason != "unknown_tool" {
		reason = ""
	}
	if actual.reason() != reason || actual.Result.IsError != (expected == result && reason != "") {
		t.Errorf("reason = %q with isError %t, expected %q", actual.reason(), actual.Result.IsError, reason)
	}
	text := actual.Error.Message
	if len(actual.Result.Content) > 0 {
		text = actual.Result.Content[0].Text
	}
	if r.text != "" && text != r.text {
		t.Errorf("text = %q, expected %q", text, r.text)
	}
	if !strings.Contains(actual.text, r.bodySubstring) {
		t.Errorf("body does not contain %s", r.bodySubstring)
	}
	if strings.Contains(actual.text, secret) || strings.Contains(actual.text, "mcp.") && expected.code != 0 {
		t.Error("the body leaks an internal detail")
	}
	for _, h := range [][2]string{r.header, {"Content-Type", "application/json"}, {"X-Request-Id", ""}} {
		if h[0] != "" && !slices.ContainsFunc(actual.header.Values(h[0]), func(v string) bool { return strings.Contains(v, h[1]) }) {
			t.Errorf("%s = %q, expected it to contain %q", h[0], actual.header.Values(h[0]), h[1])
		}
	}
}

func TestMountAcceptsTrailingSlash(t *testing.T) {
	f := startFixture(t, fixtureOptions{})
	for path, expected := range map[string]int{"/mcp/": http.StatusOK, "/mcp/more": http.StatusNotFound} {
		r := f.newRequest("", newCheckCall("a.com"))
		r.URL.Path = path
		if actual := f.sendRequest(r); actual.status != expected {
			t.Errorf("POST %s = %d, expected %d", path, actual.status, expected)
		}
	}
}

func TestInvalidTokensAreRateLimited(t *testing.T) {
	f := startFixture(t, fixtureOptions{})
	var actual response
	for i := 1; i <= 200 && actual.status != http.StatusTooManyRequests; i++ {
		actual = f.sendCall(modernVersion, newCheckCall("a.com").withToken(strings.Repeat("x", i)))
	}
	if actual.Error.Code != 429 || actual.reason() != nberrors.TooManyInvalidTokens || actual.header.Get("Retry-After") == "" {
		t.Errorf("last response = %s with Retry-After %q", actual.text, actual.header.Get("Retry-After"))
	}
}

func TestSubscriptionsListenReturnsImmediately(t *testing.T) {
	actual := startFixture(t, fixtureOptions{}).sendCall(modernVersion, call{method: "subscriptions/listen", params: `"notifications":{"toolsListChanged":true}`})
	if actual.status != http.StatusOK || !strings.Contains(actual.text, `"result"`) {
		t.Errorf("subscriptions/listen = %d %s", actual.status, actual.text)
	}
}

func TestUnsupportedProtocolVersionIsRejected(t *testing.T) {
	for _, only := range []string{"2025-11-25", modernVersion} {
		var options fixtureOptions
		options.mcpServer.ConfigureSDK = func(o *mcp.ServerOptions) { o.SupportedProtocolVersions = []string{only} }
		f := startFixture(t, options)
		for _, version := range versions {
			actual := f.sendCall(version, newCheckCall("a.com"))
			if version == only || version == "" && only != modernVersion {
				if actual.status != http.StatusOK || actual.reason() != "" {
					t.Errorf("serving %s, version %q: response = %s", only, version, actual.text)
				}
			} else if actual.Error.Code != -32022 || !slices.Equal(actual.Error.Data.Supported, []string{only}) || actual.Error.Data.Requested == "" {
				t.Errorf("serving %s, version %q: response = %s, expected -32022", only, version, actual.text)
			}
		}
	}
}
