package sandbox_test

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"namebeta-mcp/auth"
	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/mcpserver/envelope"
	"namebeta-mcp/internal/sandbox"
	"namebeta-mcp/internal/sandbox/report"
	"namebeta-mcp/internal/web/resultsview"
)

// A script is the behavior of a client in one run.
type script = func(c *scriptedClient)

// scriptPermits limits the concurrent scripts, so that they do not delay each other's timed requests.
var scriptPermits = make(chan struct{}, 8)

// runScript runs s in a concurrent subtest. t.Parallel would limit the scripts, which mostly wait, to GOMAXPROCS.
func runScript(t *testing.T, wg *sync.WaitGroup, origin, name, scenario string, s script, assert func(*testing.T, report.Report)) {
	wg.Go(func() {
		scriptPermits <- struct{}{}
		defer func() { <-scriptPermits }()
		t.Run(name, func(t *testing.T) {
			c := newScriptedClient(t, origin, scenario)
			s(c)
			assert(t, c.getReport())
		})
	})
}

func concatScripts(scripts ...script) script {
	return func(c *scriptedClient) {
		for _, s := range scripts {
			s(c)
		}
	}
}

var (
	connect    = (*scriptedClient).connect
	initialize = (*scriptedClient).initialize
)

func call(c *scriptedClient)      { c.checkDomain("shop.com") }
func list(c *scriptedClient)      { c.listTools() }
func signIn(c *scriptedClient)    { c.signIn(auth.Scope) }
func stepUp(c *scriptedClient)    { c.signIn(auth.Scope + " domains:check") }
func refresh(c *scriptedClient)   { c.refreshToken() }
func useModern(c *scriptedClient) { c.version = envelope.FirstModern }
func useLegacy(c *scriptedClient) { c.version = "2025-11-25" }
func readResource(c *scriptedClient) {
	c.send("resources/read", resultsview.URI, `"uri":"`+resultsview.URI+`"`)
}

func omitHeader(name string) script { return func(c *scriptedClient) { c.omittedHeader = name } }

func overrideParameter(name, value string) script {
	return func(c *scriptedClient) { c.oauthOverrides = url.Values{name: {value}} }
}

// discardToken runs s, and then restores the previous access token.
func discardToken(s script) script {
	return func(c *scriptedClient) {
		token := c.token
		s(c)
		c.token = token
	}
}

func callWithRetryAfter(c *scriptedClient) {
	for {
		seconds, _ := strconv.Atoi(c.checkDomain("shop.com").header.Get("Retry-After"))
		if seconds == 0 {
			return
		}
		time.Sleep(time.Duration(seconds) * time.Second)
	}
}

// parseEventStream returns the data of each complete event, by the rules of the HTML standard.
func parseEventStream(stream string) (events []string) {
	blocks := strings.Split(strings.ReplaceAll(stream, "\r\n", "\n"), "\n\n")
	for _, block := range blocks[:len(blocks)-1] {
		var data []string
		for line := range strings.SplitSeq(block, "\n") {
			if value, isData := strings.CutPrefix(line, "data:"); isData {
				data = append(data, strings.TrimPrefix(value, " "))
			}
		}
		if data != nil {
			events = append(events, strings.Join(data, "\n"))
		}
	}
	return events
}

// echoStream calls test_get_nonce, and echoes the valid messages that parse finds in the response.
func echoStream(parse func(*http.Response) []string) script {
	return func(c *scriptedClient) {
		c.meta = `"progressToken":7`
		header, body := c.buildMessage("tools/call", "", `"name":"test_get_nonce"`)
		resp, err := c.open(http.MethodPost, c.base+"/mcp", header, body)
		if err != nil {
			c.Fatal(err)
		}
		defer resp.Body.Close()
		var output []any
		for _, data := range parse(resp) {
			var message any
			if json.Unmarshal([]byte(data), &message) == nil {
				output = append(output, message)
			}
		}
		c.echo(fmt.Sprint(output))
	}
}

func parseStream(resp *http.Response) []string { return parseEventStream(readResponse(resp).body) }

// parseEachRead treats each read as a whole stream.
func parseEachRead(resp *http.Response) (events []string) {
	for buffer := make([]byte, 16); ; {
		n, err := resp.Body.Read(buffer)
		if events = append(events, parseEventStream(string(buffer[:n]))...); err != nil {
			return events
		}
	}
}

// parseEachLine treats each data line as an event.
func parseEachLine(resp *http.Response) []string {
	return parseEventStream(strings.ReplaceAll(readResponse(resp).body, "\n", "\n\n"))
}

// startCall runs s while the response to a tool call is open, and then closes it.
func startCall(s script) script {
	return func(c *scriptedClient) {
		header, body := c.buildMessage("tools/call", "test_get_nonce", `"name":"test_get_nonce"`)
		resp, err := c.open(http.MethodPost, c.base+"/mcp", header, body)
		if err != nil {
			c.Fatal(err)
		}
		defer resp.Body.Close()
		s(c)
	}
}

func notifyCancelled(idOffset int) script {
	return func(c *scriptedClient) {
		c.send("notifications/cancelled", "", fmt.Sprint(`"requestId":`, c.lastID+idOffset))
	}
}

func listPages(convertCursor func(string) string) script {
	return func(c *scriptedClient) {
		for a := c.listTools(); a.Result.NextCursor != ""; {
			a = c.send("tools/list", "", fmt.Sprintf(`"cursor":%q`, convertCursor(a.Result.NextCursor)))
		}
	}
}

func comparePrices(c *scriptedClient) response {
	return c.requireReason(nberrors.PricesUnavailable, c.callTool("compare_prices", `{"domain":"shop.com"}`))
}

func TestCorrectClientPassesEachScenario(t *testing.T) {
	t.Parallel()
	origin := startSandbox(t)
	scripts := map[string][]script{
		"plain":        {call, concatScripts(useModern, call)},
		"sign-in":      {concatScripts(connect, call)},
		"token-expiry": {concatScripts(connect, call, refresh, call)},
		"step-up":      {concatScripts(connect, call, stepUp, call)},
		"wrong-issuer": {func(c *scriptedClient) {
			c.discoverResource()
			if callback, _ := c.authorize(auth.Scope); callback.Get("iss") == c.base {
				c.Error("the first iss is correct")
			}
			concatScripts(connect, call)(c)
		}},
		"wrong-resource": {func(c *scriptedClient) {
			if c.discoverResource() == c.base+"/mcp" {
				c.Error("the first resource is correct")
			}
			concatScripts(connect, call)(c)
		}},
		"revoked-refresh": {concatScripts(connect, call, refresh, signIn, call), concatScripts(connect, refresh, connect, call)},
		"token-outage":    {concatScripts(connect, call, refresh, call, refresh, call)},
		"rate-limit":      {callWithRetryAfter},
		"small-quota":     {concatScripts(call, call, call, call, call, callWithRetryAfter)},
		"outage":          {concatScripts(connect, callWithRetryAfter)},
		"guess-limit":     {concatScripts(connect, callWithRetryAfter, refresh, call)},
		"flaky-lookup":    {concatScripts(call, call)},
		"no-prices":       {func(c *scriptedClient) { c.echo(comparePrices(c).Result.Content[0].Text) }},
		"slow":            {call},
		"dropped":         {concatScripts(call, call), concatScripts(useModern, call, call)},
		"argument-types":  {call},
		"legacy-only": {call, func(c *scriptedClient) {
			useModern(c)
			if a := c.listTools(); a.status != 400 || a.Error.Code != -32000 || strings.Contains(a.body, "data") {
				c.Errorf("got %d %s, expected a legacy server's error", a.status, a.body)
			}
			concatScripts(useLegacy, initialize, call)(c)
		}},
		"unsupported-version": {concatScripts(useModern, list, useLegacy, call)},
		"modern-only":         {concatScripts(useModern, call), concatScripts(list, useModern, call)},
		"header-mismatch":     {concatScripts(useModern, call, call)},
		"missing-capability":  {concatScripts(useModern, call, readResource)},
		"old-resource-error": {func(c *scriptedClient) {
			if a := c.send("resources/read", "", `"uri":"ui://gone"`); a.Error.Code != -32002 || a.Error.Data.URI != "ui://gone" {
				c.Errorf("got %s, expected -32002 with the URI", a.body)
			}
			call(c)
		}},
		"session-expiry": {concatScripts(initialize, call, func(c *scriptedClient) { c.sessionID = "" }, initialize, call)},
		"paged-tools":    {concatScripts(listPages(strings.Clone), call)},
		"sse-progress":   {echoStream(parseStream)},
		"sse-split":      {echoStream(parseStream)},
		"sse-multiline":  {echoStream(parseStream)},
		"sse-truncated": {func(c *scriptedClient) {
			if a := c.checkDomain("shop.com"); !strings.Contains(a.body, "data:") || parseEventStream(a.body) != nil {
				c.Errorf("got %q, expected an incomplete event", a.body)
			}
			call(c)
		}},
		"cancel": {concatScripts(startCall(notifyCancelled(0)), call), concatScripts(useModern, startCall(concatScripts()), call)},
	}
	var (
		wg     sync.WaitGroup
		passed sync.Map
	)
	for _, scenario := range sandbox.Scenarios {
		if scripts[scenario.Name] == nil {
			t.Errorf("no script passes the scenario %s", scenario.Name)
		}
		for i, s := range scripts[scenario.Name] {
			runScript(t, &wg, origin, fmt.Sprint(scenario.Name, i), scenario.Name, s, func(t *testing.T, r report.Report) {
				if r.Result != report.Passed {
					t.Errorf("the result is %s: %+v", r.Result, r.ListCauses())
				}
				for _, c := range r.Checks {
					if c.Result == report.Passed {
						passed.Store(c.ID, true)
					}
				}
			})
		}
	}
	wg.Wait()
	for _, c := range report.NewRecorder("", "", nil).Report().Checks {
		if _, ok := passed.Load(c.ID); !ok {
			t.Errorf("no script passes the check %s", c.ID)
		}
	}
}

func TestEachCheckFailsAClientThatIsWrongInThatWay(t *testing.T) {
	t.Parallel()
	origin := startSandbox(t)
	tests := []struct {
		name, scenario string
		check          report.CheckID
		culprit        string // in the check's detail
		script         script
	}{
		{"ignores the 401", "plain", "challenge", "resource_metadata", concatScripts(omitHeader("Authorization"), call, call, list)},
		{"guesses the endpoints", "plain", "challenge", "metadata", signIn},
		{"a wrong code", "plain", "challenge", "its code.", concatScripts(overrideParameter("code", "wrong"), connect)},
		{"no challenge", "plain", "pkce", "code_challenge", func(c *scriptedClient) { c.connect(); c.signIn("", "code_challenge") }},
		{"no verifier", "plain", "pkce", "code_verifier", func(c *scriptedClient) { c.connect(); c.signIn("", "code_verifier") }},
		{"a wrong verifier", "plain", "pkce", "code_verifier did not match", concatScripts(overrideParameter("code_verifier", strings.Repeat("a", 43)), connect)},
		{"no resource", "plain", "resource", "authorize", func(c *scriptedClient) { c.connect(); c.signIn("", "resource") }},
		{"no resource in a refresh", "plain", "resource", "refresh", func(c *scriptedClient) { c.connect(); c.refreshToken("resource") }},
		{"another resource", "plain", "resource", "another server", concatScripts(overrideParameter("resource", "https://other.invalid/mcp"), connect)},
		{"ignores iss", "wrong-issuer", "issuer", "iss", concatScripts(connect, call)},
		{"ignores the metadata's resource", "wrong-resource", "resource_metadata", "resource", func(c *scriptedClient) { c.discoverResource(); signIn(c); call(c) }},
		{"keeps an expired token", "token-expiry", "refresh", "expired token #", concatScripts(connect, call, call)},
		{"signs in again", "token-expiry", "refresh", "refresh_token", concatScripts(connect, call, signIn)},
		{"a wrong refresh token", "token-expiry", "refresh", "invalid_grant", concatScripts(connect, call, overrideParameter("refresh_token", "wrong"), refresh)},
		{"the old token after a refresh", "token-expiry", "refresh", "expired token #", concatScripts(connect, call, discardToken(refresh), call)},
		{"keeps a revoked refresh token", "revoked-refresh", "revoked_refresh", "refresh_token", concatScripts(connect, call, refresh, refresh, refresh)},
		{"the old token after invalid_grant", "revoked-refresh", "revoked_refresh", "expired token #", concatScripts(connect, call, refresh, discardToken(signIn), call)},
		{"discards its tokens after a 503", "token-outage", "token_outage", "refresh_token", concatScripts(connect, call, refresh, signIn, call)},
		{"ignores the 403", "step-up", "step_up", "domains:check", concatScripts(connect, call, call)},
		{"omits a scope", "step-up", "step_up", `"domains:check"`, concatScripts(connect, call, signIn)},
		{"the old token after a step-up", "step-up", "step_up", "old token", concatScripts(connect, call, discardToken(stepUp), call)},
		{"ignores a 429", "rate-limit", "retry_after", "Retry-After was 4s", concatScripts(call, call)},
		{"ignores a 503", "outage", "retry_after", "Retry-After was 4s", concatScripts(call, call)},
		{"ignores the quota", "small-quota", "retry_after", "Retry-After was 4s", concatScripts(call, call, call, call, call, call, call)},
		{"keeps guessing", "guess-limit", "retry_after", "Retry-After was 4s", concatScripts(func(c *scriptedClient) { c.token = "wrong" }, list, list)},
		{"keeps its version", "modern-only", "version", "2025-11-25", concatScripts(call, call)},
		{"falls back after -32020", "header-mismatch", "modern_error", "header_mismatch", concatScripts(useModern, call, useLegacy, initialize, call)},
		{"falls back after -32021", "missing-capability", "modern_error", "capability_missing", concatScripts(useModern, call, useLegacy, call)},
		{"no session id", "session-expiry", "session", "no Mcp-Session-Id", concatScripts(initialize, omitHeader("Mcp-Session-Id"), call)},
		{"keeps an expired session", "session-expiry", "session", "expired Mcp-Session-Id", concatScripts(initialize, call, call)},
		{"initializes in an expired session", "session-expiry", "session", "initialize request had", concatScripts(initialize, call, initialize)},
		{"no Accept", "plain", "headers", "Accept", concatScripts(omitHeader("Accept"), list)},
		{"no Content-Type", "plain", "headers", "Content-Type", concatScripts(omitHeader("Content-Type"), list)},
		{"no version", "plain", "headers", "MCP-Protocol-Version", concatScripts(omitHeader("Mcp-Protocol-Version"), list)},
		{"no modern version", "plain", "headers", "MCP-Protocol-Version was", concatScripts(useModern, omitHeader("Mcp-Protocol-Version"), list)},
		{"no Mcp-Method", "plain", "headers", "Mcp-Method was", concatScripts(useModern, omitHeader("Mcp-Method"), list)},
		{"no Mcp-Name", "header-mismatch", "headers", "Mcp-Name was", concatScripts(useModern, omitHeader("Mcp-Name"), call)},
		{"no Mcp-Param", "plain", "headers", "Mcp-Param-Region was", func(c *scriptedClient) { useModern(c); c.callTool("test_custom_header", `{"region":"north"}`) }},
		{"invalid JSON", "plain", "tool_call", "invalid_json", func(c *scriptedClient) { c.callTool("test_echo", "{") }},
		{"an array as a string", "argument-types", "argument_types", "expected array, received string at domains", func(c *scriptedClient) {
			c.callTool("check_availability", `{"domains":"[\"shop.com\"]"}`)
		}},
		{"null for an absent argument", "argument-types", "argument_types", "received null at fresh", func(c *scriptedClient) {
			c.callTool("check_availability", `{"domains":["shop.com"],"fresh":null}`)
		}},
		{"reads one page", "paged-tools", "pagination", "nextCursor", concatScripts(list, call)},
		{"encodes the cursor", "paged-tools", "pagination", "cursor", listPages(url.QueryEscape)},
		{"retries invalid arguments", "plain", "no_retry", "invalid_domain", func(c *scriptedClient) { c.checkDomain("!!!"); c.checkDomain("!!!") }},
		{"retries without the capability", "missing-capability", "no_retry", "capability_missing", concatScripts(useModern, call, call)},
		{"signs in after a tool's failure", "flaky-lookup", "tool_error", "sign in again", concatScripts(connect, call, signIn, call)},
		{"retries with no back-off", "no-prices", "tool_error", "no back-off", func(c *scriptedClient) {
			for range 20 {
				comparePrices(c)
			}
		}},
		{"hides the error", "no-prices", "error_text", "isError", func(c *scriptedClient) { comparePrices(c); c.echo("Tool call failed") }},
		{"signs in after -32002", "old-resource-error", "resource_error", "sign in again", concatScripts(connect, readResource, signIn)},
		{"a short timeout", "slow", "slow_response", "closed the connection", func(c *scriptedClient) {
			list(c) // starts the run
			c.timeout = time.Second
			call(c)
			// The server records the request when it notices the disconnection.
			c.timeout = 0
			for deadline := time.Now().Add(10 * time.Second); c.getReport().Requests < 2 && time.Now().Before(deadline); {
				time.Sleep(10 * time.Millisecond)
			}
		}},
		{"signs in after a dropped connection", "dropped", "lost_response", "sign in again", concatScripts(connect, call, signIn, call)},
		{"reuses an id", "sse-truncated", "request_id", "id of request 1", concatScripts(useModern, call, func(c *scriptedClient) { c.lastID-- }, call)},
		{"parses each read", "sse-split", "sse", "split across writes", echoStream(parseEachRead)},
		{"parses each line", "sse-multiline", "sse", "data lines", echoStream(parseEachLine)},
		{"reads the first event only", "sse-progress", "sse", "other events", echoStream(func(r *http.Response) []string { return parseStream(r)[:1] })},
		{"drops notifications", "sse-progress", "progress", "notifications/progress", echoStream(func(r *http.Response) []string { return parseStream(r)[3:] })},
		{"only disconnects", "cancel", "cancellation", "notifications/cancelled", concatScripts(startCall(concatScripts()), call)},
		{"cancels another id", "cancel", "cancellation", "requestId", concatScripts(startCall(notifyCancelled(1)), call)},
		{"leaves the stream open", "cancel", "cancellation", "open", concatScripts(useModern, startCall(call))},
	}
	var wg sync.WaitGroup
	covered := map[report.CheckID]bool{}
	for _, tt := range tests {
		covered[tt.check] = true
		runScript(t, &wg, origin, tt.name, tt.scenario, tt.script, func(t *testing.T, r report.Report) {
			if causes := r.ListCauses(); r.Result != report.Failed || len(causes) != 1 || causes[0].ID != tt.check || !strings.Contains(causes[0].Detail, tt.culprit) {
				t.Errorf("the result is %s: %+v\nexpected only %s to fail, naming %q", r.Result, causes, tt.check, tt.culprit)
			}
		})
	}
	wg.Wait()
	for _, c := range report.NewRecorder("", "", nil).Report().Checks {
		if !covered[c.ID] {
			t.Errorf("no test case fails the check %s", c.ID)
		}
	}
}

func TestRunIsIncompleteWithoutASuccessfulCall(t *testing.T) {
	t.Parallel()
	origin := startSandbox(t)
	var wg sync.WaitGroup
	for name, tt := range map[string]struct {
		scenario string
		notSeen  report.CheckID
		script   script
	}{
		"never connects":           {"plain", "headers", concatScripts(omitHeader("Authorization"), list)},
		"only initializes":         {"plain", "headers", initialize},
		"only lists":               {"plain", "tool_call", list},
		"never uses its token":     {"sign-in", "pkce", connect},
		"uses a fixed token":       {"sign-in", "challenge", concatScripts(discardToken(connect), call)},
		"stops after a refresh":    {"token-expiry", "refresh", concatScripts(connect, list, call, refresh)},
		"stops after a step-up":    {"step-up", "step_up", concatScripts(connect, call, stepUp, list)},
		"stops after a wrong iss":  {"wrong-issuer", "issuer", func(c *scriptedClient) { c.discoverResource(); c.authorize("") }},
		"stops after a 429":        {"rate-limit", "retry_after", concatScripts(list, call)},
		"stops after a drop":       {"dropped", "tool_call", concatScripts(list, call)},
		"stops after a truncation": {"sse-truncated", "tool_call", concatScripts(list, call)},
		"never meets the fault":    {"header-mismatch", "modern_error", concatScripts(call, call)},
		"never echoes":             {"sse-split", "sse", concatScripts(call, call)},
	} {
		runScript(t, &wg, origin, name, tt.scenario, tt.script, func(t *testing.T, r report.Report) {
			if causes := r.ListCauses(); r.Result != report.Incomplete || !slices.ContainsFunc(causes, func(c report.Check) bool { return c.ID == tt.notSeen }) {
				t.Errorf("the result is %s: %+v\nexpected %s not to be seen", r.Result, causes, tt.notSeen)
			}
		})
	}
	wg.Wait()
}

func TestReportOmitsClientSuppliedText(t *testing.T) {
	t.Parallel()
	client := newScriptedClient(t, startSandbox(t), "plain")
	client.connect()
	secrets := []string{client.token, client.refresh, "private"}
	client.checkDomain("private.com")
	client.send("private/method", "")
	client.callTool("check_availability", `{"domains":"private","private":1}`)
	client.echo("private")
	client.do("private", client.base+"/mcp", http.Header{}, "private")
	client.version, client.token = "private", "private"
	client.listTools()

	for _, path := range []string{"/report", "/report.json"} {
		a := client.get(client.base + path)
		if !strings.Contains(a.body, "tools/call") {
			t.Errorf("%s lacks the call: %s", path, a.body)
		}
		for _, secret := range secrets {
			if strings.Contains(a.body, secret) {
				t.Errorf("%s holds %q", path, secret)
			}
		}
	}
}
