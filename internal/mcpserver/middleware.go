package mcpserver

import (
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"namebeta-mcp/internal/mcpserver/envelope"
)

// listMiddleware returns the steps between the SDK's transport and a method
// handler, outermost first. Each step has a file of its name.
func (s *Server) listMiddleware(custom []mcp.Middleware) []mcp.Middleware {
	return slices.Concat(
		[]mcp.Middleware{s.recoverPanic, flattenResult},
		custom,
		[]mcp.Middleware{s.reportOutcome, validateParams, convertUnknownTool},
	)
}

// IsModernCall reports whether req uses revision 2026-07-28 or later. The HTTP
// transport has already checked that the version header equals _meta.
func IsModernCall(req *mcp.CallToolRequest) bool {
	version, _ := req.Params.Meta[mcp.MetaKeyProtocolVersion].(string)
	return envelope.IsModern(version)
}
