package mcpserver

import (
	"context"
	"fmt"
	"runtime/debug"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/mcpserver/envelope"
)

// recoverPanic converts a panic to an internal error. Handlers run on the
// SDK's goroutines, where a panic would terminate the process.
func (s *Server) recoverPanic(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (result mcp.Result, err error) {
		defer func() {
			if value := recover(); value != nil {
				failure := nberrors.From(fmt.Errorf("panic: %v\n%s", value, debug.Stack()))
				result, err = nil, envelope.NewWireError(s.recordFailure(ctx, failure), false)
			}
		}()
		return next(ctx, method, req)
	}
}
