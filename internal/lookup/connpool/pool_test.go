package connpool

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

type fixture struct {
	*httptest.Server
	pool          *Pool
	acceptedCount atomic.Int32
	accepted      chan struct{} // receives one value per accepted connection, while it has capacity
}

func startFixture(t *testing.T, http2 bool, handler http.HandlerFunc) *fixture {
	f := &fixture{Server: httptest.NewUnstartedServer(handler), accepted: make(chan struct{}, maxConns)}
	f.EnableHTTP2 = http2
	f.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			if f.acceptedCount.Add(1) <= maxConns {
				f.accepted <- struct{}{}
			}
		}
	}
	f.StartTLS()
	f.pool = New(f.Client().Transport.(*http.Transport))
	t.Cleanup(f.Close)
	t.Cleanup(f.pool.Close)
	return f
}

func (f *fixture) get(ctx context.Context) error {
	req, _ := http.NewRequestWithContext(ctx, http.MethodGet, f.URL, nil)
	resp, err := f.pool.RoundTrip(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	_, err = io.Copy(io.Discard, resp.Body)
	return err
}

// newBarrierHandler responds only when requestCount requests are in flight.
func newBarrierHandler(requestCount int) http.HandlerFunc {
	var arrived sync.WaitGroup
	arrived.Add(requestCount)
	return func(http.ResponseWriter, *http.Request) {
		arrived.Done()
		arrived.Wait()
	}
}

func (f *fixture) getConcurrently(t *testing.T, requestCount int) {
	var wg sync.WaitGroup
	for range requestCount {
		wg.Go(func() {
			if err := f.get(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
}

func TestRequestsReusePreconnectedConnections(t *testing.T) {
	for http2, expected := range map[bool]int32{false: 5, true: 1} {
		f := startFixture(t, http2, newBarrierHandler(5))
		f.pool.Preconnect(f.URL, 5, !http2)
		for range expected {
			<-f.accepted
		}
		f.getConcurrently(t, 5)
		if got := f.acceptedCount.Load(); got != expected {
			t.Errorf("HTTP/2 %t: %d connections, expected %d", http2, got, expected)
		}
	}
}

func TestPoolDetectsHTTP1AndDialsPerRequest(t *testing.T) {
	startFixture(t, false, newBarrierHandler(5)).getConcurrently(t, 5)
}

func TestConnectionCountIsCappedAtMaxConns(t *testing.T) {
	f := startFixture(t, false, func(http.ResponseWriter, *http.Request) {})
	f.getConcurrently(t, 3*maxConns)
	if got := f.acceptedCount.Load(); got > maxConns {
		t.Errorf("%d connections, expected at most %d", got, maxConns)
	}
}

func TestClosedConnectionsAreReplaced(t *testing.T) {
	for _, http2 := range []bool{false, true} {
		f := startFixture(t, http2, func(http.ResponseWriter, *http.Request) {})
		for range 10 {
			if err := f.get(t.Context()); err != nil {
				t.Fatalf("HTTP/2 %t: %v", http2, err)
			}
			f.CloseClientConnections()
		}
	}
}

func TestRoundTripReturnsTimeoutAndDialErrors(t *testing.T) {
	f := startFixture(t, false, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := f.get(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("request to a hanging server = %v, expected DeadlineExceeded", err)
	}
	f.Close()
	if _, ok := errors.AsType[*net.OpError](f.get(t.Context())); !ok {
		t.Error("request to a closed port returned no dial error")
	}
}
