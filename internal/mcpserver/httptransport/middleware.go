package httptransport

import (
	"cmp"
	"net/http"
	"slices"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/httpx"
	"namebeta-mcp/internal/mcpserver"
	"namebeta-mcp/internal/mcpserver/envelope"
)

// A handler writes req.response, or returns the error that replaces it.
type handler func(req *request) *nberrors.Error

// A middleware is one step of the request path. It returns an error to reject
// req, or calls next.
type middleware func(req *request, next handler) *nberrors.Error

// chainMiddleware returns a handler that runs steps in order, and then final.
func chainMiddleware(final handler, steps ...middleware) handler {
	for _, step := range slices.Backward(steps) {
		next := final
		final = func(req *request) *nberrors.Error { return step(req, next) }
	}
	return final
}

// A request is the state that the middleware share for one HTTP request.
type request struct {
	mcpserver.RequestState
	http     *http.Request
	response *httpx.ResponseBuffer

	// parseEnvelope sets the remaining fields.
	body     []byte
	message  envelope.Message
	parseErr *nberrors.Error
	isModern bool // the request uses revision 2026-07-28 or later
}

func (req *request) isToolCall() bool {
	return req.message.Method == mcpserver.MethodCallTool && req.message.IsCall()
}

// protocolVersion returns the version in _meta, or else that in the header, or "".
func (req *request) protocolVersion() string {
	return cmp.Or(req.message.Version, req.http.Header.Get(versionHeader))
}

// convertDependencyError converts an error from the authenticator or the quota
// limiter. An uncatalogued error is an outage, so the client must keep its token and retry.
func convertDependencyError(err error) *nberrors.Error {
	if catalogued := nberrors.From(err); catalogued.Reason != nberrors.Internal {
		return catalogued
	}
	return nberrors.Wrap(nberrors.Unavailable, err)
}
