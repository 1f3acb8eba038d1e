package httptransport

import (
	"mime"
	"net/http"
	"strings"

	nberrors "namebeta-mcp/errors"
)

// checkContent rejects a wrong Accept or Content-Type, and then a body that
// parseEnvelope could not parse.
func checkContent(req *request, next handler) *nberrors.Error {
	switch header := req.http.Header; {
	case !acceptsMediaType(header, "application/json") || !acceptsMediaType(header, "text/event-stream"):
		return nberrors.New(nberrors.NotAcceptable, "")
	case !isMediaType(header.Get("Content-Type"), "application/json"):
		return nberrors.New(nberrors.UnsupportedMediaType, "")
	case req.parseErr != nil:
		return req.parseErr
	}
	return next(req)
}

// acceptsMediaType reports whether Accept lists mediaType. MCP requires it by
// name, so a wildcard does not match.
func acceptsMediaType(header http.Header, mediaType string) bool {
	for value := range strings.SplitSeq(strings.Join(header["Accept"], ","), ",") {
		if isMediaType(value, mediaType) {
			return true
		}
	}
	return false
}

func isMediaType(value, expected string) bool {
	mediaType, _, err := mime.ParseMediaType(value)
	return err == nil && mediaType == expected
}
