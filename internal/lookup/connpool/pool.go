// Package connpool is an HTTP transport whose connections can be opened before
// there is a request to send, which [http.Transport] does not offer. It lets
// the handshake with a registry overlap the DNS query that precedes it.
package connpool

import (
	"net/http"
	"net/url"
	"sync"
	"time"

	"namebeta-mcp/internal/httpx"
)

// idleTimeout is how long an unused server's connections are kept.
const idleTimeout = 2 * time.Minute

// A Pool is an [http.RoundTripper] for requests that have no body.
type Pool struct {
	transport *http.Transport

	mu      sync.Mutex
	servers map[origin]*server
}

type origin struct{ scheme, address string }

// New returns a pool that opens its connections with transport.
func New(transport *http.Transport) *Pool {
	return &Pool{transport: transport, servers: map[origin]*server{}}
}

// Preconnect dials the server of rawURL in the background, for requestCount concurrent
// requests. isHTTP1 means that the server needs one connection per request.
func (p *Pool) Preconnect(rawURL string, requestCount int, isHTTP1 bool) {
	// An invalid URL is reported later, by the request.
	if u, err := url.Parse(rawURL); err == nil {
		p.getServer(u).preconnect(requestCount, isHTTP1)
	}
}

// RoundTrip implements [http.RoundTripper].
func (p *Pool) RoundTrip(req *http.Request) (*http.Response, error) {
	for retried := false; ; retried = true {
		conn, wasIdle, err := p.getServer(req.URL).reserveConn(req.Context())
		if err != nil {
			return nil, err
		}
		resp, err := conn.RoundTrip(req)
		// Retry once: the server may have closed the idle connection concurrently.
		if err == nil || !wasIdle || retried || req.Context().Err() != nil {
			return resp, err
		}
	}
}

// Close closes every connection.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.servers {
		s.close()
	}
	clear(p.servers)
}

func (p *Pool) getServer(u *url.URL) *server {
	o := origin{u.Scheme, httpx.FormatDialAddress(u)}
	p.mu.Lock()
	defer p.mu.Unlock()
	// If Stop returns false, the timer has fired and its server is being closed.
	if s := p.servers[o]; s != nil && s.idleTimer.Stop() {
		s.idleTimer.Reset(idleTimeout)
		return s
	}
	s := &server{transport: p.transport, origin: o}
	s.changed.L = &s.mu
	s.idleTimer = time.AfterFunc(idleTimeout, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.servers[o] == s {
			delete(p.servers, o)
		}
		s.close()
	})
	p.servers[o] = s
	return s
}
