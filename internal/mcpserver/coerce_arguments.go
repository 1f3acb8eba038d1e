package mcpserver

import (
	"context"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"namebeta-mcp/internal/mcpserver/schema"
)

// CoerceArguments returns a step for [Options.Middleware] that applies [schema.Coerce] to each
// call of tools. Some hosts send null for an unset option, or an array as a string. A validation
// error would not help, because the host changes the arguments after the model has written them.
func CoerceArguments(tools []UntypedTool) mcp.Middleware {
	inputSchemas := map[string]*jsonschema.Schema{}
	for _, tool := range tools {
		name, inputSchema := tool.getInputSchema()
		inputSchemas[name] = inputSchema
	}
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			if call, ok := req.(*mcp.CallToolRequest); ok && call.Params != nil {
				if inputSchema, ok := inputSchemas[call.Params.Name]; ok {
					call.Params.Arguments = schema.Coerce(inputSchema, call.Params.Arguments)
				}
			}
			return next(ctx, method, req)
		}
	}
}
