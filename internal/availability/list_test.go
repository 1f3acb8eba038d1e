package availability

import (
	"context"
	"testing"
	"time"

	"namebeta-mcp/internal/lookup"
)

func TestCheckListQueuesAndRetriesAfterOutage(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		names := append(generateNames(t, "free%d.dev", 200), generateNames(t, "free%d.com", 200)...)
		time.AfterFunc(30*time.Second, func() { upstreams.override(lookup.RDAP, "", 0, newLookupError(lookup.Unreachable)) })
		time.AfterFunc(40*time.Second, upstreams.clearFaults)
		results, start := make([]Result, len(names)), time.Now()
		upstreams.newChecker(Options{}).CheckList(t.Context(), names, ListOptions{}, func(i int, result Result) {
			if results[i].Status != "" {
				t.Errorf("%s was reported twice", names[i])
			}
			if results[i] = result; names[i].TLD() == "com" && time.Since(start) > 5*time.Second {
				t.Errorf("%s was blocked by another registry's queue", names[i])
			}
		})
		if actual := countAvailable(results); actual != len(names) {
			t.Errorf("%d of %d are available", actual, len(names))
		}
	})
}

func TestCanceledCheckListReportsCompletedResults(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		var results []Result
		upstreams.newChecker(Options{}).CheckList(ctx, generateNames(t, "free%d.dev", 100), ListOptions{}, func(_ int, result Result) { results = append(results, result) })
		if len(results) != 8 || countAvailable(results) != 8 {
			t.Errorf("%d results, expected 8: the burst of 9 minus the canary query", len(results))
		}
	})
}

func TestCheckListEstimateNamesTheSlowestHost(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		names := append(generateNames(t, "free%d.com", 300), generateNames(t, "free%d.dev", 100)...)
		checker, start := upstreams.newChecker(Options{}), time.Now()
		var actualHost string
		var estimatedEnd time.Duration
		checker.CheckList(t.Context(), names, ListOptions{OnEstimate: func(host string, duration time.Duration) {
			if actualHost == "" {
				actualHost, estimatedEnd = host, time.Since(start)+duration
			}
		}}, func(int, Result) {})
		expectedHost, _ := checker.EstimateQueryDuration("dev", 1)
		if elapsed := time.Since(start); actualHost != expectedHost || (estimatedEnd-elapsed).Abs() > elapsed/5 {
			t.Errorf("estimate = %v at %q, expected about %v at %q", estimatedEnd, actualHost, elapsed, expectedHost)
		}
	})
}
