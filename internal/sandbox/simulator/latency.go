package simulator

import (
	"context"
	"net"
	"time"
)

// Latency is the network delay of each response, which a fault's own delay follows.
// The zero value is no delay.
type Latency struct {
	DNSNotFound, DNSFound, RDAP, WHOIS time.Duration

	// Handshake is the time from accepting an HTTP connection until its first request can be read.
	Handshake time.Duration
}

// ModelLatency holds the delays of the network model in docs/performance.md.
var ModelLatency = Latency{
	DNSNotFound: 35 * time.Millisecond,
	DNSFound:    65 * time.Millisecond,
	RDAP:        100 * time.Millisecond,
	WHOIS:       180 * time.Millisecond,
	Handshake:   160 * time.Millisecond,
}

// handshakeEndKey is the context key of the time at which a connection's simulated handshake ends.
type handshakeEndKey struct{}

// startHandshake is an [http.Server.ConnContext].
func (l Latency) startHandshake(ctx context.Context, _ net.Conn) context.Context {
	return context.WithValue(ctx, handshakeEndKey{}, time.Now().Add(l.Handshake))
}

// computeDelay returns the network delay of the response to q, on the connection of ctx.
func (l Latency) computeDelay(ctx context.Context, q Query) time.Duration {
	switch q.Protocol {
	case DNS:
		if prefix, _ := matchPrefix(q.Name); prefix == Taken {
			return l.DNSFound
		}
		return l.DNSNotFound
	case WHOIS:
		return l.WHOIS
	case RDAP:
		handshakeEnd, _ := ctx.Value(handshakeEndKey{}).(time.Time)
		return max(0, time.Until(handshakeEnd)) + l.RDAP
	}
	return 0
}
