package availability

import (
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/domaintest"
	"namebeta-mcp/internal/lookup"
)

// TestRandomFaults runs the checker, with its scheduler and circuit breakers, on a
// fake clock, so the deadline is asserted exactly and regardless of machine load.
// TestFaults in test/bench injects faults over real sockets.
func TestRandomFaults(t *testing.T) {
	const callCount, deadline = 500, 8 * time.Second
	suffixes := []string{"com", "com", "com", "io", "dev", "de", "it", "gr", "co.uk", "xyz"}
	namePrefixes := []string{"free", "free", "taken", "held", "reserved"}
	faults := []error{errNoResponse, newLookupError(lookup.Unreachable), newLookupError(lookup.Unreadable), newLookupError(lookup.Throttled), newLookupError(lookup.Refused)}
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		start := time.Now()
		upstreams.hook = func(ctx context.Context, protocol lookup.Protocol, name domain.Name) (lookup.RegistrationState, error) {
			// Each protocol is down 10% of the time, and .xyz's RDAP reports every name as not found.
			if newSeededRand(protocol, time.Since(start)/(5*time.Second)).IntN(10) == 0 {
				return 0, newLookupError(lookup.Unreachable)
			}
			if name.TLD() == "xyz" && protocol == lookup.RDAP && !strings.HasPrefix(name.Label(), "free") {
				return lookup.NotFound, nil
			}
			rng := newSeededRand(protocol, name, time.Since(start))
			if rng.IntN(5) > 0 {
				return 0, nil
			}
			delay, err := time.Duration(rng.IntN(3000))*time.Millisecond, faults[rng.IntN(len(faults))]
			if err == errNoResponse { //nolint:errorlint // the sentinel is not wrapped
				delay = time.Hour
			}
			select {
			case <-time.After(delay):
				return 0, err
			case <-ctx.Done():
				return 0, ctx.Err()
			}
		}
		checker := upstreams.newChecker(Options{Deadline: deadline})
		var (
			wg            sync.WaitGroup
			resolvedCount atomic.Int32
			slowCallCount atomic.Int32
		)
		for call := range callCount {
			wg.Go(func() {
				rng := newSeededRand(call)
				names := make([]domain.Name, 20)
				for i := range names {
					names[i] = domaintest.MustParse(t, fmt.Sprintf("%s-%d.%s", namePrefixes[rng.IntN(len(namePrefixes))], rng.IntN(2000), suffixes[rng.IntN(len(suffixes))]))
				}
				time.Sleep(time.Duration(call) * 10 * time.Second) // within the budgets of the slowest registries
				callStart := time.Now()
				for i, result := range checker.CheckAll(t.Context(), names, CheckOptions{Account: fmt.Sprint(call % 7)}) {
					isUnregistered := strings.HasPrefix(names[i].Label(), "free")
					if result.Status == Available && !isUnregistered || result.Status == Taken && isUnregistered {
						t.Errorf("%s is %s", names[i], formatResult(result))
					}
					if result.Status != Unknown {
						resolvedCount.Add(1)
					}
				}
				elapsed := time.Since(callStart)
				if elapsed > deadline {
					t.Errorf("call %d returned after %v, expected at most the deadline of %v", call, elapsed, deadline)
				}
				if elapsed > deadline*9/10 {
					slowCallCount.Add(1)
				}
			})
		}
		wg.Wait()
		if slowCallCount.Load() == 0 {
			t.Error("no call approached the deadline, so it was not tested")
		}
		// A checker that returned only Unknown would pass the assertions above.
		if actual := resolvedCount.Load(); actual < callCount*20*2/3 {
			t.Errorf("%d of %d results are not unknown, expected at least two thirds", actual, callCount*20)
		}
	})
}

// newSeededRand returns a generator whose output depends only on seed.
func newSeededRand(seed ...any) *rand.Rand {
	h := fnv.New64a()
	fmt.Fprintln(h, seed...)
	return rand.New(rand.NewPCG(h.Sum64(), 1))
}
