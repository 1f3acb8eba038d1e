package httptransport

import (
	"errors"
	"io"
	"os"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/mcpserver/envelope"
)

// parseEnvelope reads the body, up to the size limit, and parses its JSON-RPC
// envelope. It precedes every check so that each error response can repeat the
// request's id. checkContent returns req.parseErr, after authentication.
func parseEnvelope(req *request, next handler) *nberrors.Error {
	var err error
	req.body, err = io.ReadAll(io.LimitReader(req.http.Body, envelope.MaxBytes+1))
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		req.parseErr = nberrors.New(nberrors.BodyTooSlow, "")
	case err != nil:
		req.parseErr = nberrors.New(nberrors.InvalidJSON, "")
	default:
		req.message, req.parseErr = envelope.Parse(req.body)
	}
	req.isModern = envelope.IsModern(req.http.Header.Get(versionHeader)) || envelope.IsModern(req.message.Version)
	return next(req)
}
