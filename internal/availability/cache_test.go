package availability

import (
	"strings"
	"testing"
	"time"

	"namebeta-mcp/internal/lookup"
	"namebeta-mcp/internal/store"
)

func TestAvailableIsCachedForOneMinutePerAccount(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		checker := upstreams.newChecker(Options{})
		for i, step := range []struct {
			after   time.Duration
			options CheckOptions
			queries int
		}{{0, alice, 1}, {59 * time.Second, alice, 1}, {0, bob, 2}, {time.Second, alice, 3}, {0, CheckOptions{Account: "alice", Fresh: true}, 4}} {
			time.Sleep(step.after)
			assertResult(t, checker, "free.com", step.options, "available rdap")
			if actual := upstreams.countQueries("rdap free"); actual != step.queries {
				t.Errorf("step %d: %d queries, expected %d", i, actual, step.queries)
			}
		}
		upstreams.override(lookup.DNS, "free", lookup.Registered, nil)
		assertResult(t, checker, "free.com", CheckOptions{Account: "bob", Fresh: true}, "taken dns")
		assertResult(t, checker, "free.com", alice, "available rdap")
	})
}

func TestTakenResultRevealsNothingToAnotherAccount(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		checker := upstreams.newChecker(Options{Shared: new(store.Memory)})
		assertResult(t, checker, "taken-shop.dev", CheckOptions{Account: "alice", Details: true}, "taken rdap")
		time.Sleep(time.Second)
		if result := assertResult(t, checker, "taken-shop.dev", bob, "taken dns"); !result.CheckedAt.Equal(time.Now()) {
			t.Errorf("CheckedAt = %v, expected the time of bob's own lookup, %v", result.CheckedAt, time.Now())
		}
	})
}

func TestUnknownIsNeverCached(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		checker := upstreams.newChecker(Options{})
		upstreams.override(lookup.RDAP, "free", 0, newLookupError(lookup.Unreachable))
		assertResult(t, checker, "free-shop.dev", alice, "unknown rdap registry_unreachable")
		upstreams.clearFaults()
		assertResult(t, checker, "free-shop.dev", alice, "available rdap")
	})
}

func TestTakenIsServedStaleDuringRefresh(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		checker := upstreams.newChecker(Options{})
		assertStale := func(expected bool) {
			t.Helper()
			if result := assertResult(t, checker, "taken-shop.dev", bob, "taken dns"); result.Stale != expected {
				t.Errorf("Stale = %t, expected %t", result.Stale, expected)
			}
		}
		assertStale(false)
		time.Sleep(time.Hour)
		assertStale(true)
		assertStale(true)
		time.Sleep(time.Second)
		assertStale(false)
		if actual := upstreams.countQueries("dns"); actual != 2 {
			t.Errorf("%d queries, expected 2: the first lookup and one refresh", actual)
		}

		upstreams.override(lookup.DNS, "", 0, newLookupError(lookup.Timeout))
		upstreams.override(lookup.RDAP, "", 0, newLookupError(lookup.Timeout))
		for range 23 {
			time.Sleep(time.Hour)
			assertStale(true)
		}
		time.Sleep(time.Hour)
		assertResult(t, checker, "taken-shop.dev", bob, "unknown rdap registry_timeout")
	})
}

func TestFreshResultOverridesCachedTaken(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		checker := upstreams.newChecker(Options{})
		assertResult(t, checker, "taken-shop.dev", alice, "taken dns")
		upstreams.override(lookup.DNS, "taken", lookup.NotFound, nil)
		upstreams.override(lookup.RDAP, "taken", lookup.NotFound, nil)
		assertResult(t, checker, "taken-shop.dev", CheckOptions{Account: "alice", Fresh: true}, "available rdap")
		assertResult(t, checker, "taken-shop.dev", alice, "available rdap")
	})
}

func TestReplicasShareResultsUnderHashedKeys(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		shared := new(store.Memory)
		firstReplica, secondReplica := upstreams.newChecker(Options{Shared: shared}), upstreams.newChecker(Options{Shared: shared})
		for _, checker := range []*Checker{firstReplica, secondReplica} {
			assertResult(t, checker, "held-shop.com", alice, "taken rdap hold")
			assertResult(t, checker, "free.com", alice, "available rdap")
		}
		if upstreams.countQueries("rdap held") != 1 || upstreams.countQueries("rdap free") != 1 {
			t.Errorf("queries: %q", upstreams.queries)
		}
		if assertResult(t, secondReplica, "free.com", bob, "available rdap"); upstreams.countQueries("rdap free") != 2 {
			t.Error("bob received the result that was cached for alice")
		}
		_ = shared.Scan(t.Context(), "", func(key string, entry store.Entry) error {
			if text := key + string(entry.Value); strings.Contains(text, "free") || strings.Contains(text, "alice") {
				t.Errorf("the shared store contains a name or an account: %s", text)
			}
			return nil
		})
	})
}
