package availability

import (
	"context"
	"sync"
	"testing"
	"time"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/domaintest"
	"namebeta-mcp/internal/lookup"
)

func TestIdenticalLookupsAreDeduplicatedPerAccount(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		checker := upstreams.newChecker(Options{})
		shortCtx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		checker.Check(shortCtx, domaintest.MustParse(t, "free.com"), alice)
		var wg sync.WaitGroup
		for range 10 {
			wg.Go(func() { assertResult(t, checker, "free.com", alice, "available rdap") })
		}
		assertResult(t, checker, "free.com", bob, "available rdap")
		wg.Wait()
		if actual := upstreams.countQueries("rdap free"); actual != 2 {
			t.Errorf("%d queries, expected 1 for each of 2 accounts", actual)
		}
	})
}

func TestPanicFailsOnlyOneLookup(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		upstreams.hook = func(_ context.Context, _ lookup.Protocol, name domain.Name) (lookup.RegistrationState, error) {
			if name.Label() == "panic" {
				panic("parser bug")
			}
			return 0, nil
		}
		checker := upstreams.newChecker(Options{})
		assertResult(t, checker, "panic.dev", CheckOptions{}, "unknown rdap registry_unreadable")
		assertResult(t, checker, "free-shop.dev", CheckOptions{}, "available rdap")
	})
}
