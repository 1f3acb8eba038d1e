package connpool

import (
	"context"
	"crypto/x509"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"
)

const (
	maxConns    = 64 // per origin
	dialTimeout = 6 * time.Second
)

// preloadRootCAs loads the system's root certificates concurrently with the first handshake.
// The standard library caches the result.
var preloadRootCAs = sync.OnceFunc(func() { go x509.SystemCertPool() }) //nolint:errcheck // the handshake reports a failure

// A server holds the connections to one origin.
type server struct {
	transport *http.Transport
	origin    origin
	idleTimer *time.Timer

	mu          sync.Mutex
	changed     sync.Cond
	conns       []*http.ClientConn // least recently used first
	dialCount   int
	waiterCount int
	isHTTP1     bool  // a connection carries one request at a time
	dialErr     error // of the latest dial
	closed      bool
}

func (s *server) preconnect(requestCount int, isHTTP1 bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.isHTTP1 = s.isHTTP1 || isHTTP1
	s.dialForDemand(requestCount)
}

// reserveConn returns a connection with capacity reserved for one request: either a busy one
// that becomes available or a newly dialed one, whichever is ready first.
func (s *server) reserveConn(ctx context.Context) (conn *http.ClientConn, wasIdle bool, err error) {
	defer context.AfterFunc(ctx, s.notifyWaiters)()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiterCount++
	defer func() { s.waiterCount-- }()
	for isFirstPass := true; ctx.Err() == nil; isFirstPass = false {
		for i, conn := range s.conns {
			if conn.Reserve() == nil {
				// Round-robin use keeps connections from reaching the server's idle timeout.
				s.conns = append(slices.Delete(s.conns, i, i+1), conn)
				return conn, isFirstPass, nil
			}
		}
		switch {
		case s.closed:
			return nil, false, net.ErrClosed
		case isFirstPass || s.dialErr == nil:
			s.dialForDemand(s.waiterCount)
		case s.dialCount == 0 && s.pruneConns() == 0:
			return nil, false, s.dialErr
		}
		s.changed.Wait()
	}
	return nil, false, ctx.Err()
}

// dialForDemand starts dials until capacity, including pending dials, covers requestCount.
func (s *server) dialForDemand(requestCount int) {
	openCount := s.pruneConns()
	for _, conn := range s.conns {
		requestCount -= conn.Available()
	}
	if !s.isHTTP1 {
		requestCount = min(requestCount, 1)
	}
	for ; s.dialCount < requestCount && openCount+s.dialCount < maxConns; s.dialCount++ {
		go s.dial()
	}
}

// pruneConns removes failed connections and returns the number remaining.
func (s *server) pruneConns() int {
	s.conns = slices.DeleteFunc(s.conns, func(c *http.ClientConn) bool { return c.Err() != nil })
	return len(s.conns)
}

func (s *server) dial() {
	if s.origin.scheme == "https" {
		preloadRootCAs()
	}
	ctx, cancel := context.WithTimeout(context.Background(), dialTimeout)
	defer cancel()
	conn, err := s.transport.NewClientConn(ctx, s.origin.scheme, s.origin.address)

	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.changed.Broadcast()
	s.dialCount--
	if s.dialErr = err; err != nil {
		return
	}
	switch capacity := conn.Available(); {
	case s.closed || capacity == 0:
		// Report an error: redialing a server that closes immediately would loop forever.
		s.dialErr = net.ErrClosed
		conn.Close()
	default:
		s.isHTTP1 = capacity == 1
		// The hook may run inside Reserve, where the lock is held.
		conn.SetStateHook(func(*http.ClientConn) { go s.notifyWaiters() })
		s.conns = append(s.conns, conn)
	}
}

func (s *server) notifyWaiters() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.changed.Broadcast()
}

func (s *server) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idleTimer.Stop()
	s.closed = true
	for _, conn := range s.conns {
		conn.Close()
	}
	s.changed.Broadcast()
}
