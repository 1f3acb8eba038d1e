package mcpserver

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/mcpserver/envelope"
)

// MethodCallTool is the only method that counts toward quota.
const MethodCallTool = "tools/call"

// defaultProtocolVersion is what the specification assumes if a request has none.
const defaultProtocolVersion = "2025-03-26"

// methodRule holds the conditions under which a method is supported.
type methodRule struct {
	legacyOnly, modernOnly            bool
	requiresParams, requiresResources bool
	requiresPrompts                   bool
	isNotification                    bool
}

// methodRules lists the supported methods. The SDK implements more, and
// rejects the rest with a plain-text HTTP error.
var methodRules = map[string]methodRule{
	"initialize":                {legacyOnly: true, requiresParams: true},
	"ping":                      {legacyOnly: true},
	"server/discover":           {modernOnly: true},
	"subscriptions/listen":      {modernOnly: true, requiresParams: true},
	"tools/list":                {},
	MethodCallTool:              {requiresParams: true},
	"resources/list":            {requiresResources: true},
	"resources/templates/list":  {requiresResources: true},
	"resources/read":            {requiresResources: true, requiresParams: true},
	"prompts/list":              {requiresPrompts: true},
	"prompts/get":               {requiresPrompts: true, requiresParams: true},
	"completion/complete":       {requiresPrompts: true, requiresParams: true},
	"notifications/initialized": {isNotification: true},
	"notifications/cancelled":   {isNotification: true},
}

// IsKnownMethod reports whether name is in the fixed set of supported methods,
// and so is safe to log.
func IsKnownMethod(name string) bool {
	_, known := methodRules[name]
	return known
}

// ValidateMessage reports whether a transport should forward m to the SDK.
// version is the request's protocol version, or "" if it has none. If forward
// is false and requestErr is nil, m is ignored and gets no response.
func (s *Server) ValidateMessage(m *envelope.Message, version string) (forward bool, requestErr *nberrors.Error) {
	if !s.supportsVersion(version) {
		requestErr = nberrors.New(nberrors.UnsupportedVersion, "")
		requestErr.Data = nberrors.Data{Supported: s.protocolVersions, Requested: cmp.Or(version, defaultProtocolVersion)}
		return false, requestErr
	}
	rule, known := methodRules[m.Method]
	modern := envelope.IsModern(version)
	switch {
	case !m.IsCall():
		return rule.isNotification, nil
	case rule.isNotification:
		return false, nberrors.New(nberrors.InvalidRequest, "Invalid Request: a notification must not have an id")
	case m.Method == "logging/setLevel" && !modern && !hasValidLogLevel(m.Params):
		return false, nberrors.New(nberrors.InvalidParams, "Invalid params: unknown log level")
	case !known, rule.legacyOnly && modern, rule.modernOnly && !modern, rule.requiresResources && !s.hasResources, rule.requiresPrompts && !s.hasPrompts:
		return false, nberrors.New(nberrors.MethodNotFound, "")
	case rule.requiresParams && m.Params == nil:
		return false, nberrors.New(nberrors.InvalidParams, "Invalid params: params is required")
	case m.Method == MethodCallTool && m.Name == "":
		return false, nberrors.New(nberrors.InvalidParams, "Invalid params: name must be the name of a tool")
	case m.Method == "prompts/get" && json.Unmarshal(m.Params, new(mcp.GetPromptParams), envelope.SDKSyntax) != nil:
		// The SDK would report a mismatch of the Mcp-Name header.
		return false, nberrors.New(nberrors.InvalidParams, "Invalid params: name and each of the arguments must be a string")
	case modern && m.InvalidMetaKey != "":
		return false, nberrors.New(nberrors.InvalidParams, fmt.Sprintf("Invalid params: missing or invalid _meta field %q", m.InvalidMetaKey))
	}
	return true, nil
}

func (s *Server) supportsVersion(version string) bool {
	if version == "" {
		return slices.ContainsFunc(s.protocolVersions, func(v string) bool { return !envelope.IsModern(v) })
	}
	return slices.Contains(s.protocolVersions, version)
}

func hasValidLogLevel(params jsontext.Value) bool {
	var request struct {
		Level string `json:"level"`
	}
	levels := []string{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}
	return json.Unmarshal(params, &request) == nil && slices.Contains(levels, request.Level)
}
