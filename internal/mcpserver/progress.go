package mcpserver

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type progressRequestKey struct{}

// withProgress returns a context in which ReportProgress notifies the client, if req has a progress token.
// Over HTTP, which has a RequestState, a response is one JSON object and can carry no notification.
func withProgress(ctx context.Context, req *mcp.CallToolRequest) context.Context {
	if req.Params.GetProgressToken() == nil || getRequestState(ctx) != nil {
		return ctx
	}
	return context.WithValue(ctx, progressRequestKey{}, req)
}

// ReportProgress sends a progress notification for the tool call of ctx, where the client and the
// transport allow it. doneCount must increase from one call to the next, and Tool.Run must not have returned.
func ReportProgress(ctx context.Context, doneCount, totalCount int, message string) {
	if req, ok := ctx.Value(progressRequestKey{}).(*mcp.CallToolRequest); ok && ctx.Err() == nil {
		_ = req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ // if it fails, so will the response
			ProgressToken: req.Params.GetProgressToken(), Progress: float64(doneCount), Total: float64(totalCount), Message: message,
		})
	}
}
