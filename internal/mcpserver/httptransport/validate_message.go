package httptransport

import (
	"net/http"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/mcpserver"
)

// validateMessage applies the protocol checks that stdio shares. A valid message
// that the SDK need not receive, such as an unknown notification, gets status 202.
func validateMessage(server *mcpserver.Server) middleware {
	return func(req *request, next handler) *nberrors.Error {
		if forward, err := server.ValidateMessage(&req.message, req.protocolVersion()); !forward {
			req.response.WriteHeader(http.StatusAccepted)
			return err
		}
		return next(req)
	}
}
