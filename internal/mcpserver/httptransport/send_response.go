package httptransport

import (
	"cmp"
	"net/http"
	"time"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/httpx"
	"namebeta-mcp/internal/mcpserver"
	"namebeta-mcp/internal/mcpserver/envelope"
)

// defaultRetryAfter is the Retry-After of a 429 or 503 whose error specifies none.
const defaultRetryAfter = 5 * time.Second

// sendResponse sends the buffered response, or the error from next as a JSON-RPC
// error. Buffering lets reserveQuota report the quota that remains after a refund.
func sendResponse(req *request, next handler) *nberrors.Error {
	req.response.Header().Set("X-Request-Id", req.RequestID)
	err := next(req)
	if err != nil {
		req.Failure = err
		writeError(req, err)
	}
	req.response.Send()
	return err
}

// writeError replaces the response with err, in the format of the request's revision.
func writeError(req *request, err *nberrors.Error) {
	if err.Reason == nberrors.Internal {
		err = mcpserver.NewInternalError(req.RequestID)
	}
	response, header := req.response, req.response.Header()
	response.Status = err.Reason.Entry().GetWireFormat(req.isModern).Status
	if response.Status == http.StatusTooManyRequests || response.Status == http.StatusServiceUnavailable {
		httpx.SetRetryAfter(header, cmp.Or(max(err.RetryAfter, 0), defaultRetryAfter))
	}
	header.Set("Content-Type", "application/json")
	header.Set("Cache-Control", "no-store")
	response.Body.Reset()
	response.Body.Write(envelope.EncodeErrorResponse(req.message.ID, err, req.isModern))
}
