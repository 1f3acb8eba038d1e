package httpserver

import (
	"context"
	"errors"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

// The states of a connection, which determine whether it can be evicted.
const (
	stateAnonymous  int32 = iota // no request has authenticated yet
	stateIdle                    // an earlier request authenticated; the next may be arriving
	stateInProgress              // an authenticated request is being served; never evicted
	stateEvicted
)

// A connection is a [net.Conn] that counts toward the limits of its listener.
type connection struct {
	net.Conn
	listener   *limitListener
	acceptedAt time.Time

	state atomic.Int32
	// authenticatedAt is the time of the latest authentication, as a duration since acceptedAt.
	authenticatedAt atomic.Int64
	// bufferedBytes is what has been read of a request that is not yet authenticated.
	bufferedBytes atomic.Int64
}

type connectionKey struct{}

// MarkAuthenticated protects the request of ctx from eviction, and makes its connection
// outlast anonymous ones afterwards. It has no effect outside [Serve].
func MarkAuthenticated(ctx context.Context) {
	c, ok := ctx.Value(connectionKey{}).(*connection)
	if ok && (c.state.CompareAndSwap(stateIdle, stateInProgress) || c.state.CompareAndSwap(stateAnonymous, stateInProgress)) {
		c.authenticatedAt.Store(int64(time.Since(c.acceptedAt)))
		c.releaseBytes()
	}
}

// attachConnection is an [http.Server.ConnContext].
func attachConnection(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, connectionKey{}, conn)
}

// trackState is an [http.Server.ConnState].
func trackState(conn net.Conn, state http.ConnState) {
	if c := conn.(*connection); state == http.StateIdle {
		c.state.CompareAndSwap(stateInProgress, stateIdle)
		c.releaseBytes()
	}
}

func (c *connection) Read(buffer []byte) (int, error) {
	n, err := c.Conn.Read(buffer)
	if n > 0 {
		c.listener.recordRead(c, int64(n))
	}
	return n, err
}

func (c *connection) Close() error {
	err := c.Conn.Close()
	c.listener.removeConnection(c)
	return err
}

// CloseWrite lets net/http deliver an error response before it discards an unread body.
func (c *connection) CloseWrite() error {
	if conn, ok := c.Conn.(*net.TCPConn); ok {
		return conn.CloseWrite()
	}
	return errors.ErrUnsupported
}

func (c *connection) releaseBytes() { c.listener.bufferedBytes.Add(-c.bufferedBytes.Swap(0)) }

func (c *connection) getLastUse() time.Time {
	return c.acceptedAt.Add(time.Duration(c.authenticatedAt.Load()))
}

// markEvicted returns false if an authenticated request is in progress.
func (c *connection) markEvicted() bool {
	return c.state.CompareAndSwap(stateAnonymous, stateEvicted) || c.state.CompareAndSwap(stateIdle, stateEvicted)
}
