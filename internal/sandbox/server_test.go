package sandbox

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"namebeta-mcp/internal/config"
)

// A runCounter builds runs that respond with 404 to everything, and counts the active ones.
type runCounter struct{ activeCount int }

func (ex *runCounter) build(*Run) (http.Handler, func(), error) {
	ex.activeCount++
	return http.NotFoundHandler(), func() { ex.activeCount-- }, nil
}

func newTestServer(t *testing.T) (*Server, *runCounter) {
	t.Helper()
	runs := new(runCounter)
	s, err := newServer("http://127.0.0.1:8080", runs.build, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	return s, runs
}

func getStatus(s *Server, path string) int {
	w := httptest.NewRecorder()
	s.ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
	return w.Code
}

func TestLeastRecentRunIsEvicted(t *testing.T) {
	s, runs := newTestServer(t)
	for i := range maxRuns + 10 {
		getStatus(s, fmt.Sprintf("/s/plain/%d/mcp", i))
		getStatus(s, "/s/plain/0/mcp")
	}
	if runs.activeCount != maxRuns+1 {
		t.Errorf("%d runs are active, expected %d and the one at /mcp", runs.activeCount, maxRuns)
	}
	for path, expected := range map[string]int{"/report": 200, "/s/plain/0/report": 200, "/s/plain/1/report": 404, "/s/slow/0/report": 404} {
		if got := getStatus(s, path); got != expected {
			t.Errorf("GET %s = %d, expected %d", path, got, expected)
		}
	}
	if s.Close(); runs.activeCount != 0 {
		t.Errorf("%d runs are active after Close", runs.activeCount)
	}
}

func TestEvictedRunIsGarbageCollected(t *testing.T) {
	ready, done := make(chan *Server), make(chan error)
	ctx, stop := context.WithCancel(t.Context())
	go func() {
		done <- serveHTTP(ctx, config.Address{Listen: config.HostPort{Host: "127.0.0.1"}}, func(s *Server) { ready <- s }, slog.New(slog.DiscardHandler))
	}()
	s := <-ready
	defer func() {
		stop()
		if err := <-done; err != nil {
			t.Error(err)
		}
	}()
	// The runtime removes stopped timers from its heap only when they are a large part of it.
	for range 1000 {
		defer time.AfterFunc(time.Minute, func() {}).Stop()
	}
	req := httptest.NewRequest(http.MethodPost, s.origin+"/s/plain/a/mcp", strings.NewReader(
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"check_availability","arguments":{"domains":["shop1.com"]}}}`))
	req.Header = http.Header{"Accept": {"application/json, text/event-stream"}, "Content-Type": {"application/json"}, "Authorization": {"Bearer " + TokenOK}}
	w := httptest.NewRecorder()
	if s.ServeHTTP(w, req); !strings.Contains(w.Body.String(), `"source":"rdap"`) {
		t.Fatalf("the call did not query the registry: %s", w.Body)
	}
	run, _ := s.findRun(Scenarios[0], "a")
	pointer := weak.Make(run)

	run.stop()
	s.runs.RemoveOldest()

	for deadline := time.Now().Add(5 * time.Second); ; {
		if runtime.GC(); pointer.Value() == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatal("the evicted run is still reachable")
		}
	}
}

func TestStartingARunDelaysNoOtherRun(t *testing.T) {
	s, runs := newTestServer(t)
	getStatus(s, "/s/plain/first/mcp")
	s.build = func(r *Run) (http.Handler, func(), error) {
		getStatus(s, "/s/plain/first/mcp") // deadlocks if the start blocks it
		return runs.build(r)
	}

	getStatus(s, "/s/plain/second/mcp")

	if run, _ := s.findRun(Scenarios[0], "first"); run.recorder.Report().Requests != 2 {
		t.Errorf("the first run has %d requests, expected 2", run.recorder.Report().Requests)
	}
}

func TestOnlyAnEndpointStartsARun(t *testing.T) {
	for path, starts := range map[string]bool{
		"/s/plain/a/mcp":         true,
		"/s/plain/a/mcp/":        true,
		"/s/plain/a/oauth/token": true,
		"/s/plain/a/token":       true,
		"/.well-known/oauth-protected-resource/s/plain/a/mcp": true,
		"/s/plain/a/.well-known/openid-configuration":         true,

		"/s/plain/mcp":                       false,
		"/s/plain/a/report":                  false,
		"/s/plain/a/mcpx":                    false,
		"/s/nothing/a/mcp":                   false,
		"/s/plain/../mcp":                    false,
		"/s/plain/%7Bx%7D/mcp":               false,
		"/s/plain//mcp":                      false,
		fmt.Sprintf("/s/plain/%065d/mcp", 1): false,
	} {
		s, runs := newTestServer(t)
		if getStatus(s, path); runs.activeCount == 2 != starts {
			t.Errorf("GET %s: started a run = %t, expected %t", path, !starts, starts)
		}
	}
}

func TestSlowScenarioDelaysOnlyToolCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		scenario, _ := FindScenario("slow")
		for method, expected := range map[string]time.Duration{"tools/call": 3 * time.Second, "tools/list": 0} {
			body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":{"name":"lookup_dns"}}`, method)
			ex := newExchange(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/mcp", strings.NewReader(body)), "/mcp")
			start := time.Now()
			if err := scenario.beforeRequest(nil, ex); err != nil || time.Since(start) != expected {
				t.Errorf("%s took %v (%v), expected %v", method, time.Since(start), err, expected)
			}
		}
	})
}
