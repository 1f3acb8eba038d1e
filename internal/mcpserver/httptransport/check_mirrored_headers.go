package httptransport

import (
	"strings"

	nberrors "namebeta-mcp/errors"
)

// Header names, in canonical form.
const (
	versionHeader = "Mcp-Protocol-Version"
	nameHeader    = "Mcp-Name"
)

// checkMirroredHeaders validates the headers in which a modern request repeats
// parts of its body. It makes only the checks that the SDK lacks, or that must
// precede validateMessage's version check.
func checkMirroredHeaders(req *request, next handler) *nberrors.Error {
	switch header := req.http.Header; {
	case !req.isModern:
	case req.protocolVersion() != header.Get(versionHeader):
		return nberrors.New(nberrors.HeaderMismatch, "Header mismatch: MCP-Protocol-Version must equal the version in _meta")
	case strings.ContainsFunc(header.Get(nameHeader), func(r rune) bool { return r > '~' }):
		return nberrors.New(nberrors.HeaderMismatch, "Header mismatch: a value of Mcp-Name that is not ASCII must be in Base64")
	}
	return next(req)
}
