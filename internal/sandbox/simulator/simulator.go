// Package simulator simulates every upstream on loopback: a DNS resolver, the TLDs' authoritative
// name servers, RDAP, WHOIS and price sources.
//
// A label's prefix selects its behavior (see [Prefixes]), and any other name is available. The
// package shares no code with the parsers, so that it can expose their bugs.
package simulator

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// A Protocol is one kind of simulated upstream.
type Protocol string

// The protocols.
const (
	DNS    Protocol = "dns"
	RDAP   Protocol = "rdap"
	WHOIS  Protocol = "whois"
	Prices Protocol = "prices"
)

// A Query is one request to a simulator.
type Query struct {
	Protocol Protocol

	// Name is in lower case, without a trailing dot. It is empty for a price list.
	Name string
}

// Options configure a [Server].
type Options struct {
	// Fault is called concurrently, for each query. If it is nil or returns the zero Fault, the name's
	// prefix selects the behavior.
	Fault func(Query) Fault

	// Latency delays every response of a registry.
	Latency Latency

	// Suffixes returns the suffixes in the price lists. Nil means none.
	Suffixes func() []string
}

// A Server is a set of running simulators.
type Server struct {
	DNSAddr   string // host:port of the resolver, over UDP and TCP
	ZonePort  string // of the TLDs' authoritative servers, at 127.0.0.1
	HTTPAddr  string // host:port of RDAP and the price sources
	RDAPURL   string // with a trailing slash
	WHOISAddr string // host:port
	PricesURL string // the origin of every price source

	opts    Options
	flaky   flakyState
	queries map[Protocol]*atomic.Int64

	closed context.Context
	cancel context.CancelFunc
	wg     sync.WaitGroup
}

const (
	anyPort = "127.0.0.1:0"

	// hangTimeout limits the wait for a query, and the duration of FaultHang.
	hangTimeout = 30 * time.Second
)

// Start starts the simulators on ephemeral ports.
func Start(opts Options) (*Server, error) {
	s := &Server{opts: opts, queries: map[Protocol]*atomic.Int64{DNS: {}, RDAP: {}, WHOIS: {}, Prices: {}}}
	s.closed, s.cancel = context.WithCancel(context.Background())
	for _, start := range []func() error{s.startDNS, s.startHTTP, s.startWHOIS} {
		if err := start(); err != nil {
			s.Close()
			return nil, fmt.Errorf("start the simulated registries: %w", err)
		}
	}
	return s, nil
}

// Close stops the simulators, and aborts the responses in progress.
func (s *Server) Close() {
	s.cancel()
	s.wg.Wait()
}

// Queries returns the number of queries received over p.
func (s *Server) Queries(p Protocol) int { return int(s.queries[p].Load()) }

// serveUntilClosed serves in the background, and calls stop when the server is closed.
func (s *Server) serveUntilClosed(serve, stop func() error) {
	s.wg.Go(func() { _ = serve() }) // it returns an error only when stopped
	s.wg.Go(func() {
		<-s.closed.Done()
		_ = stop()
	})
}

func (s *Server) startHTTP() error {
	listener, err := net.Listen("tcp", anyPort)
	if err != nil {
		return err
	}
	s.HTTPAddr = listener.Addr().String()
	s.PricesURL = "http://" + s.HTTPAddr
	s.RDAPURL = s.PricesURL + "/rdap/"
	mux := http.NewServeMux()
	mux.HandleFunc("GET /rdap/domain/{name}", s.serveRDAP)
	s.registerPriceRoutes(mux)
	server := &http.Server{Handler: mux, ReadHeaderTimeout: hangTimeout, ConnContext: s.opts.Latency.startHandshake, Protocols: new(http.Protocols)}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	s.serveUntilClosed(func() error { return server.Serve(listener) }, server.Close)
	return nil
}
