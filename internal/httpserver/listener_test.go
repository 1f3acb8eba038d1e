package httpserver_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"namebeta-mcp/internal/httpserver"
)

const (
	unfinishedRequest    = "GET /0s HTTP/1.1\r\n"
	anonymousRequest     = "GET /0s HTTP/1.1\r\nHost: pod.test\r\n\r\n"
	authenticatedRequest = "GET /%v HTTP/1.1\r\nHost: pod.test\r\nAuthorization: key\r\n\r\n"
)

// openConnection sends text on a new connection, and discards the responses that arrive within 100 ms.
func (s testServer) openConnection(t *testing.T, text string) net.Conn {
	t.Helper()
	conn, err := s.listener.dial(t.Context(), "", "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	_, _ = io.WriteString(conn, text) // fails if conn is evicted
	isOpen(conn)
	return conn
}

func isOpen(conn net.Conn) bool {
	_ = conn.SetReadDeadline(time.Now().Add(100 * time.Millisecond))
	defer conn.SetReadDeadline(time.Time{}) //nolint:errcheck // fails if conn is closed
	_, err := io.ReadAll(conn)
	return errors.Is(err, os.ErrDeadlineExceeded)
}

func assertOpen(t *testing.T, description string, conn net.Conn, expected bool) {
	t.Helper()
	if actual := isOpen(conn); actual != expected {
		t.Errorf("%s: open = %v, expected %v", description, actual, expected)
	}
}

func TestAnonymousConnectionsAreEvictedFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := startServer(t, httpserver.Options{Limits: httpserver.Limits{Connections: 4}})
		idle := server.openConnection(t, fmt.Sprintf(authenticatedRequest, 0))
		inProgress := server.openConnection(t, fmt.Sprintf(authenticatedRequest, time.Hour))
		var anonymous []net.Conn
		for _, text := range []string{anonymousRequest, unfinishedRequest, anonymousRequest, unfinishedRequest} {
			anonymous = append(anonymous, server.openConnection(t, text))
		}

		assertOpen(t, "authenticated and idle", idle, true)
		assertOpen(t, "authenticated and in progress", inProgress, true)
		for i, conn := range anonymous {
			assertOpen(t, fmt.Sprint("anonymous connection ", i), conn, i >= 2)
		}
	})
}

func TestIdleConnectionsDoNotLockOutNewClients(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := startServer(t, httpserver.Options{Limits: httpserver.Limits{Connections: 4}})
		var idle []net.Conn
		for range 4 {
			idle = append(idle, server.openConnection(t, fmt.Sprintf(authenticatedRequest, 0)))
		}
		first, second := server.openConnection(t, unfinishedRequest), server.openConnection(t, unfinishedRequest)

		assertOpen(t, "first new connection", first, true)
		assertOpen(t, "second new connection", second, true)
		for i, conn := range idle {
			assertOpen(t, fmt.Sprint("idle connection ", i), conn, i >= 2)
		}
	})
}

func TestNewConnectionWaitsForRequestsInProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, start := startServer(t, httpserver.Options{Limits: httpserver.Limits{Connections: 1}}), time.Now()
		inProgress := server.openConnection(t, fmt.Sprintf(authenticatedRequest, 5*time.Second))
		go func() {
			if response, err := http.ReadResponse(bufio.NewReader(inProgress), nil); err != nil {
				t.Errorf("the request in progress failed: %v", err)
			} else {
				response.Body.Close()
			}
		}()

		server.assertStatus(t, "/0s", http.StatusOK)

		if elapsed := time.Since(start); elapsed < 5*time.Second {
			t.Errorf("the second connection was served after %v, expected 5s or more", elapsed)
		}
	})
}

func TestLargestUnfinishedRequestIsEvicted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := startServer(t, httpserver.Options{Limits: httpserver.Limits{BufferedBytes: 10_000}})
		openRequest := func(size int) net.Conn {
			return server.openConnection(t, "POST /0s HTTP/1.1\r\nHost: pod.test\r\nContent-Length: 9999\r\n\r\n"+strings.Repeat("a", size))
		}
		finished := server.openConnection(t, strings.Repeat(anonymousRequest, 50))
		small, large, medium := openRequest(100), openRequest(6000), openRequest(4000)

		assertOpen(t, "finished requests", finished, true)
		assertOpen(t, "100 bytes", small, true)
		assertOpen(t, "6000 bytes", large, false)
		assertOpen(t, "4000 bytes", medium, true)
	})
}
