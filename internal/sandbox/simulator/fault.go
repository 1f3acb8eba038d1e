package simulator

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// A Fault describes how one response fails. The zero value is an immediate, correct response.
type Fault struct {
	Delay time.Duration // before the response or the failure
	Kind  FaultKind
}

// A FaultKind is a failure mode, which each protocol implements differently.
type FaultKind int

// The failure modes.
const (
	FaultHang         FaultKind = iota + 1 // no response; the connection stays open
	FaultDrop                              // no response; the connection closes
	FaultTruncate                          // half of the correct response; over UDP, the TC bit
	FaultCorrupt                           // corruptPayload
	FaultThrottle                          // HTTP 429, a WHOIS rate limit message, or REFUSED
	FaultOutage                            // HTTP 503, a WHOIS error message, or SERVFAIL
	FaultInfiniteBody                      // a response that never ends; in DNS, no response
)

// retryAfterSeconds is short enough for a client to wait and be throttled again within one call,
// so that a throttled name always has the same result.
const retryAfterSeconds = "1"

const corruptPayload = "\x00\xff\xfe}{ zxq vvk <<\x1b 0x7f qqj\r\n"

// applyFault counts q, waits for its fault's delay, and returns the fault's kind.
func (s *Server) applyFault(ctx context.Context, q Query, variant dnsVariant) FaultKind {
	s.queries[q.Protocol].Add(1)
	var f Fault
	if s.opts.Fault != nil {
		f = s.opts.Fault(q)
	}
	// Prefixes do not fail price queries, because the client backs off from a failing source for all
	// names.
	if f == (Fault{}) && q.Protocol != Prices {
		f = s.getPrefixFault(q, variant)
	}
	if f.Kind == FaultHang {
		f = Fault{Delay: hangTimeout, Kind: FaultDrop}
	}
	f.Delay += s.opts.Latency.computeDelay(ctx, q)
	if f.Delay == 0 {
		return f.Kind
	}
	select {
	case <-time.After(f.Delay):
		return f.Kind
	case <-ctx.Done():
		return FaultDrop
	}
}

func (s *Server) getPrefixFault(q Query, variant dnsVariant) Fault {
	switch prefix, _ := matchPrefix(q.Name); {
	case prefix == Slow:
		return Fault{Delay: slowDelay}
	case prefix == Timeout:
		return Fault{Kind: FaultHang}
	case prefix == Throttled:
		return Fault{Kind: FaultThrottle}
	case prefix == Garbled:
		return Fault{Kind: FaultCorrupt}
	case prefix == Flaky && s.flaky.shouldFail(q, variant):
		return Fault{Kind: FaultOutage}
	}
	return Fault{}
}

// A dnsVariant distinguishes DNS queries for one name. It is zero in other protocols.
type dnsVariant struct {
	qtype     uint16
	recursive bool
}

const (
	// dnsAttemptCount is how many times the client sends one query before it fails.
	dnsAttemptCount = 3

	maxFlakyKeys = 10_000
)

// flakyState counts the failed queries for each flaky name.
type flakyState struct {
	mu       sync.Mutex
	failures map[flakyKey]int
}

type flakyKey struct {
	Query
	dnsVariant
}

// shouldFail reports whether q belongs to the first lookup of its name.
func (f *flakyState) shouldFail(q Query, variant dnsVariant) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.failures == nil || len(f.failures) >= maxFlakyKeys {
		f.failures = map[flakyKey]int{}
	}
	maxFailures := 1
	if q.Protocol == DNS {
		// WHOIS is queried last, so its failure ended the first lookup.
		if f.failures[flakyKey{Query: Query{WHOIS, q.Name}}] > 0 {
			return false
		}
		maxFailures = dnsAttemptCount
	}
	f.failures[flakyKey{q, variant}]++
	return f.failures[flakyKey{q, variant}] <= maxFailures
}

// writeUntilClosed writes to w until the peer disconnects.
func writeUntilClosed(w io.Writer) {
	filler := bytes.Repeat([]byte(" "), 32<<10)
	for {
		if _, err := w.Write(filler); err != nil {
			return
		}
	}
}

// An httpResponse is the correct response to an HTTP query.
type httpResponse struct {
	status      int
	contentType string
	body        []byte
}

// writeResponse writes p, or applies the fault for q.
func (s *Server) writeResponse(w http.ResponseWriter, r *http.Request, q Query, p httpResponse) {
	w.Header().Set("Content-Type", p.contentType)
	switch s.applyFault(r.Context(), q, dnsVariant{}) {
	case FaultDrop:
		panic(http.ErrAbortHandler)
	case FaultTruncate:
		w.Header().Set("Content-Length", strconv.Itoa(len(p.body)))
		p.body = p.body[:len(p.body)/2]
	case FaultCorrupt:
		p.body = []byte(corruptPayload)
	case FaultThrottle:
		w.Header().Set("Retry-After", retryAfterSeconds)
		p = httpResponse{status: http.StatusTooManyRequests}
	case FaultOutage:
		p = httpResponse{status: http.StatusServiceUnavailable}
	case FaultInfiniteBody:
		w.WriteHeader(p.status)
		writeUntilClosed(w)
		return
	}
	w.WriteHeader(p.status)
	_, _ = w.Write(p.body) // the client may have disconnected
}
