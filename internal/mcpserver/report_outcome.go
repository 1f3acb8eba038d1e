package mcpserver

import (
	"context"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/mcpserver/envelope"
)

// reportOutcome records the outcome in the RequestState, and converts an error
// to its catalogue format: a JSON-RPC error, or a tool result with isError.
func (s *Server) reportOutcome(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, req)
		if call, ok := req.(*mcp.CallToolRequest); ok {
			if err != nil {
				return s.reportToolError(ctx, err, IsModernCall(call))
			}
			if state := getRequestState(ctx); state != nil {
				state.Succeeded = !result.(*mcp.CallToolResult).IsError
			}
		} else if failure, ok := errors.AsType[*nberrors.Error](err); ok {
			return nil, envelope.NewWireError(s.recordFailure(ctx, failure), false)
		}
		return result, err // the transport converts the SDK's own errors
	}
}

func (s *Server) reportToolError(ctx context.Context, err error, modern bool) (mcp.Result, error) {
	failure := nberrors.From(err)
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		failure = nberrors.New(nberrors.LookupFailed, "The call was cancelled. Try again.")
	}
	failure = s.recordFailure(ctx, failure)
	if !failure.Reason.Entry().GetWireFormat(modern).InResult() {
		return nil, envelope.NewWireError(failure, modern)
	}
	return &mcp.CallToolResult{
		Meta:    mcp.Meta{"namebeta/error": failure.Detail()},
		Content: []mcp.Content{&mcp.TextContent{Text: failure.Message}},
		IsError: true,
	}, nil
}

// recordFailure stores failure in the RequestState for the access log, or logs
// it if ctx has none. It returns the error to send.
func (s *Server) recordFailure(ctx context.Context, failure *nberrors.Error) *nberrors.Error {
	if state := getRequestState(ctx); state != nil {
		state.Failure = failure
		return failure
	}
	return s.LogInternalError(failure)
}

// LogInternalError logs the cause of an internal error under a new request ID,
// and returns an error that has only the ID. Any other error, or one that
// already has an ID, is returned unchanged.
func (s *Server) LogInternalError(failure *nberrors.Error) *nberrors.Error {
	if failure.Reason != nberrors.Internal || failure.Data.RequestID != "" {
		return failure
	}
	requestID := NewRequestID()
	s.logger.Error("internal error", "request_id", requestID, "err", failure.Cause)
	return NewInternalError(requestID)
}
