package availability

import (
	"testing"
	"time"
)

func TestCheckAllRunsConcurrentlyWithOneCanaryQuery(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		start := time.Now()
		results := upstreams.newChecker(Options{}).CheckAll(t.Context(), generateNames(t, "free%d.com", 20), CheckOptions{})
		if elapsed := time.Since(start); countAvailable(results) != 20 || elapsed != dnsLatency+registryLatency || upstreams.countQueries("rdap") != 21 {
			t.Errorf("%d available after %v and %d queries, expected 20 after 130ms and 21", countAvailable(results), elapsed, upstreams.countQueries("rdap"))
		}
	})
}
