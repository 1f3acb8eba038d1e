package stdiotransport_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"namebeta-mcp/internal/mcpserver"
	"namebeta-mcp/internal/mcpserver/stdiotransport"
)

const (
	initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`
	legacy     = ""
	modern     = `,"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
)

type payload struct {
	Word string `json:"word"`
}

// newServer returns a server with an echo tool. The words "error", "panic" and
// "slow" select the tool's behavior.
func newServer(logger *slog.Logger) *mcpserver.Server {
	echo := &mcpserver.Tool[payload, payload]{
		Name: "echo",
		Text: func(out payload) string { return out.Word },
		Run: func(ctx context.Context, in payload) (payload, error) {
			switch in.Word {
			case "error":
				return in, errors.New("secret")
			case "panic":
				panic("secret")
			case "slow":
				select {
				case <-time.After(time.Minute):
				case <-ctx.Done():
				}
			}
			return in, ctx.Err()
		},
	}
	return mcpserver.NewServer([]mcpserver.UntypedTool{echo}, mcpserver.Options{Logger: logger})
}

func formatCall(id int, tool, word, meta string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":{"word":%q}%s}}`, id, tool, word, meta)
}

// sendLines sends lines, the last without a newline, and returns the responses.
func sendLines(t *testing.T, server *mcpserver.Server, lines ...string) []string {
	t.Helper()
	var out bytes.Buffer
	synctest.Test(t, func(t *testing.T) {
		if err := stdiotransport.Serve(t.Context(), server, strings.NewReader(strings.Join(lines, "\n")), &out); err != nil {
			t.Error(err)
		}
	})
	return slices.Collect(strings.Lines(out.String()))
}

func TestServeContinuesAfterInvalidLine(t *testing.T) {
	for _, tt := range []struct{ name, line, expected string }{
		{"malformed", `{"jsonrpc":`, `"id":null,"error":{"code":-32700`},
		{"not JSON-RPC", `{"id":1}`, `"id":1,"error":{"code":-32700`},
		{"empty id", `{"id":""}`, `"id":"","error":{"code":-32700`},
		{"batch", "[" + formatCall(1, "echo", "a", legacy) + "]", `"id":null,"error":{"code":-32600`},
		{"oversized", formatCall(1, "echo", strings.Repeat("a", 300_000), legacy), `"id":1,"error":{"code":-32000,"message":"Payload Too Large`},
		{"future version", formatCall(1, "echo", "a", strings.Replace(modern, "2026", "2099", 1)), `"id":1,"error":{"code":-32022`},
		{"past version", formatCall(1, "echo", "a", strings.Replace(modern, "2026", "1999", 1)), `"requested":"1999-07-28"`},
		{"no capabilities", formatCall(1, "echo", "a", strings.Replace(modern, "{}", "5", 1)), `invalid _meta field \"io.modelcontextprotocol/clientCapabilities\"`},
		{"unknown method", `{"jsonrpc":"2.0","id":1,"method":"prompts/list"}`, `"id":1,"error":{"code":-32601`},
		{"no resources", `{"jsonrpc":"2.0","id":1,"method":"resources/list"}`, `"id":1,"error":{"code":-32601`},
		{"invalid params", `{"jsonrpc":"2.0","id":1,"method":"tools/list","params":[]}`, `"code":-32602,"message":"Invalid params",`},
		{"unknown tool, legacy", formatCall(1, "missing", "a", legacy), `"text":"MCP error -32602: Tool missing not found"}],"isError":true`},
		{"unknown tool, modern", formatCall(1, "missing", "a", modern), `"id":1,"error":{"code":-32602`},
		{"second initialize", strings.Replace(initialize, `"id":0`, `"id":1`, 1), `"id":1,"error":{"code":-32600`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			responses := sendLines(t, newServer(nil), initialize, "", tt.line+"\r", formatCall(2, "echo", "slow", legacy))
			output := strings.Join(responses, "")
			if len(responses) != 3 || !strings.Contains(output, tt.expected) || !strings.Contains(responses[2], `"text":"slow"`) {
				t.Errorf("expected 3 responses, one with %s and the last a result; actual:\n%s", tt.expected, output)
			}
		})
	}
}

func TestServeCompletesEveryCallAfterEOF(t *testing.T) {
	var lines []string
	for id := range 600 {
		lines = append(lines, formatCall(id, "echo", fmt.Sprint("word", id), modern), formatCall(-id-1, "echo", "slow", modern))
	}
	output := strings.Join(sendLines(t, newServer(nil), lines...), "")
	if count := strings.Count(output, `"structuredContent":{"word":"slow"}`); count != 600 {
		t.Errorf("%d slow calls have a result, expected 600", count)
	}
	for id := range 600 {
		if expected := fmt.Sprintf(`{"word":"word%d"}`, id); !strings.Contains(output, expected) {
			t.Fatalf("no result contains %s", expected)
		}
	}
}

func TestServeSendsNoResponseToCanceledCall(t *testing.T) {
	responses := sendLines(t, newServer(nil),
		formatCall(1, "echo", "slow", modern), `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
	if len(responses) != 0 {
		t.Errorf("responses = %q, expected none", responses)
	}
}

func TestServeReadsCancellationsBehindWaitingCalls(t *testing.T) {
	var calls, cancellations []string
	for id := range 300 {
		calls = append(calls, formatCall(id, "echo", "slow", modern))
		cancellations = append(cancellations, fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, 299-id))
	}
	responses := sendLines(t, newServer(nil), slices.Concat(calls, []string{formatCall(300, "echo", "last", modern)}, cancellations)...)
	if len(responses) != 1 || !strings.Contains(responses[0], "last") {
		t.Errorf("%d responses, expected only that of the call that was not canceled", len(responses))
	}
}

func TestServeRejectsIDInUse(t *testing.T) {
	responses := sendLines(t, newServer(nil), formatCall(1, "echo", "slow", modern), formatCall(1, "echo", "a", modern))
	if len(responses) != 2 || !strings.HasPrefix(responses[0], `{"jsonrpc":"2.0","error":{"code":-32600`) || !strings.Contains(responses[1], "slow") {
		t.Errorf("responses = %q, expected an error without an id, then the first call's result", responses)
	}
}

func TestServeReturnsWhenContextIsDone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, client := io.Pipe()
		defer client.Close()
		go fmt.Fprintln(client, formatCall(1, "echo", "slow", modern))
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		start := time.Now()
		if err := stdiotransport.Serve(ctx, newServer(nil), in, io.Discard); err != nil || time.Since(start) != time.Second {
			t.Errorf("Serve = %v after %v, expected nil after 1s", err, time.Since(start))
		}
	})
}

func TestInternalErrorIsLoggedOnceAndNotSent(t *testing.T) {
	for _, word := range []string{"error", "panic"} {
		var log bytes.Buffer
		response := sendLines(t, newServer(slog.New(slog.NewTextHandler(&log, nil))), formatCall(1, "echo", word, modern))[0]
		_, requestID, _ := strings.Cut(response, `"request_id":"`)
		requestID, _, _ = strings.Cut(requestID, `"`)
		if !strings.Contains(response, "-32603") || strings.Contains(response, "secret") || requestID == "" {
			t.Errorf("%s: response = %s, expected -32603 with a request ID and no cause", word, response)
		}
		if text := log.String(); strings.Count(text, "\n") != 1 || !strings.Contains(text, requestID) || !strings.Contains(text, "secret") {
			t.Errorf("%s: log = %s, expected one record with the request ID and the cause", word, text)
		}
	}
}
