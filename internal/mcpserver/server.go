// Package mcpserver builds an MCP server from typed Go functions. It publishes
// their schemas, validates their arguments, and encodes their results and
// errors identically for HTTP, stdio and the command line.
//
// Start with [Tool], then read middleware.go for the steps of a request.
package mcpserver

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"log/slog"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	appsExtension = "io.modelcontextprotocol/ui"
	appsMIMEType  = "text/html;profile=mcp-app"

	// cacheTTL is how long a client may cache lists and resources, which
	// change only with a release.
	cacheTTL = time.Hour
)

// Options configure a Server.
type Options struct {
	// Version is the program's version.
	Version string
	// Instructions tell a model how to use the tools together.
	Instructions string
	// Logger receives internal errors on stdio; the HTTP transport logs its
	// own. Nil means slog.Default.
	Logger *slog.Logger
	// Resources are the MCP Apps pages that Tool.View refers to.
	Resources []Resource
	// Prompts are offered with completion of their arguments.
	Prompts []Prompt
	// Middleware wraps every method, outermost first. It receives a tool's
	// result, with isError or without, as an *mcp.CallToolResult.
	Middleware []mcp.Middleware
	// ConfigureSDK, if not nil, edits the SDK server's options before it is created.
	ConfigureSDK func(*mcp.ServerOptions)
}

// Resource is an MCP Apps page.
type Resource struct {
	// URI begins with ui://.
	URI, Name, Description string
	HTML                   string
}

// Server is the MCP server that the stdio and HTTP transports serve.
type Server struct {
	sdk              *mcp.Server
	logger           *slog.Logger
	protocolVersions []string
	hasResources     bool
	hasPrompts       bool
	tools            map[string]UntypedTool // by tool name
}

// NewServer returns a server with tools registered.
func NewServer(tools []UntypedTool, opts Options) *Server {
	sdkOptions := newSDKOptions(opts)
	s := &Server{
		sdk:              mcp.NewServer(&mcp.Implementation{Name: "namebeta-mcp", Version: opts.Version}, sdkOptions),
		logger:           cmp.Or(opts.Logger, slog.Default()),
		protocolVersions: sdkOptions.SupportedProtocolVersions,
		hasResources:     sdkOptions.Capabilities.Resources != nil,
		hasPrompts:       sdkOptions.Capabilities.Prompts != nil,
		tools:            map[string]UntypedTool{},
	}
	if len(s.protocolVersions) == 0 {
		s.protocolVersions = mcp.SupportedProtocolVersions()
	}
	s.sdk.AddReceivingMiddleware(s.listMiddleware(opts.Middleware)...)
	for _, tool := range tools {
		s.addTool(tool)
	}
	for _, resource := range opts.Resources {
		s.addResource(resource)
	}
	for _, prompt := range opts.Prompts {
		s.addPrompt(prompt)
	}
	return s
}

func newSDKOptions(opts Options) *mcp.ServerOptions {
	sdkOptions := &mcp.ServerOptions{
		Instructions: opts.Instructions,
		// The SDK's default advertises logging and list-changed notifications.
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
		SetCacheable: func(_ context.Context, _ mcp.Request, cacheable *mcp.Cacheable) {
			cacheable.TTLMs = int(cacheTTL.Milliseconds())
		},
	}
	if len(opts.Resources) > 0 {
		sdkOptions.Capabilities.Resources = &mcp.ResourceCapabilities{}
		sdkOptions.Capabilities.AddExtension(appsExtension, map[string]any{"mimeTypes": []string{appsMIMEType}})
	}
	if len(opts.Prompts) > 0 {
		sdkOptions.Capabilities.Prompts, sdkOptions.Capabilities.Completions = &mcp.PromptCapabilities{}, &mcp.CompletionCapabilities{}
		sdkOptions.CompletionHandler = newCompletionHandler(opts.Prompts)
	}
	if opts.ConfigureSDK != nil {
		opts.ConfigureSDK(sdkOptions)
	}
	return sdkOptions
}

// SDK returns the underlying server. A transport must call ValidateMessage on
// each message before passing it on. A tool added here directly validates its
// own arguments, and returns errors as Tool.Run does.
func (s *Server) SDK() *mcp.Server { return s.sdk }

// HasTool reports whether a tool of that name was passed to NewServer.
func (s *Server) HasTool(name string) bool { return s.tools[name] != nil }

func (s *Server) addTool(tool UntypedTool) {
	definition := tool.Definition()
	// The SDK encodes the input schema on every modern call, to find its
	// x-mcp-header annotations. Encoding it once here makes that a copy.
	inputSchema, err := json.Marshal(definition.InputSchema)
	if err != nil {
		panic(fmt.Errorf("encode input schema of tool %q: %w", definition.Name, err))
	}
	definition.InputSchema = jsontext.Value(inputSchema)
	s.tools[definition.Name] = tool
	s.sdk.AddTool(definition, tool.handleCall)
}

func (s *Server) addResource(r Resource) {
	meta := mcp.Meta{"ui": map[string]bool{"prefersBorder": true}}
	s.sdk.AddResource(
		&mcp.Resource{URI: r.URI, Name: r.Name, Description: r.Description, MIMEType: appsMIMEType, Meta: meta},
		func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: r.HTML, Meta: meta}}}, nil
		})
}
