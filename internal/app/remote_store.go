package app

import (
	"net/http"
	"time"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/store"
)

// slowStoreDivisor relates the deadline to the latency at which Redis counts as slow.
// Authentication and quota make up to four round trips, which would then take the whole deadline.
const slowStoreDivisor = 4

// useRemoteStore makes b measure the latency of its stores, and not wait for them while that endangers
// deadline. It returns the counters for the checker and the catalog, which set a deadline for each operation.
func (b *HandlerBuilder) useRemoteStore(deadline time.Duration) store.Store {
	monitor := new(store.LatencyMonitor)
	counters := monitor.EnforceDeadlines(b.Counters)
	b.Records, b.Counters = monitor.MeasureReads(b.Records), monitor.Measure(b.Counters)
	b.isStoreSlow = func() bool { return monitor.Latency() > deadline/slowStoreDivisor }
	return counters
}

// recordArrivalTime makes the time that next spends in the store count toward a call's deadline.
func recordArrivalTime(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, r.WithContext(availability.WithArrivalTime(r.Context(), time.Now())))
	})
}
