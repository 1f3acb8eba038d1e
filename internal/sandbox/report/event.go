package report

import (
	"crypto/sha256"
	"net/http"
	"time"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/mcpserver"
	"namebeta-mcp/internal/mcpserver/envelope"
)

// A Step is the endpoint that a request went to.
type Step string

// The steps, in the order of a new client's requests.
const (
	MCP              Step = "mcp"
	ResourceMetadata Step = "resource_metadata"
	ServerMetadata   Step = "server_metadata"
	Register         Step = "register"
	Authorize        Step = "authorize"
	Exchange         Step = "code_exchange"
	Refresh          Step = "refresh"
	OtherOAuth       Step = "other_oauth"
)

// A Fault is a change that a scenario made to an exchange.
type Fault string

// The faults.
const (
	FaultDelayed        Fault = "delayed"
	FaultDropped        Fault = "dropped"
	FaultHeaderRemoved  Fault = "header_removed"
	FaultSessionExpired Fault = "session_expired"

	FaultProgressStream  Fault = "progress_stream"
	FaultSplitStream     Fault = "split_stream"
	FaultMultilineStream Fault = "multiline_stream"
	FaultTruncatedStream Fault = "truncated_stream"
	FaultStalledStream   Fault = "stalled_stream"

	FaultWrongIssuer    Fault = "wrong_issuer"
	FaultWrongResource  Fault = "wrong_resource"
	FaultRefreshRevoked Fault = "refresh_revoked"
	FaultTokenOutage    Fault = "token_outage"
)

// An Event is one request and its response. Anyone who can reach the sandbox can read it, so it
// holds no token, argument or other client-supplied text.
type Event struct {
	Number     int       `json:"number"`
	StartTime  time.Time `json:"at"`
	EndTime    time.Time `json:"-"`
	Step       Step      `json:"step"`
	HTTPMethod string    `json:"http_method"`

	// Method is the JSON-RPC method, and Version the protocol version.
	Method  string `json:"method,omitempty"`
	Version string `json:"version,omitempty"`

	// Token is a fixed token, a prefix of any other token's hash, or empty.
	Token string `json:"token,omitempty"`

	// Status is zero if the connection was dropped.
	Status     int             `json:"status"`
	Reason     nberrors.Reason `json:"reason,omitempty"`
	OAuthError string          `json:"oauth_error,omitempty"`
	RetryAfter int             `json:"retry_after_seconds,omitzero"`
	Fault      Fault           `json:"fault,omitempty"`

	Evidence `json:"-"`
}

// Evidence is what the checks use and a report omits.
type Evidence struct {
	// Request is the same for a request and its retry. RequestID is that of the JSON-RPC id, and
	// zero for a notification.
	Request, RequestID Fingerprint

	// FixedToken marks a token that no client could refresh.
	FixedToken bool

	// VersionHeader is set if the request had MCP-Protocol-Version, and VersionsLimited if the
	// scenario serves only some protocol versions.
	VersionHeader, VersionsLimited bool

	// Disconnected is set if the client closed the connection before the response.
	Disconnected bool

	// IsError is set for a JSON-RPC error, and for a tool result with isError.
	IsError bool

	// Culprit names the header, parameter or argument for which the request was rejected.
	Culprit string

	// TypedArguments is set if a tool call had an argument that is not a string.
	TypedArguments bool

	// Cursor is set if a request had a cursor, and NextCursor if its result had one.
	Cursor, NextCursor bool

	// Session is the Mcp-Session-Id of the request, in a scenario that assigns one.
	Session SessionState

	// ResultEcho and ProgressEcho compare the argument of the echo tool with the previous tool
	// call's result and progress message. Cancellation says whether the client cancelled a
	// stalled call before this one. Each is empty where it does not apply.
	ResultEcho, ProgressEcho, Cancellation Result

	// PKCE and Resource are set if an OAuth request had those parameters.
	PKCE, Resource bool

	// Grant is the authorization code or refresh token that an OAuth step issued or redeemed.
	Grant Fingerprint

	// IssuedToken is the access token of a token response, in the format of [Event.Token].
	IssuedToken string

	// Scopes are those of a challenge or of an authorization request.
	Scopes []string
}

// A SessionState classifies the Mcp-Session-Id of a request.
type SessionState int

// The session states. The zero value means that the scenario has no sessions.
const (
	SessionAbsent SessionState = iota + 1
	SessionActive
	SessionExpired
)

// A Fingerprint is the hash of a value that an event must not hold.
type Fingerprint [sha256.Size]byte

// startsAfter reports whether the client could have read earlier's response before it sent e.
func (e *Event) startsAfter(earlier *Event) bool {
	return earlier != nil && !e.StartTime.Before(earlier.EndTime)
}

// isRetryOf reports whether e repeats the rejected request.
func (e *Event) isRetryOf(rejected *Event) bool {
	return e.Step == MCP && e.startsAfter(rejected) && e.Request == rejected.Request
}

// isAccepted reports whether e is an MCP message with a 2xx status.
func (e *Event) isAccepted() bool { return e.Step == MCP && e.Method != "" && e.Status/100 == 2 }

// isSuccessful reports whether e is an MCP request whose client was sent a whole result that is
// not an error.
func (e *Event) isSuccessful() bool {
	return e.isAccepted() && e.Status == http.StatusOK && !e.IsError && !e.Disconnected &&
		e.Fault != FaultTruncatedStream && e.Fault != FaultStalledStream
}

// isSuccessfulWithOAuth reports whether e succeeded with a token that the run issued.
func (e *Event) isSuccessfulWithOAuth() bool { return e.isSuccessful() && !e.FixedToken }

func (e *Event) isSuccessfulToolCall() bool { return e.isToolCall() && e.isSuccessful() }

func (e *Event) isToolCall() bool  { return e.Method == mcpserver.MethodCallTool }
func (e *Event) isHandshake() bool { return e.Method == "initialize" || e.Method == "server/discover" }
func (e *Event) isModern() bool    { return envelope.IsModern(e.Version) }
