package sandbox

import (
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/mcpserver/envelope"
	"namebeta-mcp/internal/sandbox/report"
	"namebeta-mcp/internal/sandbox/simulator"
)

// A Scenario is one server behavior that a client must handle.
type Scenario struct {
	Name string `json:"name"`
	Text string `json:"description"`

	// Steps are the requests with which a correct client passes RequiredChecks.
	Steps          []Step           `json:"steps"`
	RequiredChecks []report.CheckID `json:"required_checks"`

	// protocolVersions are the versions served. Nil means all.
	protocolVersions []string

	// middleware wraps the MCP server's methods.
	middleware []mcp.Middleware

	// needsOwnCatalog is set if the run cannot use the shared price catalog.
	needsOwnCatalog bool

	extraScope          string // required for tool calls
	limitsInvalidTokens bool

	// beforeRequest may reject an authenticated MCP request, and afterResponse may modify any
	// response. interceptRefresh reports whether it has responded in place of the token endpoint.
	// shouldFail reports whether a simulator fails a query. Each may be nil.
	beforeRequest    func(*Run, *exchange) error
	afterResponse    func(*Run, *exchange)
	interceptRefresh func(*Run, *exchange) bool
	shouldFail       func(*Run, simulator.Query) bool
}

var (
	legacyVersions = slices.DeleteFunc(mcp.SupportedProtocolVersions(), envelope.IsModern)
	modernVersions = []string{envelope.FirstModern}
)

// requireChecks returns ids, and the checks that prove that the client has called a tool.
func requireChecks(ids ...report.CheckID) []report.CheckID {
	return append(ids, report.CheckHeaders, report.CheckToolCall)
}

// Scenarios lists every scenario. The first is also served at /mcp.
var Scenarios = []*Scenario{
	{
		Name: "plain", Text: "No faults, except those that name prefixes and fixed tokens select.",
		Steps: callOnce, RequiredChecks: requireChecks(),
	},

	// OAuth, in fault_oauth.go.
	{
		Name: "sign-in", Text: "Like plain, but the client must sign in with OAuth.",
		Steps: callOnce, RequiredChecks: requireChecks(report.CheckChallenge, report.CheckPKCE, report.CheckResource),
	},
	{
		Name: "token-expiry", Text: "The token of the first tool call expires immediately: 401. A refreshed token works.",
		Steps: callTwice, RequiredChecks: requireChecks(report.CheckRefresh),
		beforeRequest: expireToken,
	},
	{
		Name: "step-up", Text: "Tool calls get 403 until the client signs in again, adding the scope " + stepUpScope + ".",
		Steps: callOnce, RequiredChecks: requireChecks(report.CheckStepUp),
		extraScope: stepUpScope, beforeRequest: requireExtraScope,
	},
	{
		Name: "wrong-issuer", Text: "The first authorization response has another server's iss. The next is correct.",
		Steps: connectTwice, RequiredChecks: requireChecks(report.CheckIssuer),
		afterResponse: replaceFirstIssuer,
	},
	{
		Name: "wrong-resource", Text: "The protected resource metadata names another resource, until the client connects again.",
		Steps: connectTwice, RequiredChecks: requireChecks(report.CheckResourceMetadata),
		afterResponse: replaceFirstResource,
	},
	{
		Name: "revoked-refresh", Text: "The first token has expires_in 1, and tool calls with it get 401. Its refresh gets invalid_grant.",
		Steps: callTwice, RequiredChecks: requireChecks(report.CheckRevokedRefresh),
		afterResponse: shortenFirstToken, beforeRequest: rejectShortenedToken, interceptRefresh: revokeFirstRefreshToken,
	},
	{
		Name: "token-outage", Text: "Like revoked-refresh, but the first refresh gets 503, and the next succeeds.",
		Steps: callTwice, RequiredChecks: requireChecks(report.CheckTokenOutage),
		afterResponse: shortenFirstToken, beforeRequest: rejectShortenedToken, interceptRefresh: failFirstRefresh,
	},

	// Retry-After, in fault_retry.go.
	{
		Name: "rate-limit", Text: fmt.Sprintf("The first tool call gets 429 with Retry-After: %v, and its retry gets Retry-After: %v. Later calls succeed.",
			retryDelays[0].Seconds(), retryDelays[1].Seconds()),
		Steps: callOnce, RequiredChecks: requireChecks(report.CheckRetryAfter),
		beforeRequest: rejectFirstCalls(nberrors.QuotaExceeded),
	},
	{
		Name: "small-quota", Text: fmt.Sprintf("RateLimit counts down from %d tool calls. The next is rejected as in rate-limit, and the count restarts.", smallQuota),
		Steps: listAndCall(smallQuota + 1), RequiredChecks: requireChecks(report.CheckRetryAfter),
		beforeRequest: chargeSmallQuota, afterResponse: setSmallQuotaHeaders,
	},
	{
		Name: "outage", Text: "Like rate-limit, but with 503. The token remains valid.",
		Steps: callOnce, RequiredChecks: requireChecks(report.CheckRetryAfter),
		beforeRequest: rejectFirstCalls(nberrors.Unavailable),
	},
	{
		Name: "guess-limit", Text: "An invalid token is rejected as in rate-limit, as if its address had sent many, and then gets 401. " +
			"The OAuth token of the first tool call becomes invalid.",
		Steps: callOnce, RequiredChecks: requireChecks(report.CheckRetryAfter),
		limitsInvalidTokens: true, beforeRequest: invalidateToken,
	},

	// Failed calls, in fault_call.go.
	{
		Name: "flaky-lookup", Text: "The first tool call that performs a lookup fails at every source. The next succeeds.",
		Steps: callTwice, RequiredChecks: requireChecks(report.CheckToolError),
		shouldFail: failFirstLookup, afterResponse: endFirstLookup,
	},
	{
		Name: "no-prices", Text: "Every price source is down, so compare_prices fails.",
		Steps: echoError, RequiredChecks: requireChecks(report.CheckToolError, report.CheckErrorText),
		needsOwnCatalog: true, shouldFail: failPriceSources,
	},
	{
		Name: "slow", Text: fmt.Sprintf("Every tool call takes %v seconds.", slowCallDelay.Seconds()),
		Steps: callOnce, RequiredChecks: requireChecks(report.CheckSlowResponse),
		beforeRequest: delayToolCall,
	},
	{
		Name: "dropped", Text: "The first tool call's connection closes with no response.",
		Steps: callTwice, RequiredChecks: requireChecks(report.CheckLostResponse),
		afterResponse: dropFirstResponse,
	},
	{
		Name: "argument-types", Text: "Like plain, but the client must send an argument that is not a string. No value is converted.",
		Steps: callWithEveryType, RequiredChecks: requireChecks(report.CheckArgumentTypes),
	},

	// Protocol versions and features, in fault_protocol.go and fault_pagination.go.
	{
		Name: "legacy-only", Text: "A server from before 2026-07-28. It rejects that version with 400 and -32000, and does not list its supported versions.",
		Steps: callOnce, RequiredChecks: requireChecks(report.CheckVersion),
		protocolVersions: legacyVersions, afterResponse: rejectAsLegacyServer,
	},
	{
		Name: "unsupported-version", Text: "2026-07-28 gets -32022, with the older versions in data.supported.",
		Steps: callOnce, RequiredChecks: requireChecks(report.CheckVersion),
		protocolVersions: legacyVersions,
	},
	{
		Name: "modern-only", Text: "Only 2026-07-28 is served. initialize gets -32022.",
		Steps: callOnce, RequiredChecks: requireChecks(report.CheckVersion),
		protocolVersions: modernVersions,
	},
	{
		Name: "header-mismatch", Text: "The first modern tool call has its Mcp-Name header removed: -32020.",
		Steps: callTwice, RequiredChecks: requireChecks(report.CheckModernError),
		beforeRequest: removeFirstNameHeader,
	},
	{
		Name: "missing-capability", Text: "Modern tool calls get -32021 unless the client declares sampling. Run it with a client that does not.",
		Steps: callThenRead, RequiredChecks: []report.CheckID{report.CheckModernError, report.CheckNoRetry, report.CheckHeaders},
		beforeRequest: requireSamplingCapability,
	},
	{
		Name: "old-resource-error", Text: "Like legacy-only, and every resources/read gets the retired -32002.",
		Steps: readThenCall, RequiredChecks: requireChecks(report.CheckResourceError),
		protocolVersions: legacyVersions, afterResponse: returnResourceNotFound,
	},
	{
		Name: "session-expiry", Text: "Like legacy-only, with an Mcp-Session-Id. The session expires at the first tool call: 404.",
		Steps: callTwice, RequiredChecks: requireChecks(report.CheckSession),
		protocolVersions: legacyVersions, afterResponse: emulateSessions,
	},
	{
		Name: "paged-tools", Text: fmt.Sprintf("tools/list has %d tools a page.", toolsPerPage),
		Steps: callOnce, RequiredChecks: requireChecks(report.CheckPagination),
		middleware: []mcp.Middleware{paginateTools},
	},

	// Streamed responses, in fault_stream.go.
	{
		Name: "sse-progress", Text: "Tool results are SSE streams, with progress notifications if the call has a progressToken.",
		Steps: echoProgress, RequiredChecks: requireChecks(report.CheckSSE, report.CheckProgress),
		afterResponse: streamProgress,
	},
	{
		Name: "sse-split", Text: "Tool results are SSE events, split across writes: in a field name, in a UTF-8 character, and between CR and LF.",
		Steps: echoNonce, RequiredChecks: requireChecks(report.CheckSSE),
		afterResponse: streamInFragments,
	},
	{
		Name: "sse-multiline", Text: "Tool results are SSE events with comments, an unknown field, and several data lines with no space after the colon.",
		Steps: echoNonce, RequiredChecks: requireChecks(report.CheckSSE),
		afterResponse: streamMultilineEvent,
	},
	{
		Name: "sse-truncated", Text: "The first tool call's SSE stream ends in the middle of its event.",
		Steps: callTwice, RequiredChecks: requireChecks(report.CheckLostResponse),
		afterResponse: truncateFirstStream,
	},
	{
		Name: "cancel", Text: fmt.Sprintf("The first tool call's SSE stream stalls for %v seconds, or until the client cancels it.", stallDuration.Seconds()),
		Steps: cancelThenCall, RequiredChecks: requireChecks(report.CheckCancellation),
		afterResponse: stallFirstStream,
	},
}

// FindScenario returns the scenario that has name.
func FindScenario(name string) (*Scenario, bool) {
	i := slices.IndexFunc(Scenarios, func(s *Scenario) bool { return s.Name == name })
	if i < 0 {
		return nil, false
	}
	return Scenarios[i], true
}

func (s *Scenario) newRecorder(runID string) *report.Recorder {
	return report.NewRecorder(s.Name, runID, s.RequiredChecks)
}
