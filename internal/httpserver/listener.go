package httpserver

import (
	"cmp"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

const (
	maxConnections       = 4096
	defaultBufferedBytes = 8 << 20

	// anonymousShareDivisor reserves a quarter of the connections for clients that have not yet
	// authenticated, so that idle connections cannot lock out new clients.
	anonymousShareDivisor = 4

	// minConnectionAge is the time that a new connection has to authenticate before it can be
	// evicted for a newer one. Newer ones wait in the kernel's backlog meanwhile.
	minConnectionAge = 50 * time.Millisecond

	// Reading a large request only to evict it for the next one costs CPU time that delays every
	// client. So once a quarter of Limits.BufferedBytes is in use, their rate per second is limited.
	largeRequestBytes = 16 << 10
	largeRequestRate  = 100
)

// Limits bound the descriptors and the memory that clients can occupy.
type Limits struct {
	// Connections is the maximum number of open connections. Zero means half of the process's
	// descriptor limit, which leaves the rest for upstreams and the store, and at most 4,096.
	Connections int
	// BufferedBytes is the maximum total size of the requests that are not yet authenticated.
	// Zero means 8 MiB.
	BufferedBytes int64
}

// A limitListener enforces [Limits] by evicting connections. Blocking Accept, as
// netutil.LimitListener does, would let anonymous connections lock everyone out.
type limitListener struct {
	net.Listener
	limits        Limits
	logger        *slog.Logger
	logLimiter    rate.Sometimes
	largeRequests *rate.Limiter
	bufferedBytes atomic.Int64
	evictedCount  atomic.Int64

	mu          sync.Mutex
	connections map[*connection]struct{}
}

func newLimitListener(listener net.Listener, limits Limits, logger *slog.Logger) *limitListener {
	limits.Connections = cmp.Or(limits.Connections, int(min(getDescriptorLimit()/2, maxConnections)))
	limits.BufferedBytes = cmp.Or(limits.BufferedBytes, defaultBufferedBytes)
	return &limitListener{
		Listener: listener, limits: limits, logger: logger,
		logLimiter:    rate.Sometimes{Interval: 10 * time.Second},
		largeRequests: rate.NewLimiter(largeRequestRate, largeRequestRate),
		connections:   map[*connection]struct{}{},
	}
}

// Accept returns the next connection, after it has evicted another if the listener is full.
func (l *limitListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	for {
		victim, isFull := l.selectVictim()
		switch {
		case !isFull:
			return l.addConnection(conn), nil
		case victim == nil: // Every connection is serving an authenticated request.
			time.Sleep(minConnectionAge)
		case time.Since(victim.acceptedAt) < minConnectionAge:
			time.Sleep(minConnectionAge - time.Since(victim.acceptedAt))
		default:
			l.evictConnection(victim, "connections")
		}
	}
}

// selectVictim returns the oldest anonymous connection or, if those are within their share, the
// least recently used idle one. It scans all connections, so that requests need maintain no list.
func (l *limitListener) selectVictim() (victim *connection, isFull bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.connections) < l.limits.Connections {
		return nil, false
	}
	var oldest [stateEvicted + 1]*connection
	var anonymousCount int
	for c := range l.connections {
		state := c.state.Load()
		if state == stateAnonymous {
			anonymousCount++
		}
		if oldest[state] == nil || c.getLastUse().Before(oldest[state].getLastUse()) {
			oldest[state] = c
		}
	}
	if anonymousCount > l.limits.Connections/anonymousShareDivisor {
		return oldest[stateAnonymous], true
	}
	return cmp.Or(oldest[stateIdle], oldest[stateAnonymous]), true
}

// recordRead counts byteCount for reader, and enforces Limits.BufferedBytes by evicting the largest
// requests. Ordinary requests are small, so they survive.
func (l *limitListener) recordRead(reader *connection, byteCount int64) {
	size, total := reader.bufferedBytes.Add(byteCount), l.bufferedBytes.Add(byteCount)
	becameLarge := size > largeRequestBytes && size-byteCount <= largeRequestBytes
	if becameLarge && total > l.limits.BufferedBytes/4 && reader.state.Load() == stateAnonymous && !l.largeRequests.Allow() {
		l.evictConnection(reader, "buffered_bytes")
	}
	for l.bufferedBytes.Load() > l.limits.BufferedBytes {
		victim := l.findLargestRequest()
		if victim == nil {
			return
		}
		l.evictConnection(victim, "buffered_bytes")
	}
}

func (l *limitListener) findLargestRequest() (largest *connection) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var largestSize int64
	for c := range l.connections {
		if size := c.bufferedBytes.Load(); size > largestSize && c.state.Load() < stateInProgress {
			largest, largestSize = c, size
		}
	}
	return largest
}

// evictConnection closes c, unless a request on it has authenticated since it was selected.
func (l *limitListener) evictConnection(c *connection, limitName string) {
	if !c.markEvicted() {
		return
	}
	c.releaseBytes() // Close can block, and other readers would evict further connections meanwhile.
	_ = c.Close()
	total := l.evictedCount.Add(1)
	l.logLimiter.Do(func() {
		l.logger.Warn("closing idle and unauthenticated connections", "limit", limitName, "max_connections", l.limits.Connections, "closed_total", total)
	})
}

func (l *limitListener) addConnection(conn net.Conn) *connection {
	c := &connection{Conn: conn, listener: l, acceptedAt: time.Now()}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.connections[c] = struct{}{}
	return c
}

func (l *limitListener) removeConnection(c *connection) {
	c.releaseBytes()
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.connections, c)
}
