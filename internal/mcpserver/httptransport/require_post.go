package httptransport

import (
	"net/http"

	nberrors "namebeta-mcp/errors"
)

// requirePOST rejects every other method: a stateless server has no SSE stream to
// GET and no session to DELETE.
func requirePOST(req *request, next handler) *nberrors.Error {
	if req.http.Method != http.MethodPost {
		req.response.Header().Set("Allow", http.MethodPost)
		return nberrors.New(nberrors.MethodNotAllowed, "")
	}
	return next(req)
}
