package httptransport_test

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"namebeta-mcp/internal/mcpserver/httptransport"
	"namebeta-mcp/internal/metrics"
)

// BenchmarkCall compares a 20-name call through the whole endpoint, with auth,
// quota, logs and metrics, against the same result from a bare SDK tool.
func BenchmarkCall(b *testing.B) {
	f := newFixture(b, fixtureOptions{endpoint: httptransport.Options{
		Logger:   slog.New(slog.NewJSONHandler(io.Discard, nil)),
		Observer: metrics.New(),
	}})
	names := make([]string, 20)
	for i := range names {
		names[i] = fmt.Sprintf(`"warmname%d.com"`, i)
	}
	c := newToolCall("check_availability", `{"domains":[`+strings.Join(names, ",")+`]}`).withToken(f.createAccount("metered", 1e9, 1e9))

	for _, version := range []string{"2025-06-18", modernVersion} {
		for _, server := range []struct {
			name string
			http.Handler
		}{{"endpoint", f.endpoint}, {"bare", newBareSDKHandler()}} {
			b.Run(version+"/"+server.name, func(b *testing.B) {
				template, body := f.newRequest(version, c), c.encodeBody(version)
				b.ReportAllocs()
				for b.Loop() {
					ctx, cancel := context.WithCancel(b.Context())
					r, w := template.WithContext(ctx), &countingWriter{header: http.Header{}}
					r.Body = io.NopCloser(strings.NewReader(body))
					server.ServeHTTP(w, r)
					cancel()
					if w.size < 2000 {
						b.Fatalf("response has %d bytes, expected at least 2000", w.size)
					}
				}
			})
		}
	}
}

func newBareSDKHandler() http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "bare"}, nil)
	server.AddTool(&mcp.Tool{Name: "check_availability", InputSchema: jsontext.Value(`{"type":"object"}`)},
		func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			var in checkInput
			err := json.Unmarshal(req.Params.Arguments, &in)
			out := newTakenOutput(in.Domains)
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: out.formatText()}}, StructuredContent: out}, err
		})
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true})
}

type countingWriter struct {
	header http.Header
	size   int
}

func (w *countingWriter) Header() http.Header { return w.header }
func (w *countingWriter) WriteHeader(int)     {}

func (w *countingWriter) Write(p []byte) (int, error) {
	w.size += len(p)
	return len(p), nil
}
