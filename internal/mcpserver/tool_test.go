package mcpserver_test

import (
	"context"
	"encoding/json/v2"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/mcpserver"
	"namebeta-mcp/internal/mcpserver/schema"
)

type input struct {
	Word  string `json:"word"`
	Count int    `json:"count,omitzero"`
}

type output struct {
	Words []string `json:"words" jsonschema:"The words"`
}

// newRepeatTool returns a tool that repeats a word, and rejects the word "forbidden".
func newRepeatTool() *mcpserver.Tool[input, output] {
	return &mcpserver.Tool[input, output]{
		Name: "repeat", Title: "Repeat", View: "ui://test/page.html",
		CustomizeInputSchema: func(s *jsonschema.Schema) {
			schema.SetPattern(s.Properties["word"], `\S`, "A word is required")
			s.Properties["count"].Default = []byte("2")
		},
		Text: func(out output) string { return strings.Join(out.Words, " ") },
		Run: func(_ context.Context, in input) (out output, err error) {
			if in.Word == "forbidden" {
				return out, mcpserver.NewArgumentError("word", "Not allowed")
			}
			for range in.Count {
				out.Words = append(out.Words, in.Word)
			}
			return out, nil
		},
	}
}

func TestCallAppliesDefaultsAndReplacesInvalidUTF8(t *testing.T) {
	out, err := newRepeatTool().Call(t.Context(), input{Word: "a\xff"})
	if expected := []string{"a\ufffd", "a\ufffd"}; err != nil || !slices.Equal(out.Words, expected) {
		t.Errorf("Call = %q, %v; expected %q", out.Words, err, expected)
	}
}

func TestCallReturnsTypedViolations(t *testing.T) {
	for word, message := range map[string]string{" ": "A word is required", "forbidden": "Not allowed"} {
		_, err := newRepeatTool().Call(t.Context(), input{Word: word})

		expected := []schema.Violation{{Path: "word", Message: message}}
		if argumentErr, ok := errors.AsType[*mcpserver.ArgumentError](err); !ok || !slices.Equal(argumentErr.Violations, expected) {
			t.Fatalf("Call(%q) = %v, expected the violations %v", word, err, expected)
		}
		expectedText := "MCP error -32602: Input validation error: Invalid arguments for tool repeat: " + message + " at word"
		if failure := nberrors.From(err); failure.Reason != nberrors.InvalidArguments || failure.Message != expectedText {
			t.Errorf("Call(%q) = %#v, expected invalid_arguments with %q", word, failure, expectedText)
		}
	}
}

func TestDefinition(t *testing.T) {
	assertJSONContains(t, newRepeatTool().Definition(),
		`"_meta":{"ui":{"resourceUri":"ui://test/page.html"}}`,
		`"readOnlyHint":true`, `"destructiveHint":false`,
		`"word":{"type":"string","pattern":"\\S"}`, `"description":"The words"`)
}

func TestOpenWorldHintFollowsClosedWorld(t *testing.T) {
	tool := newRepeatTool()
	assertJSONContains(t, tool.Definition(), `"openWorldHint":true`)
	tool.ClosedWorld = true
	assertJSONContains(t, tool.Definition(), `"openWorldHint":false`)
}

func TestNewServerPanicsOnToolWithoutText(t *testing.T) {
	tool := newRepeatTool()
	tool.Text = nil
	defer func() {
		if err, _ := recover().(error); err == nil || !strings.Contains(err.Error(), `"repeat" requires both Run and Text`) {
			t.Errorf("NewServer panicked with %v, expected an error that names the tool and Text", err)
		}
	}()
	mcpserver.NewServer([]mcpserver.UntypedTool{tool}, mcpserver.Options{})
}

func assertJSONContains(t *testing.T, value any, fragments ...string) {
	t.Helper()
	text, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		t.Fatal(err)
	}
	for _, fragment := range fragments {
		if !strings.Contains(string(text), fragment) {
			t.Errorf("expected %s in:\n%s", fragment, text)
		}
	}
}
