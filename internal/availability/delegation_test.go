package availability

import (
	"testing"
)

func TestDelegatedNameSendsNoRegistryQuery(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		assertResult(t, upstreams.newChecker(Options{}), "taken-shop.com", CheckOptions{}, "taken dns")
		if len(upstreams.queries) != 1 {
			t.Errorf("queries: %q", upstreams.queries)
		}
	})
}
