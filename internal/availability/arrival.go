package availability

import (
	"context"
	"time"
)

type arrivalTimeKey struct{}

// WithArrivalTime returns a context in which [Options.Deadline] counts from arrivalTime,
// so that it includes the authentication and quota steps that precede a check.
func WithArrivalTime(ctx context.Context, arrivalTime time.Time) context.Context {
	return context.WithValue(ctx, arrivalTimeKey{}, arrivalTime)
}

// getRemainingTimeout returns timeout less the time since the call arrived. It leaves
// at least half, so that a delay in this server is not reported as a registry's timeout.
func getRemainingTimeout(ctx context.Context, timeout time.Duration) time.Duration {
	if arrivalTime, ok := ctx.Value(arrivalTimeKey{}).(time.Time); ok {
		return max(timeout-time.Since(arrivalTime), timeout/2)
	}
	return timeout
}
