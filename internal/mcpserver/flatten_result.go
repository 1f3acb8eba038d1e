package mcpserver

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// flatResult is a text-only mcp.CallToolResult without its MarshalJSON method,
// whose output the JSON encoder would scan and copy a second time.
type flatResult struct {
	mcp.ResultBase
	Content           []textBlock `json:"content"`
	StructuredContent any         `json:"structuredContent,omitzero"`
	IsError           bool        `json:"isError,omitzero"`
	ResultType        string      `json:"resultType,omitempty"`
}

type textBlock struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// flattenResult converts a tool result with one plain text block to a
// flatResult. It is an optimization: see docs/sdk-departures.md.
func flattenResult(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, req)
		toolResult, ok := result.(*mcp.CallToolResult)
		if err != nil || !ok || len(toolResult.Content) != 1 {
			return result, err
		}
		text, ok := toolResult.Content[0].(*mcp.TextContent)
		if !ok || text.Meta != nil || text.Annotations != nil {
			return result, nil
		}
		flat := &flatResult{
			Meta:              toolResult.Meta,
			Content:           []textBlock{{"text", text.Text}},
			StructuredContent: toolResult.StructuredContent,
			IsError:           toolResult.IsError,
		}
		if IsModernCall(req.(*mcp.CallToolRequest)) {
			flat.ResultType = "complete"
		}
		return flat, nil
	}
}
