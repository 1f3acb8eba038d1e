package dns

import (
	"context"
	"sync"
	"time"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/lookup"
)

const (
	// MaxScreeningWindow is the maximum number of concurrent [Client.ScreenDelegation] lookups.
	// At 65 ms a lookup, it allows about 4,000 a second.
	MaxScreeningWindow = 256

	minScreeningWindow = 8
	windowIncrement    = 4

	// maxLossRatio is the share of a round's queries that may be lost without a decrease. It is not
	// zero because a resolver also fails to respond for names whose own servers are down.
	maxLossRatio = 0.2

	// screeningTimeout allows for all four hedged attempts. It excludes the wait for the window.
	screeningTimeout = 2 * time.Second
)

// ScreenDelegation is [Client.LookupDelegation] for bulk work. All such lookups share one
// concurrency limit, which decreases while the resolver drops or refuses queries.
func (c *Client) ScreenDelegation(ctx context.Context, name domain.Name) ([]string, error) {
	release, err := c.screeningWindow.acquire(ctx)
	if err != nil {
		return nil, lookup.AsError(err)
	}
	lookupCtx, cancel := context.WithTimeout(ctx, screeningTimeout)
	defer cancel()
	servers, isServed, err := c.lookupDelegation(lookupCtx, name)
	release(!isServed && ctx.Err() == nil)
	return servers, err
}

// A window is a concurrency limit with additive increase and multiplicative decrease (AIMD), as
// in TCP. It is adjusted once per round, which is as many completed queries as its size.
type window struct {
	queueHead chan struct{} // held by the first waiter; the others queue for it in FIFO order
	vacancy   chan struct{} // signals the first waiter after a release

	mu                        sync.Mutex
	size, inFlightCount       int
	completedCount, lostCount int // in the current round
	decreaseCount             int
}

func newWindow() *window {
	return &window{queueHead: make(chan struct{}, 1), vacancy: make(chan struct{}, 1), size: MaxScreeningWindow}
}

// acquire blocks until fewer than size queries are in flight. The caller must call release once.
func (w *window) acquire(ctx context.Context) (release func(isLost bool), err error) {
	select {
	case w.queueHead <- struct{}{}:
		defer func() { <-w.queueHead }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	for {
		if decreaseCount, ok := w.tryAcquire(); ok {
			return func(isLost bool) { w.release(decreaseCount, isLost) }, nil
		}
		select {
		case <-w.vacancy:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (w *window) tryAcquire() (decreaseCount int, ok bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if ok = w.inFlightCount < w.size; ok {
		w.inFlightCount++
	}
	return w.decreaseCount, ok
}

func (w *window) release(decreaseCount int, isLost bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.inFlightCount--
	select {
	case w.vacancy <- struct{}{}:
	default:
	}
	if decreaseCount != w.decreaseCount {
		return // the query was admitted under a larger window
	}
	if w.completedCount++; isLost {
		w.lostCount++
	}
	switch {
	case float64(w.lostCount) > maxLossRatio*float64(w.size):
		w.size = max(w.size/2, minScreeningWindow)
		w.decreaseCount++
	case w.completedCount >= w.size:
		w.size = min(w.size+windowIncrement, MaxScreeningWindow)
	default:
		return
	}
	w.completedCount, w.lostCount = 0, 0
}
