package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"namebeta-mcp/auth"
	"namebeta-mcp/internal/config"
	"namebeta-mcp/internal/httpx"
	"namebeta-mcp/internal/mcpserver"
	"namebeta-mcp/internal/mcpserver/envelope"
	"namebeta-mcp/internal/sandbox/report"
)

// unrecognized replaces any client-supplied value that is not a known one.
const unrecognized = "other"

// An exchange is one request to a run, and its buffered response.
type exchange struct {
	request  *http.Request
	response *httpx.ResponseBuffer
	event    report.Event

	// send writes response to writer. A scenario may replace it.
	send   func()
	writer http.ResponseWriter

	message       envelope.Message
	params        messageParams
	progressToken jsontext.Value
	principal     auth.Principal

	output             toolOutput
	issuedRefreshToken report.Fingerprint
}

// messageParams holds the parameters that scenarios and checks read, for any method.
type messageParams struct {
	ProtocolVersion string         `json:"protocolVersion"`
	URI             string         `json:"uri"`
	Cursor          string         `json:"cursor"`
	Arguments       jsontext.Value `json:"arguments"`
	InputResponses  jsontext.Value `json:"inputResponses"`
	RequestID       any            `json:"requestId"` // a string or a number
	Meta            struct {
		ProgressToken jsontext.Value            `json:"progressToken"`
		Capabilities  map[string]jsontext.Value `json:"io.modelcontextprotocol/clientCapabilities"`
	} `json:"_meta"`
}

type exchangeKey struct{}

func getExchange(r *http.Request) *exchange { return r.Context().Value(exchangeKey{}).(*exchange) }

// newExchange parses r, and restores its body for the server.
func newExchange(w http.ResponseWriter, r *http.Request, path string) *exchange {
	ex := &exchange{response: httpx.NewResponseBuffer(w), writer: w}
	ex.send = ex.response.Send
	ex.event.StartTime, ex.event.HTTPMethod = time.Now(), unrecognized
	if slices.Contains([]string{http.MethodGet, http.MethodPost, http.MethodDelete}, r.Method) {
		ex.event.HTTPMethod = r.Method
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, envelope.MaxBytes+1))
	var rest io.Reader = r.Body
	if err != nil {
		rest = errorReader{err}
	}
	ex.request = r.WithContext(context.WithValue(r.Context(), exchangeKey{}, ex))
	ex.request.Body = io.NopCloser(io.MultiReader(bytes.NewReader(body), rest))

	switch {
	case strings.TrimSuffix(path, "/") == config.MCPPath:
		ex.parseMessage(body)
	case strings.Contains(path, auth.MetadataPath):
		ex.event.Step = report.ResourceMetadata
	case strings.Contains(path, "/.well-known/"):
		ex.event.Step = report.ServerMetadata
	default:
		ex.parseOAuthRequest(path, body)
	}
	return ex
}

// An errorReader returns the error that ended a request body.
type errorReader struct{ err error }

func (r errorReader) Read([]byte) (int, error) { return 0, r.err }

func (ex *exchange) parseMessage(body []byte) {
	e, header := &ex.event, ex.request.Header
	e.Step = report.MCP
	ex.message, _ = envelope.Parse(body) // the server rejects a malformed message
	if json.Unmarshal(ex.message.Params, &ex.params) != nil {
		// Decoding stops at the first error, so only the raw text identifies the request.
		ex.params.Arguments = ex.message.Params
	}

	if e.Method = ex.message.Method; e.Method != "" && !mcpserver.IsKnownMethod(e.Method) {
		e.Method = unrecognized
	}
	headerVersion := header.Get("Mcp-Protocol-Version")
	e.VersionHeader, e.Version = headerVersion != "", cmp.Or(ex.message.Version, ex.params.ProtocolVersion, headerVersion)
	if _, err := time.Parse(time.DateOnly, e.Version); err != nil && e.Version != "" {
		e.Version = unrecognized
	}

	if _, token, _ := strings.Cut(header.Get("Authorization"), " "); isFixedToken(token) {
		e.Token, e.FixedToken = token, true
	} else {
		e.Token = abbreviateToken(token)
	}
	e.Cursor, e.TypedArguments = ex.params.Cursor != "", ex.isToolCall() && hasNonStringMember(ex.params.Arguments)

	// A retry has a new id, and may have a new progress token or trace in _meta.
	ex.progressToken, ex.params.Meta.ProgressToken = ex.params.Meta.ProgressToken, nil
	if e.Method != "" {
		body = fmt.Appendf(nil, "%q %q %q %q", ex.message.Method, ex.message.Name, ex.message.Version, ex.params)
	}
	e.Request = sha256.Sum256(body)
	if ex.message.ID.IsValid() {
		e.RequestID = computeFingerprint(fmt.Sprintf("%#v", ex.message.ID.Raw()))
	}
}

func computeFingerprint(value string) report.Fingerprint { return sha256.Sum256([]byte(value)) }

// abbreviateToken returns a prefix of the hash of token, or "" if token is empty.
func abbreviateToken(token string) string {
	if token == "" {
		return ""
	}
	sum := computeFingerprint(token)
	return "#" + hex.EncodeToString(sum[:4])
}

func hasNonStringMember(object jsontext.Value) bool {
	var members map[string]jsontext.Value
	_ = json.Unmarshal(object, &members) // any other value has no members
	for _, value := range members {
		if value.Kind() != '"' {
			return true
		}
	}
	return false
}

func (ex *exchange) parseOAuthRequest(path string, body []byte) {
	form, _ := url.ParseQuery(ex.request.URL.RawQuery + "&" + string(body)) // returns the valid parameters despite an error
	e := &ex.event
	e.Resource = form.Get("resource") != ""
	path = strings.TrimPrefix(path, "/oauth") // the endpoints are also served without it
	switch grant := form.Get("grant_type"); {
	case path == "/register":
		e.Step = report.Register
	case path == "/authorize":
		e.Step, e.Scopes = report.Authorize, filterKnownScopes(form.Get("scope"))
		e.PKCE = form.Get("code_challenge") != "" && form.Get("code_challenge_method") == "S256"
	case path == "/token" && grant == "authorization_code":
		e.Step, e.PKCE = report.Exchange, form.Get("code_verifier") != ""
		e.Grant = computeFingerprint(form.Get("code"))
	case path == "/token" && grant == "refresh_token":
		e.Step, e.Grant = report.Refresh, computeFingerprint(form.Get("refresh_token"))
	default:
		e.Step = report.OtherOAuth
	}
}

// filterKnownScopes returns the server's scopes that occur in a space-separated list.
func filterKnownScopes(list string) []string {
	return slices.DeleteFunc([]string{auth.Scope, stepUpScope}, func(scope string) bool {
		return !slices.Contains(strings.Fields(list), scope)
	})
}

func (ex *exchange) replaceBody(body []byte) {
	ex.response.Body.Reset()
	ex.response.Body.Write(body)
}

// sleep returns after delay, or when the client disconnects.
func (ex *exchange) sleep(delay time.Duration) {
	select {
	case <-time.After(delay):
	case <-ex.request.Context().Done():
	}
}

// hasToolResponse reports whether the server has responded to a tool call with 200.
func (ex *exchange) hasToolResponse() bool {
	return ex.isToolCall() && ex.event.Status == http.StatusOK
}

func (ex *exchange) isToolCall() bool { return ex.message.Method == mcpserver.MethodCallTool }
func (ex *exchange) isModern() bool   { return envelope.IsModern(ex.event.Version) }
