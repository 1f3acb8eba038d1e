package errors

import (
	"net/http"
	"slices"
)

// Reason is the stable name of a class of error.
type Reason string

// Request errors: the request is rejected before a method runs.
const (
	TokenMissing         Reason = "token_missing"
	TokenInvalid         Reason = "token_invalid"
	TokenExpired         Reason = "token_expired"
	ScopeMissing         Reason = "scope_missing"
	ForeignOrigin        Reason = "foreign_origin"
	ForeignHost          Reason = "foreign_host"
	MethodNotAllowed     Reason = "method_not_allowed"
	NotAcceptable        Reason = "not_acceptable"
	BodyTooSlow          Reason = "body_too_slow"
	BodyTooLarge         Reason = "body_too_large"
	UnsupportedMediaType Reason = "unsupported_media_type"
	QuotaExceeded        Reason = "quota_exceeded"
	TooManyInvalidTokens Reason = "too_many_guesses"
	Unavailable          Reason = "unavailable"
	InvalidJSON          Reason = "invalid_json"
	InvalidMessage       Reason = "invalid_message"
	TooDeep              Reason = "too_deep"
	Batch                Reason = "batch"
	InvalidRequest       Reason = "invalid_request"
	HeaderMismatch       Reason = "header_mismatch"
	UnsupportedVersion   Reason = "unsupported_version"
)

// Method errors.
const (
	CapabilityMissing Reason = "capability_missing"
	MethodNotFound    Reason = "method_not_found"
	InvalidParams     Reason = "invalid_params"
	ResourceNotFound  Reason = "resource_not_found"
	UnknownTool       Reason = "unknown_tool"
	Internal          Reason = "internal"
)

// Tool errors.
const (
	InvalidArguments  Reason = "invalid_arguments"
	InvalidDomain     Reason = "invalid_domain"
	LookupFailed      Reason = "lookup_failed"
	PricesUnavailable Reason = "prices_unavailable"
)

// Entry describes how one reason is reported and how a caller recovers.
type Entry struct {
	Reason Reason
	// Legacy and Modern are the formats before and from revision 2026-07-28.
	// The zero WireFormat means that the reason does not occur in that revision.
	Legacy, Modern WireFormat
	// Text is the default message.
	Text string
	// Retryable is true if the same request may succeed later.
	Retryable bool
	// Condition and Remediation are Markdown sentences for docs/errors.md.
	Condition, Remediation string
}

// WireFormat is the encoding of an error in a response.
type WireFormat struct {
	// Status is the HTTP status.
	Status int
	// Code is the JSON-RPC error code. Zero means a tool result with isError.
	Code int
}

// InResult reports whether the error is encoded as a tool result with isError.
func (f WireFormat) InResult() bool { return f == inResult }

// GetWireFormat returns the entry's format for a modern or a legacy request.
func (e Entry) GetWireFormat(modern bool) WireFormat {
	if modern || e.Legacy == (WireFormat{}) {
		return e.Modern
	}
	return e.Legacy
}

// Catalogue returns every entry, in the order of docs/errors.md.
func Catalogue() []Entry { return slices.Clone(catalogue) }

// Entry returns the reason's entry, or Internal's for a reason that has none.
func (r Reason) Entry() Entry {
	if i := slices.IndexFunc(catalogue, func(e Entry) bool { return e.Reason == r }); i >= 0 {
		return catalogue[i]
	}
	return Internal.Entry()
}

var inResult = WireFormat{Status: http.StatusOK}

// defineHTTPError sets the formats of an error that has an HTTP status. Revision
// 2026-07-28 retires -32000 and requires application codes outside the reserved
// range, so the modern code equals the status.
func defineHTTPError(status int, e Entry) Entry {
	e.Legacy, e.Modern = WireFormat{status, -32000}, WireFormat{status, status}
	return e
}

// defineBadRequest sets status 400 and code in every revision.
func defineBadRequest(code int, e Entry) Entry {
	e.Legacy = WireFormat{http.StatusBadRequest, code}
	e.Modern = e.Legacy
	return e
}

// defineMethodError sets code, with status 200 in legacy revisions.
func defineMethodError(code, modernStatus int, e Entry) Entry {
	e.Legacy, e.Modern = WireFormat{http.StatusOK, code}, WireFormat{modernStatus, code}
	return e
}

// defineToolError encodes the error as a tool result, which the model can read.
func defineToolError(e Entry) Entry {
	e.Legacy, e.Modern = inResult, inResult
	return e
}

var catalogue = []Entry{
	defineHTTPError(http.StatusUnauthorized, Entry{
		Reason:      TokenMissing,
		Text:        "Unauthorized: a bearer token is required",
		Condition:   "The request has no `Authorization: Bearer` header.",
		Remediation: "Send an access key, or follow `resource_metadata` in `WWW-Authenticate` to sign in.",
	}),
	defineHTTPError(http.StatusUnauthorized, Entry{
		Reason:      TokenInvalid,
		Text:        "Unauthorized: the token is not valid",
		Condition:   "The token is unknown, revoked or issued for another audience.",
		Remediation: "Get a new key, or sign in again.",
	}),
	defineHTTPError(http.StatusUnauthorized, Entry{
		Reason:      TokenExpired,
		Text:        "Unauthorized: the token has expired",
		Condition:   "The token has expired.",
		Remediation: "Refresh the token and send the request again.",
	}),
	defineHTTPError(http.StatusForbidden, Entry{
		Reason:      ScopeMissing,
		Text:        "Forbidden: the token lacks a required scope",
		Condition:   "The token is valid but lacks the scope.",
		Remediation: "Sign in again, requesting the `scope` in `WWW-Authenticate`.",
	}),
	defineHTTPError(http.StatusForbidden, Entry{
		Reason:      ForeignOrigin,
		Text:        "Forbidden: this Origin is not allowed",
		Condition:   "A browser sent the request from a page whose origin is not allowed.",
		Remediation: "Ask the operator to allow the origin.",
	}),
	defineHTTPError(http.StatusForbidden, Entry{
		Reason:      ForeignHost,
		Text:        "Forbidden: this Host is not allowed",
		Condition:   "`Host` is not the public URL's, a loopback name or an allowed host.",
		Remediation: "Use the public URL, or ask the operator to correct it.",
	}),
	defineHTTPError(http.StatusMethodNotAllowed, Entry{
		Reason:      MethodNotAllowed,
		Text:        "Method not allowed.",
		Condition:   "The HTTP method is not POST. There is no SSE stream and no MCP session.",
		Remediation: "Use only POST.",
	}),
	defineHTTPError(http.StatusNotAcceptable, Entry{
		Reason:      NotAcceptable,
		Text:        "Not Acceptable: Client must accept both application/json and text/event-stream",
		Condition:   "`Accept` does not list both types. `*/*` matches neither.",
		Remediation: "Send `Accept: application/json, text/event-stream`.",
	}),
	defineHTTPError(http.StatusRequestTimeout, Entry{
		Reason: BodyTooSlow, Retryable: true,
		Text:        "Request Timeout: Request body did not arrive in time",
		Condition:   "The body was incomplete at the read timeout.",
		Remediation: "Send the request again, on a new connection.",
	}),
	defineHTTPError(http.StatusRequestEntityTooLarge, Entry{
		Reason:      BodyTooLarge,
		Text:        "Payload Too Large: Request body must not exceed 65536 bytes",
		Condition:   "The body, or a line on stdio, exceeds 64 KiB.",
		Remediation: "Send a smaller message.",
	}),
	defineHTTPError(http.StatusUnsupportedMediaType, Entry{
		Reason:      UnsupportedMediaType,
		Text:        "Unsupported Media Type: Content-Type must be application/json",
		Condition:   "`Content-Type` is missing or is not JSON.",
		Remediation: "Send `Content-Type: application/json`.",
	}),
	defineHTTPError(http.StatusTooManyRequests, Entry{
		Reason: QuotaExceeded, Retryable: true,
		Text:        "Too Many Requests: the account's quota is used up",
		Condition:   "The account has reached its limit for the minute or for the UTC day.",
		Remediation: "Wait for `Retry-After` seconds. The rejected call is not charged.",
	}),
	defineHTTPError(http.StatusTooManyRequests, Entry{
		Reason: TooManyInvalidTokens, Retryable: true,
		Text:        "Too Many Requests: too many invalid tokens from this address",
		Condition:   "The token is not valid, and the address has sent many such tokens.",
		Remediation: "Send a valid token, which is never rate limited by address.",
	}),
	defineHTTPError(http.StatusServiceUnavailable, Entry{
		Reason: Unavailable, Retryable: true,
		Text:        "Service Unavailable: the request can't be authorized just now. Try again shortly.",
		Condition:   "The server's store or its identity provider is unavailable.",
		Remediation: "Keep the token, and wait for `Retry-After` seconds.",
	}),
	defineBadRequest(-32700, Entry{
		Reason:      InvalidJSON,
		Text:        "Parse error: Invalid JSON",
		Condition:   "The body is empty, is not JSON, or has trailing data.",
		Remediation: "Correct the request.",
	}),
	defineBadRequest(-32700, Entry{
		Reason:      InvalidMessage,
		Text:        "Parse error: Invalid JSON-RPC message",
		Condition:   "The body is JSON but not JSON-RPC 2.0. An `id` must be a string or an integer.",
		Remediation: "Correct the request.",
	}),
	defineBadRequest(-32700, Entry{
		Reason:      TooDeep,
		Text:        "Parse error: JSON must not nest deeper than 64 levels",
		Condition:   "Arrays and objects are nested more than 64 levels deep.",
		Remediation: "Correct the request.",
	}),
	defineBadRequest(-32600, Entry{
		Reason:      Batch,
		Text:        "Invalid Request: batches are not supported",
		Condition:   "The body is an array.",
		Remediation: "Send one message in each request.",
	}),
	defineBadRequest(-32600, Entry{
		Reason:      InvalidRequest,
		Text:        "Invalid Request",
		Condition:   "A notification has an `id`. On stdio also: a legacy request before `initialize`, a second `initialize`, or an `id` still in use.",
		Remediation: "Correct the request.",
	}),
	{
		Reason:      HeaderMismatch,
		Modern:      WireFormat{http.StatusBadRequest, -32020},
		Text:        "Header mismatch: the MCP headers must repeat the body",
		Condition:   "`MCP-Protocol-Version`, `Mcp-Method`, `Mcp-Name` or `Mcp-Param-*` is missing, malformed or different from the body.",
		Remediation: "Correct the header that the message names.",
	},
	defineBadRequest(-32022, Entry{
		Reason:      UnsupportedVersion,
		Text:        "Unsupported protocol version",
		Condition:   "The server does not support the version in `data.requested`.",
		Remediation: "Send the request again with a version from `data.supported`.",
	}),
	{
		Reason:      CapabilityMissing,
		Modern:      WireFormat{http.StatusBadRequest, -32021},
		Text:        "Missing required client capability",
		Condition:   "The call needs a capability that the client did not declare. Only the sandbox has such tools.",
		Remediation: "Declare what `data.requiredCapabilities` lists.",
	},
	defineMethodError(-32601, http.StatusNotFound, Entry{
		Reason:      MethodNotFound,
		Text:        "Method not found",
		Condition:   "The method does not exist, or belongs to a feature that is not supported, such as resource subscriptions.",
		Remediation: "Use only what the server's capabilities list.",
	}),
	defineMethodError(-32602, http.StatusBadRequest, Entry{
		Reason:      InvalidParams,
		Text:        "Invalid params",
		Condition:   "`params` is missing or is malformed, a cursor is invalid, or a modern request lacks a required `_meta` field.",
		Remediation: "Correct the request.",
	}),
	defineMethodError(-32602, http.StatusBadRequest, Entry{
		Reason:      ResourceNotFound,
		Text:        "Resource not found",
		Condition:   "There is no resource at `data.uri`.",
		Remediation: "Use a URI from `resources/list`.",
	}),
	{
		Reason:      UnknownTool,
		Legacy:      inResult,
		Modern:      WireFormat{http.StatusBadRequest, -32602},
		Text:        "MCP error -32602: Tool <name> not found",
		Condition:   "There is no tool of that name.",
		Remediation: "Use a name from `tools/list`.",
	},
	defineMethodError(-32603, http.StatusOK, Entry{
		Reason:      Internal,
		Text:        "Internal error",
		Condition:   "An unexpected error occurred in the server.",
		Remediation: "Give the operator `data.request_id`, which identifies the log record.",
	}),
	defineToolError(Entry{
		Reason:      InvalidArguments,
		Text:        "MCP error -32602: Input validation error: Invalid arguments for tool <name>: <message> at <path>",
		Condition:   "The arguments violate the tool's input schema. The text has one line per violation.",
		Remediation: "Correct the arguments.",
	}),
	defineToolError(Entry{
		Reason:      InvalidDomain,
		Text:        "Invalid domain format",
		Condition:   "No input contains a domain name under a TLD that exists.",
		Remediation: "Correct the name.",
	}),
	defineToolError(Entry{
		Reason: LookupFailed, Retryable: true,
		Text:        "The lookup failed. Try again shortly.",
		Condition:   "DNS or a registry did not respond. The text says which.",
		Remediation: "Try again, after `retry_after_seconds` if it is given.",
	}),
	defineToolError(Entry{
		Reason: PricesUnavailable, Retryable: true,
		Text:        "No price source answered. Try again shortly.",
		Condition:   "The prices or exchange rates that the call needs are unavailable.",
		Remediation: "Try again, after `retry_after_seconds` if it is given.",
	}),
}
