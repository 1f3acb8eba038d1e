package sandbox

import (
	"context"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const toolsPerPage = 5

// formatCursor uses characters that a client changes if it trims or URL-encodes a cursor.
func formatCursor(offset int) string { return fmt.Sprintf("tools/%d+é= ", offset) }

// paginateTools is the [mcp.Middleware] that splits tools/list into pages. It passes an unknown
// cursor on to the production server, which rejects it.
func paginateTools(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		listRequest, isList := req.(*mcp.ListToolsRequest)
		if !isList {
			return next(ctx, method, req)
		}
		var cursor string
		if listRequest.Params != nil {
			cursor, listRequest.Params.Cursor = listRequest.Params.Cursor, ""
		}
		result, err := next(ctx, method, req)
		if err != nil {
			return result, err
		}
		list := result.(*mcp.ListToolsResult)
		for offset := 0; offset < len(list.Tools); offset += toolsPerPage {
			if cursor != "" && cursor != formatCursor(offset) {
				continue
			}
			if list.Tools = list.Tools[offset:]; len(list.Tools) > toolsPerPage {
				list.Tools, list.NextCursor = list.Tools[:toolsPerPage], formatCursor(offset+toolsPerPage)
			}
			return list, nil
		}
		listRequest.Params.Cursor = cursor
		return next(ctx, method, req)
	}
}
