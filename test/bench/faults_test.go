package bench

import (
	"flag"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/availability/availabilitytest"
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/sandbox/simulator"
)

var (
	lookupCount = flag.Int("lookups", 1000, "how many lookups TestFaults makes")
	seed        = flag.Uint64("seed", 1, "the seed of TestFaults")
)

// expectedStatuses maps each simulator prefix to its only correct status.
var expectedStatuses = map[string]availability.Status{
	"free": availability.Available, "taken": availability.Taken, "held": availability.Taken, "reserved": availability.Reserved,
}

func newSeededRand(keys ...any) *rand.Rand {
	h := fnv.New64a()
	fmt.Fprintln(h, keys...)
	return rand.New(rand.NewPCG(h.Sum64(), *seed))
}

// chooseRandomFault injects a fault into a third of all responses, and takes each protocol down for
// one call in ten. A name is prefix-call-index.suffix.
func chooseRandomFault(q simulator.Query) simulator.Fault {
	parts := strings.Split(q.Name, "-")
	if len(parts) != 3 {
		return simulator.Fault{} // a canary query, or a TLD's own servers
	}
	if newSeededRand(q.Protocol, parts[1]).IntN(10) == 0 {
		return simulator.Fault{Kind: simulator.FaultOutage}
	}
	rng := newSeededRand(q.Protocol, q.Name)
	if rng.IntN(3) > 0 {
		return simulator.Fault{}
	}
	// Kind zero is a correct but delayed response.
	return simulator.Fault{Delay: time.Duration(rng.IntN(400)) * time.Millisecond, Kind: simulator.FaultKind(rng.IntN(int(simulator.FaultInfiniteBody) + 1))}
}

// TestFaults runs the checker and the real clients against faulty simulators.
func TestFaults(t *testing.T) {
	const (
		deadline            = 3 * time.Second
		schedulingTolerance = time.Second
		callers             = 50
	)
	checker := availabilitytest.Start(t, deadline, chooseRandomFault).Checker
	namePrefixes, suffixes := []string{"free", "taken", "held", "reserved"}, []string{"com", "io", "de", "co.uk"}
	var (
		next    atomic.Int64
		wg      sync.WaitGroup
		mu      sync.Mutex
		counts  = map[availability.Status]int{}
		slowest time.Duration
	)
	for range callers {
		wg.Go(func() {
			for call := next.Add(1); call*20 <= int64(*lookupCount); call = next.Add(1) {
				rng, names := newSeededRand(call), make([]domain.Name, 20)
				for i := range names {
					names[i], _ = domain.Parse(fmt.Sprintf("%s-%d-%d.%s", namePrefixes[rng.IntN(4)], call, i, suffixes[rng.IntN(4)]))
				}
				start := time.Now()
				results := checker.CheckAll(t.Context(), names, availability.CheckOptions{})
				elapsed := time.Since(start)
				mu.Lock()
				slowest = max(slowest, elapsed)
				for i, v := range results {
					counts[v.Status]++
					if prefix, _, _ := strings.Cut(names[i].Label(), "-"); v.Status != expectedStatuses[prefix] && v.Status != availability.Unknown {
						t.Errorf("%s is %s, by %s", names[i], v.Status, v.Source)
					}
				}
				mu.Unlock()
			}
		})
	}
	wg.Wait()
	t.Logf("seed %d: %v; the slowest call took %v, with a deadline of %v", *seed, counts, slowest, deadline)
	// A hung simulator holds its socket for much longer, so a call that ignored the deadline would exceed this.
	if limit := deadline + schedulingTolerance; slowest > limit {
		t.Errorf("the slowest call took %v, expected at most %v", slowest, limit)
	}
	if counts[availability.Available] == 0 || counts[availability.Unknown] == 0 {
		t.Error("the run proved nothing: it needs both answers and failures")
	}
}
