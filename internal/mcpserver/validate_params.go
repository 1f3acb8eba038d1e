package mcpserver

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	nberrors "namebeta-mcp/errors"
)

// validateParams makes the checks that need decoded params or session state.
func validateParams(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		switch req := req.(type) {
		case *mcp.ServerRequest[*mcp.InitializeParams]:
			if req.Session.InitializeParams() != nil {
				return nil, nberrors.New(nberrors.InvalidRequest, "Invalid Request: already initialized")
			}
		case *mcp.ListToolsRequest:
			// The list has one page, so no cursor is valid.
			if req.Params != nil && req.Params.Cursor != "" {
				return nil, nberrors.New(nberrors.InvalidParams, "Invalid params: unknown cursor")
			}
		case *mcp.CallToolRequest:
			if len(req.Params.Arguments) == 0 {
				req.Params.Arguments = []byte("{}")
			}
			if req.Params.Arguments.Kind() != '{' {
				return nil, nberrors.New(nberrors.InvalidParams, "Invalid params: arguments must be an object")
			}
		}
		return next(ctx, method, req)
	}
}
