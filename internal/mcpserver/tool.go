package mcpserver

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"namebeta-mcp/internal/mcpserver/schema"
)

// Tool is a read-only tool whose schemas are inferred from the structs In and
// Out by [schema.For]. docs/adding-a-tool.md has an example.
type Tool[In, Out any] struct {
	Name, Title, Description string
	// Cost is charged to the daily quota for each successful call. Zero means 1.
	Cost int
	// ComputeExtraCost, if not nil, returns what a call adds to Cost. It runs before Run, and must not block.
	ComputeExtraCost func(In) int
	// View is the URI of the Resource that displays the result. It may be empty.
	View string
	// ClosedWorld is true for a tool that makes no lookup. It clears openWorldHint.
	ClosedWorld bool
	// CustomizeInputSchema, if not nil, adds limits, enums and defaults.
	CustomizeInputSchema func(*jsonschema.Schema)
	// Run handles a call whose arguments satisfy the input schema. It fails with
	// an *nberrors.Error or with NewArgumentError. Any other error is logged,
	// and reported to the caller as internal.
	Run func(context.Context, In) (Out, error)
	// Text formats the result compactly, for hosts that show the model only text.
	// It is required, like Run.
	Text func(Out) string

	compileOnce sync.Once
	inputSchema *jsonschema.Schema
	validator   *schema.Validator
}

// UntypedTool is a *Tool with any input and output types.
type UntypedTool interface {
	// Definition returns the tool's entry in tools/list.
	Definition() *mcp.Tool

	computeCost(params jsontext.Value) int
	getInputSchema() (toolName string, inputSchema *jsonschema.Schema)
	handleCall(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error)
}

// Definition returns the tool's entry in tools/list. Its schemas are of type
// *jsonschema.Schema. It panics on an invalid declaration, and so does NewServer.
func (t *Tool[In, Out]) Definition() *mcp.Tool {
	if t.Run == nil || t.Text == nil {
		panic(fmt.Errorf("tool %q requires both Run and Text", t.Name))
	}
	t.compileOnce.Do(t.compileInputSchema)
	definition := &mcp.Tool{
		Name:         t.Name,
		Title:        t.Title,
		Description:  t.Description,
		InputSchema:  t.inputSchema,
		OutputSchema: mustInferSchema[Out](t.Name),
		Annotations: &mcp.ToolAnnotations{
			Title:           t.Title,
			ReadOnlyHint:    true,
			IdempotentHint:  true,
			DestructiveHint: new(false),
			OpenWorldHint:   new(!t.ClosedWorld),
		},
	}
	if t.View != "" {
		definition.Meta = mcp.Meta{"ui": map[string]string{"resourceUri": t.View}}
	}
	return definition
}

// Call validates in as it would a tools/call request, and runs the tool.
func (t *Tool[In, Out]) Call(ctx context.Context, in In) (out Out, err error) {
	arguments, err := json.Marshal(in, jsontext.AllowInvalidUTF8(true))
	if err != nil { // NaN or an infinity
		return out, &ArgumentError{t.Name, []schema.Violation{{Message: "Invalid input"}}}
	}
	return t.callWithJSON(ctx, arguments)
}

func (t *Tool[In, Out]) getInputSchema() (toolName string, inputSchema *jsonschema.Schema) {
	t.compileOnce.Do(t.compileInputSchema)
	return t.Name, t.inputSchema
}

// handleCall is the tool's mcp.ToolHandler.
func (t *Tool[In, Out]) handleCall(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	out, err := t.callWithJSON(withProgress(ctx, req), req.Params.Arguments)
	if err != nil {
		return nil, err
	}
	return &mcp.CallToolResult{
		Content:           []mcp.Content{&mcp.TextContent{Text: t.Text(out)}},
		StructuredContent: structuredContent{&out},
	}, nil
}

func (t *Tool[In, Out]) callWithJSON(ctx context.Context, arguments jsontext.Value) (out Out, err error) {
	t.compileOnce.Do(t.compileInputSchema)
	var in In
	if violations := t.validator.Decode(arguments, &in); violations != nil {
		return out, &ArgumentError{t.Name, violations}
	}
	out, err = t.Run(ctx, in)
	if argumentErr, ok := errors.AsType[*ArgumentError](err); ok {
		return out, &ArgumentError{t.Name, argumentErr.Violations}
	}
	return out, err
}

// compileInputSchema runs on first use, so that a command compiles only the tool
// that it calls. Like regexp.MustCompile, it panics on an invalid declaration.
func (t *Tool[In, Out]) compileInputSchema() {
	t.inputSchema = mustInferSchema[In](t.Name)
	if t.CustomizeInputSchema != nil {
		t.CustomizeInputSchema(t.inputSchema)
	}
	var err error
	if t.validator, err = schema.Compile(t.inputSchema); err != nil {
		panic(fmt.Errorf("compile input schema of tool %q: %w", t.Name, err))
	}
}

func mustInferSchema[T any](toolName string) *jsonschema.Schema {
	inferred, err := schema.For[T]()
	if err != nil {
		panic(fmt.Errorf("infer schema of tool %q: %w", toolName, err))
	}
	return inferred
}

// structuredContent encodes a tool's output with json/v2 semantics inside the
// SDK's v1 encoder, which would write null for a nil slice and violate the schema.
type structuredContent struct{ output any }

// MarshalJSONTo implements json.MarshalerTo.
func (c structuredContent) MarshalJSONTo(encoder *jsontext.Encoder) error {
	return json.MarshalEncode(encoder, c.output, outputOptions)
}

// outputOptions encode invalid UTF-8, which a registry may send, as U+FFFD.
// Both syntax options equal those of the SDK's encoder.
var outputOptions = json.JoinOptions(json.DefaultOptionsV2(), json.Deterministic(true),
	jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
