package httpserver_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"namebeta-mcp/internal/httpserver"
)

// pipeListener is an in-memory listener, so that timeouts run on synctest's fake clock.
type pipeListener struct {
	connections chan net.Conn
	closed      chan struct{}
}

func (l pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.connections:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l pipeListener) Close() error   { close(l.closed); return nil }
func (l pipeListener) Addr() net.Addr { return &net.UnixAddr{Name: "pipe"} }

func (l pipeListener) dial(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	select {
	case l.connections <- server:
		return client, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

type testServer struct {
	listener      pipeListener
	beginShutdown context.CancelFunc
	serveErr      chan error
}

// startServer serves a handler that responds after the duration in the path, such as /5s.
func startServer(t *testing.T, options httpserver.Options) testServer {
	ctx, cancel := context.WithCancel(t.Context())
	server := testServer{pipeListener{make(chan net.Conn), make(chan struct{})}, cancel, make(chan error, 1)}
	handler := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if r.Header.Get("Authorization") != "" {
			httpserver.MarkAuthenticated(r.Context())
		}
		delay, _ := time.ParseDuration(r.URL.Path[1:])
		select {
		case <-time.After(delay):
		case <-r.Context().Done():
		}
	})
	options.Logger = slog.New(slog.DiscardHandler)
	go func() { server.serveErr <- httpserver.Serve(ctx, server.listener, handler, options) }()
	t.Cleanup(func() { time.Sleep(time.Minute) }) // lets Serve and its connections finish
	return server
}

// getStatus returns the status of a GET request for path, or 0 if the connection fails.
func (s testServer) getStatus(path string) int {
	client := http.Client{Transport: &http.Transport{DialContext: s.listener.dial, DisableKeepAlives: true}}
	response, err := client.Get("http://pod.test" + path)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func (s testServer) assertStatus(t *testing.T, path string, expected int) {
	t.Helper()
	if actual := s.getStatus(path); actual != expected {
		t.Errorf("GET %.20s = %d, expected %d", path, actual, expected)
	}
}

func TestOnlyReadinessProbeDependsOnReady(t *testing.T) {
	for _, test := range []struct {
		ready    func(context.Context) error
		expected int
	}{
		{nil, 200},
		{func(context.Context) error { return nil }, 200},
		{func(context.Context) error { return errors.New("store outage") }, 503},
		{func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }, 503},
	} {
		synctest.Test(t, func(t *testing.T) {
			server := startServer(t, httpserver.Options{Ready: test.ready})
			server.assertStatus(t, "/healthz", 200)
			server.assertStatus(t, "/readyz", test.expected)
		})
	}
}

func TestShutdownDrainsInFlightRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := startServer(t, httpserver.Options{DrainDelay: 5 * time.Second})
		inFlightStatus := make(chan int)
		go func() { inFlightStatus <- server.getStatus("/20s") }()
		synctest.Wait()

		server.beginShutdown()
		time.Sleep(4 * time.Second)
		server.assertStatus(t, "/readyz", 503)
		server.assertStatus(t, "/0s", 200)
		time.Sleep(2 * time.Second)
		server.assertStatus(t, "/0s", 0) // the listener is closed

		if status, err := <-inFlightStatus, <-server.serveErr; status != 200 || err != nil {
			t.Errorf("in-flight status = %d and Serve = %v, expected 200 and nil", status, err)
		}
	})
}

func TestServeReturnsErrorAfterShutdownTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := startServer(t, httpserver.Options{})
		go server.assertStatus(t, "/31s", 0)
		synctest.Wait()

		server.beginShutdown()

		if err := <-server.serveErr; !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("Serve = %v, expected context.DeadlineExceeded", err)
		}
	})
}

func TestIncompleteHeadersTimeOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conn, err := startServer(t, httpserver.Options{}).listener.dial(t.Context(), "", "")
		if err != nil {
			t.Fatal(err)
		}
		start := time.Now()
		if _, err := io.WriteString(conn, "GET / HTTP/1.1\r\nHost: pod.test\r\n"); err != nil {
			t.Fatal(err)
		}
		if _, err := io.ReadAll(conn); err != nil || time.Since(start) != 10*time.Second {
			t.Errorf("ReadAll = %v after %v, expected the connection to close after 10s", err, time.Since(start))
		}
	})
}

func TestOversizedHeadersAreRejected(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		startServer(t, httpserver.Options{}).assertStatus(t, "/"+strings.Repeat("a", 50_000), http.StatusRequestHeaderFieldsTooLarge)
	})
}
