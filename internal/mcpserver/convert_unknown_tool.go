package mcpserver

import (
	"context"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	nberrors "namebeta-mcp/errors"
)

// convertUnknownTool replaces the SDK's error for an unregistered tool name.
// Tools return catalogue errors, so a JSON-RPC -32602 here is the SDK's.
func convertUnknownTool(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, req)
		call, isCall := req.(*mcp.CallToolRequest)
		if sdkErr, ok := errors.AsType[*jsonrpc.Error](err); ok && isCall && sdkErr.Code == jsonrpc.CodeInvalidParams {
			return nil, nberrors.New(nberrors.UnknownTool, "MCP error -32602: Tool "+call.Params.Name+" not found")
		}
		return result, err
	}
}
