package httptransport

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/mcpserver"
	"namebeta-mcp/internal/mcpserver/envelope"
)

const lastEventIDHeader = "Last-Event-Id"

// callSDK returns the final handler. It passes the request to the SDK's Streamable
// HTTP handler, and converts an error response to its catalogue entry.
func callSDK(server *mcpserver.Server) handler {
	sdkHandler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server.SDK() }, &mcp.StreamableHTTPOptions{
		Stateless:                    true,
		JSONResponse:                 true,
		PropagateRequestCancellation: true,
		// checkOrigin replaces this check, which rejects a reverse proxy on the same machine.
		DisableLocalhostProtection: true,
		MaxRequestBodyBytes:        -1, // parseEnvelope enforces the limit
	})
	return func(req *request) *nberrors.Error {
		sdkHandler.ServeHTTP(req.response, newSDKRequest(req))
		if sdkErr := envelope.ExtractError(req.response.Body.Bytes()); sdkErr != nil {
			return cmp.Or(req.Failure, envelope.ConvertSDKError(sdkErr))
		}
		if req.response.Status >= http.StatusBadRequest {
			// A middleware should have rejected req. The SDK's text is omitted
			// because it may quote client input.
			return nberrors.From(fmt.Errorf("MCP SDK rejected a request with status %d", req.response.Status))
		}
		return nil
	}
}

// newSDKRequest returns req.http with its body restored and req.RequestState in
// its context. It rewrites what the protocol allows but the SDK rejects: Last-Event-ID,
// and a legacy request's version header that differs from its body.
func newSDKRequest(req *request) *http.Request {
	r := req.http.WithContext(mcpserver.WithRequestState(req.http.Context(), &req.RequestState))
	r.Body = io.NopCloser(bytes.NewReader(req.body))
	version := req.protocolVersion()
	rewriteVersion := !req.isModern && (version != r.Header.Get(versionHeader) || len(r.Header[versionHeader]) > 1)
	if rewriteVersion || r.Header[lastEventIDHeader] != nil {
		r.Header = r.Header.Clone()
		r.Header.Del(lastEventIDHeader)
	}
	if rewriteVersion {
		r.Header.Set(versionHeader, version)
	}
	return r
}
