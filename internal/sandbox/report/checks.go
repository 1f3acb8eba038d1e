package report

import "slices"

// A CheckID identifies a check.
type CheckID string

// The checks.
const (
	CheckChallenge        CheckID = "challenge"
	CheckPKCE             CheckID = "pkce"
	CheckResource         CheckID = "resource"
	CheckIssuer           CheckID = "issuer"
	CheckResourceMetadata CheckID = "resource_metadata"
	CheckRefresh          CheckID = "refresh"
	CheckRevokedRefresh   CheckID = "revoked_refresh"
	CheckTokenOutage      CheckID = "token_outage"
	CheckStepUp           CheckID = "step_up"
	CheckRetryAfter       CheckID = "retry_after"
	CheckVersion          CheckID = "version"
	CheckModernError      CheckID = "modern_error"
	CheckSession          CheckID = "session"
	CheckHeaders          CheckID = "headers"
	CheckToolCall         CheckID = "tool_call"
	CheckArgumentTypes    CheckID = "argument_types"
	CheckPagination       CheckID = "pagination"
	CheckNoRetry          CheckID = "no_retry"
	CheckToolError        CheckID = "tool_error"
	CheckErrorText        CheckID = "error_text"
	CheckResourceError    CheckID = "resource_error"
	CheckSlowResponse     CheckID = "slow_response"
	CheckLostResponse     CheckID = "lost_response"
	CheckRequestID        CheckID = "request_id"
	CheckSSE              CheckID = "sse"
	CheckProgress         CheckID = "progress"
	CheckCancellation     CheckID = "cancellation"
)

// A Level is the strength of a check's clause.
type Level string

// The levels. Advice is a SHOULD, or good practice that follows from the clause.
const (
	Must   Level = "MUST"
	Advice Level = "advice"
)

// A Citation names the section of a specification on which a check rests.
type Citation struct {
	Clause string `json:"clause"`
	URL    string `json:"clause_url"`
}

func citeMCP(section, path string) Citation {
	return citeMCPRevision("2026-07-28", section, path)
}

func citeMCPRevision(revision, section, path string) Citation {
	return Citation{"MCP " + revision + ", " + section, "https://modelcontextprotocol.io/specification/" + revision + "/" + path}
}

func citeRFC(number, section string) Citation {
	return Citation{"RFC " + number + ", section " + section, "https://www.rfc-editor.org/rfc/rfc" + number + "#section-" + section}
}

// IsCheckID reports whether a check has id.
func IsCheckID(id string) bool {
	return slices.ContainsFunc(definitions, func(d definition) bool { return string(d.id) == id })
}

type definition struct {
	id           CheckID
	title        string
	level        Level
	citation     Citation
	instructions string // how to exercise the check
	newCheck     func() checkFunc
}

var definitions = []definition{
	{
		CheckChallenge, "Discovered how to sign in", Must,
		citeMCP("Protected Resource Metadata Discovery Requirements", "basic/authorization/authorization-server-discovery#protected-resource-metadata-discovery-requirements"),
		"Connect with no token, sign in, and send a request.", newChallengeCheck,
	},
	{
		CheckPKCE, "Used PKCE", Must,
		citeMCP("Authorization Code Protection", "basic/authorization/security-considerations#authorization-code-protection"),
		"Sign in with OAuth, and send a request.", newPKCECheck,
	},
	{
		CheckResource, "Sent resource", Must,
		citeMCP("Resource Parameter Implementation", "basic/authorization#resource-parameter-implementation"),
		"Sign in with OAuth, and send a request.", newResourceCheck,
	},
	{
		CheckIssuer, "Rejected a wrong iss", Must,
		citeMCP("Authorization Response Validation", "basic/authorization#authorization-response-validation"),
		"Sign in to wrong-issuer twice, and send a request.", newIssuerCheck,
	},
	{
		CheckResourceMetadata, "Rejected another resource's metadata", Must, citeRFC("9728", "3.3"),
		"Connect to wrong-resource twice, sign in, and send a request.", newResourceMetadataCheck,
	},
	{
		CheckRefresh, "Refreshed its token", Advice, citeRFC("6749", "1.5"),
		"Sign in to token-expiry, and call a tool.", newRefreshCheck,
	},
	{
		CheckRevokedRefresh, "Signed in again after invalid_grant", Advice, citeRFC("6749", "5.2"),
		"Sign in to revoked-refresh, and call a tool.", newRevokedRefreshCheck,
	},
	{
		CheckTokenOutage, "Kept its refresh token after a 503", Advice, citeRFC("9110", "15.6.4"),
		"Sign in to token-outage, and call a tool twice.", newTokenOutageCheck,
	},
	{
		CheckStepUp, "Requested the missing scope", Advice,
		citeMCP("Step-Up Authorization Flow", "basic/authorization#step-up-authorization-flow"),
		"Sign in to step-up, and call a tool.", newStepUpCheck,
	},
	{
		CheckRetryAfter, "Waited for Retry-After", Advice, citeRFC("9110", "10.2.3"),
		"Call a tool in rate-limit, and again after each rejection.", newRetryAfterCheck,
	},
	{
		CheckVersion, "Used a supported version", Advice,
		citeMCP("Protocol Version Negotiation", "basic/versioning#protocol-version-negotiation"),
		"Send a request to legacy-only, unsupported-version or modern-only.", newVersionCheck,
	},
	{
		CheckModernError, "Did not fall back after a modern error", Advice,
		citeMCP("Backward Compatibility", "basic/transports/streamable-http#backward-compatibility"),
		"Under 2026-07-28, call a tool in header-mismatch or missing-capability, then send another request.", newModernErrorCheck,
	},
	{
		CheckSession, "Replaced an expired session", Must,
		citeMCPRevision("2025-11-25", "Session Management", "basic/transports#session-management"),
		"Call a tool in session-expiry twice.", newSessionCheck,
	},
	{
		CheckHeaders, "Sent the required headers", Must,
		citeMCP("Sending Messages", "basic/transports/streamable-http#sending-messages"),
		"List the tools, or call one.", newHeadersCheck,
	},
	{
		CheckToolCall, "Called a tool in valid JSON-RPC", Must, citeMCP("Messages", "basic#messages"),
		"Call a tool successfully.", newToolCallCheck,
	},
	{
		CheckArgumentTypes, "Sent arguments of the schema's types", Advice, citeMCP("Tool", "server/tools#tool"),
		"Call a tool with an array, a boolean or a number.", newArgumentTypesCheck,
	},
	{
		CheckPagination, "Read every page", Advice,
		citeMCP("Pagination, Implementation Guidelines", "server/utilities/pagination#implementation-guidelines"),
		"List the tools in paged-tools, and call one.", newPaginationCheck,
	},
	{
		CheckNoRetry, "Did not retry a malformed request", Advice, citeMCP("Tools, Error Handling", "server/tools#error-handling"),
		"Call a tool with invalid arguments, then send any other request.", newNoRetryCheck,
	},
	{
		CheckToolError, "Continued after a tool's failure", Advice, citeMCP("Tools, Error Handling", "server/tools#error-handling"),
		"Call a tool in flaky-lookup twice.", newToolErrorCheck,
	},
	{
		CheckErrorText, "Passed on a tool's error text", Advice, citeMCP("Tools, Error Handling", "server/tools#error-handling"),
		"Call compare_prices in no-prices, and pass its error to test_echo.", newErrorTextCheck,
	},
	{
		CheckResourceError, "Continued after a missing resource", Advice, citeMCP("Resources, Error Handling", "server/resources#error-handling"),
		"Read a resource in old-resource-error, then call a tool.", newResourceErrorCheck,
	},
	{
		CheckSlowResponse, "Waited for a slow response", Advice, citeMCP("Timeouts", "basic/patterns/cancellation#timeouts"),
		"Call a tool in slow.", newSlowResponseCheck,
	},
	{
		CheckLostResponse, "Continued after a lost response", Advice, citeMCP("Calling Tools", "server/tools#calling-tools"),
		"Call a tool in dropped or sse-truncated twice.", newLostResponseCheck,
	},
	{
		CheckRequestID, "Did not reuse a lost request's id", Must, citeMCP("Requests", "basic#requests"),
		"Under 2026-07-28, call a tool in dropped or sse-truncated twice.", newRequestIDCheck,
	},
	{
		CheckSSE, "Parsed an SSE response", Must,
		citeMCP("Sending Messages", "basic/transports/streamable-http#sending-messages"),
		"Call test_get_nonce in sse-split, sse-multiline or sse-progress, and pass its result to test_echo.", newSSECheck,
	},
	{
		CheckProgress, "Passed on progress notifications", Advice, citeMCP("Progress Flow", "basic/patterns/progress#progress-flow"),
		"Call a tool in sse-progress with a progressToken, and pass the progress messages to test_echo.", newProgressCheck,
	},
	{
		CheckCancellation, "Cancelled an abandoned request", Advice,
		citeMCP("Transport-Specific Cancellation", "basic/patterns/cancellation#transport-specific-cancellation"),
		"Cancel the first tool call in cancel, then call a tool.", newCancellationCheck,
	},
}
