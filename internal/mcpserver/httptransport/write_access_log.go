package httptransport

import (
	"log/slog"
	"time"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/mcpserver"
)

// An Observer receives the outcome of every request. Its string arguments come
// from small fixed sets, so they are safe as metric labels.
type Observer interface {
	// ObserveRequest receives an empty tool unless the request was a tool call,
	// and an empty reason unless it failed.
	ObserveRequest(method, tool string, reason nberrors.Reason, duration time.Duration)
}

// otherLabel replaces an unknown method or tool name.
const otherLabel = "other"

// writeAccessLog logs one record per request, and notifies observer if it is not
// nil. Neither receives client-controlled text.
func writeAccessLog(server *mcpserver.Server, logger *slog.Logger, observer Observer) middleware {
	return func(req *request, next handler) *nberrors.Error {
		start := time.Now()
		err := next(req)
		duration := time.Since(start)

		method, tool := getLabels(server, req)
		var reason nberrors.Reason
		if req.Failure != nil {
			reason = req.Failure.Reason
		}
		if observer != nil {
			observer.ObserveRequest(method, tool, reason, duration)
		}

		attrs := append(make([]slog.Attr, 0, 8),
			slog.String("request_id", req.RequestID),
			slog.Int("status", req.response.Status),
			slog.Duration("took", duration),
			slog.String("method", method))
		for _, attr := range []slog.Attr{slog.String("tool", tool), slog.String("account", req.Account), slog.String("reason", string(reason))} {
			if attr.Value.String() != "" {
				attrs = append(attrs, attr)
			}
		}
		level := slog.LevelInfo
		// Only these reasons need operator action. Other causes may quote client input.
		if reason == nberrors.Internal || reason == nberrors.Unavailable {
			level = slog.LevelError
			attrs = append(attrs, slog.Any("err", req.Failure.Cause))
		}
		logger.LogAttrs(req.http.Context(), level, "request", attrs...)
		return err
	}
}

// getLabels returns the method and tool of req, or otherLabel for an unknown one.
func getLabels(server *mcpserver.Server, req *request) (method, tool string) {
	if !mcpserver.IsKnownMethod(req.message.Method) {
		return otherLabel, ""
	}
	if !req.isToolCall() {
		return req.message.Method, ""
	}
	if !server.HasTool(req.message.Name) {
		return req.message.Method, otherLabel
	}
	return req.message.Method, req.message.Name
}
