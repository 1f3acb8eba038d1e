// Package dns looks up delegations and resource records.
package dns

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/miekg/dns"

	"namebeta-mcp/internal/cache"
	"namebeta-mcp/internal/lookup"
	"namebeta-mcp/internal/lookup/hedge"
)

const (
	// hedgeDelay is the time before the next attempt starts. Most queries take far less.
	hedgeDelay      = 250 * time.Millisecond
	queryTimeout    = 4 * time.Second
	udpSize         = 1232 // avoids IP fragmentation
	maxSockets      = 512
	maxCacheEntries = 4096

	// systemResolversTTL is short because a laptop changes networks.
	systemResolversTTL = 10 * time.Second
)

// Options configure a [Client].
type Options struct {
	Resolvers []string // recursive servers, as host:port; empty means the system's
	ZonePort  string   // port of the TLDs' authoritative servers; empty means 53
}

// A Client queries recursive resolvers, and falls back to a TLD's authoritative servers.
type Client struct {
	options         Options
	socketSemaphore chan struct{}
	screeningWindow *window
	serverLists     *cache.LoadingCache[[]string] // resolvers, zone servers and wildcard probe results
}

// New returns a client. It performs no I/O.
func New(options Options) *Client {
	options.ZonePort = cmp.Or(options.ZonePort, "53")
	return &Client{
		options:         options,
		socketSemaphore: make(chan struct{}, maxSockets),
		screeningWindow: newWindow(),
		serverLists:     cache.NewLoadingCache[[]string](maxCacheEntries, queryTimeout),
	}
}

// ListResolvers returns the addresses of the resolvers in use.
func (c *Client) ListResolvers(ctx context.Context) ([]string, error) {
	if len(c.options.Resolvers) > 0 {
		return c.options.Resolvers, nil
	}
	return c.serverLists.GetOrLoad(ctx, "resolvers", detectSystemResolvers)
}

// detectSystemResolvers records the addresses that Go's resolver tries to dial, without
// sending a packet. Unlike parsing resolv.conf, this also works on Windows.
func detectSystemResolvers(ctx context.Context) ([]string, time.Duration, error) {
	var addresses []string
	recordingResolver := net.Resolver{PreferGo: true, Dial: func(_ context.Context, _, address string) (net.Conn, error) {
		if !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
		return nil, errors.ErrUnsupported
	}}
	_, _ = recordingResolver.LookupNS(ctx, "com.") // dials each server in sequence, on this goroutine, and fails
	if len(addresses) == 0 {
		return nil, 0, errors.New("no system DNS resolver is configured")
	}
	return addresses, systemResolversTTL, nil
}

// queryResolvers sends a recursive query, with up to three hedged attempts.
func (c *Client) queryResolvers(ctx context.Context, host string, qtype uint16) (*dns.Msg, error) {
	newAttempt := func(attemptIndex int) hedge.Attempt[*dns.Msg] {
		return c.newQueryAttempt(c.ListResolvers, attemptIndex, newQuery(host, qtype, true))
	}
	return hedge.Run(ctx, newAttempt(0), newAttempt(1), newAttempt(2))
}

// newQueryAttempt returns an attempt that sends query to the server that attemptIndex selects,
// round-robin, from the result of listServers.
func (c *Client) newQueryAttempt(listServers func(context.Context) ([]string, error), attemptIndex int, query *dns.Msg) hedge.Attempt[*dns.Msg] {
	return func(ctx context.Context, startNext func()) (*dns.Msg, error) {
		defer time.AfterFunc(hedgeDelay, startNext).Stop()
		addresses, err := listServers(ctx)
		if err != nil {
			return nil, err
		}
		return c.exchange(ctx, addresses[attemptIndex%len(addresses)], query)
	}
}

func newQuery(host string, qtype uint16, recursive bool) *dns.Msg {
	query := new(dns.Msg).SetQuestion(dns.Fqdn(host), qtype).SetEdns0(udpSize, false)
	query.RecursionDesired = recursive
	return query
}

// An rcodeError is a response whose code is neither NOERROR nor NXDOMAIN.
type rcodeError struct {
	server string
	rcode  int
}

func (e *rcodeError) Error() string {
	return fmt.Sprintf("DNS server %s returned %s", e.server, dns.RcodeToString[e.rcode])
}

// exchange returns a complete NOERROR or NXDOMAIN response. Any other response is an error.
func (c *Client) exchange(ctx context.Context, server string, query *dns.Msg) (*dns.Msg, error) {
	select {
	case c.socketSemaphore <- struct{}{}:
		defer func() { <-c.socketSemaphore }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	response, err := sendQuery(ctx, "udp", server, query)
	if response != nil && response.Rcode == dns.RcodeFormatError {
		// The server does not implement EDNS (RFC 6891, section 7).
		query = query.Copy()
		query.Extra = nil
		response, err = sendQuery(ctx, "udp", server, query)
	}
	if response != nil && response.Truncated {
		response, err = sendQuery(ctx, "tcp", server, query)
	}
	switch {
	case err != nil:
		return nil, err
	case response.Rcode != dns.RcodeSuccess && response.Rcode != dns.RcodeNameError:
		return nil, &rcodeError{server, response.Rcode}
	case len(response.Question) != 1 || !strings.EqualFold(response.Question[0].Name, query.Question[0].Name):
		return nil, lookup.NewUnreadableError("response from DNS server %s does not match the question", server)
	}
	return response, nil
}

func sendQuery(ctx context.Context, network, server string, query *dns.Msg) (*dns.Msg, error) {
	client := dns.Client{Net: network, Timeout: queryTimeout}
	conn, err := client.DialContext(ctx, server)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	// miekg/dns applies the context's deadline, but ignores its cancellation.
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	response, _, err := client.ExchangeWithConnContext(ctx, query, conn)
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return response, err
}
