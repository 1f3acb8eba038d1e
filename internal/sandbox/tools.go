package sandbox

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/mcpserver"
	"namebeta-mcp/internal/mcpserver/envelope"
	"namebeta-mcp/internal/mcpserver/schema"
)

// A diagnosticTool exercises a protocol feature that no production tool uses.
type diagnosticTool struct {
	Name, Text  string
	inputSchema string // a JSON schema; empty means no arguments
	handler     mcp.ToolHandler
}

// The conformance suite calls the first three by name.
var diagnosticTools = []diagnosticTool{
	{Name: "test_missing_capability", handler: requireSampling,
		Text: "Fails with -32021 unless a modern client declares sampling."},
	{Name: "test_streaming_elicitation", handler: requestInput,
		Text: "Requests input from a modern client, and succeeds when it is called again with that input."},
	{Name: "test_logging_tool", handler: respondWithoutLogging,
		Text: "Succeeds without sending a log message."},
	{Name: "test_custom_header", handler: echoRegion,
		inputSchema: `{"type":"object","properties":{"region":{"type":"string","x-mcp-header":"Region"}},"required":["region"]}`,
		Text:        "Echoes region, which a modern client must repeat in the header Mcp-Param-Region."},
	{Name: "test_internal_error", handler: failInternally,
		Text: "Fails with -32603."},
	{Name: nonceTool, handler: getNonce,
		Text: "Returns a random text."},
	{Name: echoTool, handler: echoText,
		inputSchema: `{"type":"object","properties":{"text":{"type":"string"}},"required":["text"]}`,
		Text:        "Returns text. The report compares it with the output of the previous tool call."},
}

// addDiagnosticTools adds the diagnostic tools to a server.
func addDiagnosticTools(server *mcpserver.Server) {
	for _, t := range diagnosticTools {
		server.SDK().AddTool(&mcp.Tool{
			Name:        t.Name,
			Description: "For testing MCP clients, and of no use for domains. " + t.Text,
			InputSchema: jsontext.Value(cmp.Or(t.inputSchema, `{"type":"object"}`)),
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
		}, t.handler)
	}
}

func newTextResult(text string) (*mcp.CallToolResult, error) {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil
}

// modernOnlyText is the response to a legacy call, whose client capabilities a stateless server
// does not know.
const modernOnlyText = "This tool needs protocol version " + envelope.FirstModern + "."

func newMissingCapabilityError(capability string) error {
	rejection := nberrors.New(nberrors.CapabilityMissing, "")
	rejection.Data.RequiredCapabilities = map[string]struct{}{capability: {}}
	return rejection
}

func requireSampling(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	switch {
	case !mcpserver.IsModernCall(req):
		return newTextResult(modernOnlyText)
	case req.ClientCapabilities().Sampling == nil: //nolint:staticcheck // deprecated, but the conformance suite requires it
		return nil, newMissingCapabilityError("sampling")
	}
	return newTextResult("The client declared sampling.")
}

func requestInput(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	const key = "name"
	switch response, hasResponse := req.Params.InputResponses[key].(*mcp.ElicitResult); {
	case !mcpserver.IsModernCall(req):
		return newTextResult(modernOnlyText)
	case req.ClientCapabilities().Elicitation == nil:
		return nil, newMissingCapabilityError("elicitation")
	case hasResponse:
		return newTextResult("The user's choice was: " + response.Action)
	}
	return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{key: &mcp.ElicitParams{
		Message:         "Which name do you have in mind?",
		RequestedSchema: jsontext.Value(`{"type":"object","properties":{"name":{"type":"string"}}}`),
	}}}, nil
}

func respondWithoutLogging(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	return newTextResult("This server offers no logging.")
}

func echoRegion(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	var in struct {
		Region *string `json:"region"`
	}
	if json.Unmarshal(req.Params.Arguments, &in) != nil || in.Region == nil {
		return nil, newStringArgumentError(req, "region")
	}
	return newTextResult("The region is " + *in.Region)
}

func getNonce(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	return newTextResult(generateNonce())
}

type echoInput struct {
	Text *string `json:"text"`
}

func echoText(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	var in echoInput
	if json.Unmarshal(req.Params.Arguments, &in) != nil || in.Text == nil {
		return nil, newStringArgumentError(req, "text")
	}
	return newTextResult("The text is " + *in.Text)
}

func newStringArgumentError(req *mcp.CallToolRequest, path string) error {
	return &mcpserver.ArgumentError{
		ToolName:   req.Params.Name,
		Violations: []schema.Violation{{Path: path, Message: "Invalid input: expected string"}},
	}
}

func failInternally(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	return nil, errors.New("test_internal_error was called")
}
