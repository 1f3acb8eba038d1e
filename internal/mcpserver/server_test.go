package mcpserver_test

import (
	"context"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"namebeta-mcp/internal/mcpserver"
)

func newServer(opts mcpserver.Options) *mcpserver.Server {
	return mcpserver.NewServer([]mcpserver.UntypedTool{newRepeatTool()}, opts)
}

func connectClient(t *testing.T, server *mcpserver.Server) *mcp.ClientSession {
	t.Helper()
	clientTransport, serverTransport := mcp.NewInMemoryTransports()
	if _, err := server.SDK().Connect(t.Context(), serverTransport, nil); err != nil {
		t.Fatal(err)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), clientTransport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func callTool(t *testing.T, session *mcp.ClientSession, name string, in input) *mcp.CallToolResult {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: in})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestNilSliceIsEncodedAsEmptyArray(t *testing.T) {
	result := callTool(t, connectClient(t, newServer(mcpserver.Options{})), "repeat", input{Word: "a", Count: -1})
	assertJSONContains(t, result, `"structuredContent":{"words":[]}`)
}

func TestInvalidUTF8InOutputIsReplaced(t *testing.T) {
	tool := newRepeatTool()
	tool.Run = func(context.Context, input) (output, error) { return output{[]string{"a\xff"}}, nil }
	session := connectClient(t, mcpserver.NewServer([]mcpserver.UntypedTool{tool}, mcpserver.Options{}))
	assertJSONContains(t, callTool(t, session, "repeat", input{Word: "a"}), "{\"words\":[\"a\ufffd\"]}")
}

func TestToolAddedToSDKIsListedAndCallable(t *testing.T) {
	server := newServer(mcpserver.Options{})
	server.SDK().AddTool(&mcp.Tool{Name: "direct", InputSchema: map[string]string{"type": "object"}},
		func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "called"}}}, nil
		})
	session := connectClient(t, server)

	list, err := session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	assertJSONContains(t, list, `"name":"direct"`, `"name":"repeat"`, `"pattern":"\\S"`, `"description":"The words"`)
	assertJSONContains(t, callTool(t, session, "direct", input{}), `"text":"called"`)
}

func TestMiddlewareReceivesToolErrorsAsResults(t *testing.T) {
	var isError []bool
	recordResult := func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			result, err := next(ctx, method, req)
			if toolResult, ok := result.(*mcp.CallToolResult); ok {
				isError = append(isError, toolResult.IsError)
			}
			return result, err
		}
	}
	session := connectClient(t, newServer(mcpserver.Options{Middleware: []mcp.Middleware{recordResult}}))

	callTool(t, session, "repeat", input{Word: "a"})
	callTool(t, session, "repeat", input{Word: "forbidden"})

	if expected := []bool{false, true}; !slices.Equal(isError, expected) {
		t.Errorf("middleware received IsError = %v, expected %v", isError, expected)
	}
}

func TestCapabilitiesListAppsExtensionOnlyWithResources(t *testing.T) {
	session := connectClient(t, newServer(mcpserver.Options{}))
	assertJSONContains(t, session.InitializeResult(), `"capabilities":{"tools":{"listChanged":false}}`)

	session = connectClient(t, newServer(mcpserver.Options{Resources: []mcpserver.Resource{{URI: "ui://test/page.html", Name: "page"}}}))
	assertJSONContains(t, session.InitializeResult(), `"io.modelcontextprotocol/ui":{"mimeTypes":["text/html;profile=mcp-app"]}`, `"resources":{"listChanged":false,`)
}
