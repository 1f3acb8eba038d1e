package sandbox

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"maps"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const simulatedNotice = "Simulated: this result comes from the sandbox. Its registries, registrars and prices are not real."

// markSimulated is the [mcp.Middleware] that labels every tool result as
// simulated, and declares the label in the output schemas.
func markSimulated(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, req)
		if err != nil {
			return result, err
		}
		switch result := result.(type) {
		case *mcp.CallToolResult:
			err = markResult(result)
		case *mcp.ListToolsResult:
			for i, tool := range result.Tools {
				result.Tools[i] = markDefinition(*tool)
			}
		}
		return result, err
	}
}

// markResult adds simulatedNotice to the text of result, and "simulated" to any
// structured content. After an error the notice is a separate block, because
// clients may compare the whole error text.
func markResult(result *mcp.CallToolResult) error {
	if len(result.Content) == 0 {
		return nil // an input request, which must not have content
	}
	if text, ok := result.Content[0].(*mcp.TextContent); ok && !result.IsError {
		text.Text += "\n" + simulatedNotice
	} else {
		result.Content = append(result.Content, &mcp.TextContent{Text: simulatedNotice})
	}

	object, err := json.Marshal(result.StructuredContent)
	if err != nil {
		return err
	}
	// A client that prefers structuredContent would show the marker in place of the text.
	if object[0] == '{' && object[1] != '}' {
		result.StructuredContent = jsontext.Value(`{"simulated":true,` + string(object[1:]))
	}
	return nil
}

// markDefinition returns a copy of tool whose output schema also requires "simulated".
func markDefinition(tool mcp.Tool) *mcp.Tool {
	if original, ok := tool.OutputSchema.(*jsonschema.Schema); ok {
		schema := *original
		schema.Properties = maps.Clone(schema.Properties)
		schema.Properties["simulated"] = &jsonschema.Schema{Type: "boolean", Description: "Always true: the result is not real"}
		schema.PropertyOrder = append([]string{"simulated"}, schema.PropertyOrder...)
		schema.Required = append([]string{"simulated"}, schema.Required...)
		tool.OutputSchema = &schema
	}
	return &tool
}
