package dns

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/miekg/dns"

	"namebeta-mcp/internal/domain"
)

// runQueries runs queryCount queries of 50 ms through w. A query is lost if isLost returns true
// for the number in flight when it starts.
func runQueries(t *testing.T, w *window, queryCount int, isLost func(queryIndex, inFlightCount int) bool) (maxInFlight int) {
	var (
		group         sync.WaitGroup
		mu            sync.Mutex
		inFlightCount int
	)
	for i := range queryCount {
		release, err := w.acquire(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		mu.Lock()
		inFlightCount++
		maxInFlight = max(maxInFlight, inFlightCount)
		lost := isLost(i, inFlightCount)
		mu.Unlock()
		group.Go(func() {
			time.Sleep(50 * time.Millisecond)
			mu.Lock()
			inFlightCount--
			mu.Unlock()
			release(lost)
		})
	}
	group.Wait()
	return maxInFlight
}

func TestWindowAdaptsToTheResolver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, start := newWindow(), time.Now()
		maxInFlight := runQueries(t, w, 10_000, func(queryIndex, _ int) bool { return queryIndex%10 == 0 })
		if elapsed := time.Since(start); maxInFlight != MaxScreeningWindow || elapsed > 2*time.Second {
			t.Errorf("with one lame name in ten: %d in flight and %v, expected the full window", maxInFlight, elapsed)
		}
		const capacity = 40
		runQueries(t, w, 2000, func(_, inFlightCount int) bool { return inFlightCount > capacity })
		if maxInFlight := runQueries(t, w, 2000, func(_, inFlightCount int) bool { return inFlightCount > capacity }); maxInFlight > 2*capacity {
			t.Errorf("%d in flight at a resolver that serves %d", maxInFlight, capacity)
		}
		if runQueries(t, w, 12_000, func(int, int) bool { return false }); w.size != MaxScreeningWindow {
			t.Errorf("size after recovery = %d, expected %d", w.size, MaxScreeningWindow)
		}
	})
}

func TestWindowWaitEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWindow()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		for i := range MaxScreeningWindow + 1 {
			if _, err := w.acquire(ctx); (err != nil) != (i == MaxScreeningWindow) {
				t.Fatalf("acquire %d = %v", i, err)
			}
		}
	})
}

func TestScreenDelegationBacksOffWhenQueriesAreLost(t *testing.T) {
	for title, c := range map[string]struct {
		resolver responder
		isLoss   bool
	}{
		"dropped":  {dropQuery, true},
		"REFUSED":  {respondWithRcode(dns.RcodeRefused), true},
		"SERVFAIL": {respondWithRcode(dns.RcodeServerFailure), false},
	} {
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			client := newTestClient(t, c.resolver, respondWithReferral)
			const initialSize = 2 * minScreeningWindow
			client.screeningWindow.size = initialSize
			var group sync.WaitGroup
			for i := range initialSize {
				group.Go(func() {
					name, _ := domain.Parse(fmt.Sprintf("free%d.co.uk", i))
					if servers, err := client.ScreenDelegation(t.Context(), name); err != nil || servers != nil {
						t.Errorf("ScreenDelegation(%s) = %q, %v; expected the zone's NXDOMAIN", name, servers, err)
					}
				})
			}
			group.Wait()
			if size := client.screeningWindow.size; (size < initialSize) != c.isLoss {
				t.Errorf("window size = %d, from %d", size, initialSize)
			}
		})
	}
}
