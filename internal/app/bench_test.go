package app_test

import (
	"bufio"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"runtime"
	"strings"
	"testing"

	"namebeta-mcp/auth"
	"namebeta-mcp/internal/app"
	"namebeta-mcp/internal/config"
	"namebeta-mcp/internal/mcpserver/httptransport"
	"namebeta-mcp/internal/metrics"
	"namebeta-mcp/internal/sandbox"
	"namebeta-mcp/internal/sandbox/simulator"
	"namebeta-mcp/quota"
)

// BenchmarkWarmCall sends 20 cached, priced names through the hosted routes.
// Its CPU profile is deploy/release/cpu.pprof, which release builds use for PGO:
//
//	go test -trimpath ./internal/app -run '^$' -bench WarmCall -benchtime 20s -cpu 1 -cpuprofile deploy/release/cpu.pprof
func BenchmarkWarmCall(b *testing.B) {
	defer runtime.KeepAlive(make([]byte, app.BallastBytes))
	ctx, logger := b.Context(), slog.New(slog.NewJSONHandler(io.Discard, nil))
	requireNoError := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	simulation, err := sandbox.StartSimulation(simulator.Options{}, logger)
	requireNoError(err)
	defer simulation.Close()
	simulation.LoadPrices(ctx)
	db, err := app.OpenStore(ctx, config.Storage{Data: b.TempDir()}, true, logger)
	requireNoError(err)
	defer db.Close()
	key, _, err := auth.NewKeys(db.Records()).Create(ctx, "bench", auth.KeyOptions{})
	requireNoError(err)
	transportOptions := httptransport.Options{PublicURL: &url.URL{Scheme: "http", Host: "localhost"}, Logger: logger, Observer: metrics.New()}
	builder := app.HandlerBuilder{Records: db.Records(), Counters: db.Counters(), Transport: transportOptions, DefaultLimits: quota.Limits{PerMinute: 1e9, PerDay: 1e9}}
	handler, err := builder.BuildHandler(ctx, simulation.Services)
	requireNoError(err)
	server := httptest.NewServer(handler)
	defer server.Close()

	names := make([]string, 20)
	for i := range names {
		names[i] = fmt.Sprintf(`"%skettle%d.%s"`, []string{"", "", "taken-"}[i%3], i, []string{"com", "com", "io", "co.uk"}[i%4])
	}
	body := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"check_availability","arguments":{"domains":[` + strings.Join(names, ",") + `]}}}`
	// A raw connection keeps the client's own work out of the profile.
	request := fmt.Sprintf("POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nMCP-Protocol-Version: 2025-11-25\r\n"+
		"Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\nContent-Length: %d\r\n\r\n%s", key, len(body), body)
	conn, err := net.Dial("tcp", server.Listener.Addr().String())
	requireNoError(err)
	defer conn.Close()
	responses := bufio.NewReader(conn)

	b.ReportAllocs()
	for b.Loop() {
		_, err := io.WriteString(conn, request)
		requireNoError(err)
		response, err := http.ReadResponse(responses, nil)
		requireNoError(err)
		requireNoError(response.Body.Close())
		if response.StatusCode != http.StatusOK || response.ContentLength < 4000 {
			b.Fatalf("got %s with %d bytes, expected a result for 20 names", response.Status, response.ContentLength)
		}
	}
}
