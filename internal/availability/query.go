package availability

import (
	"context"
	"errors"
	"net/http"
	"time"

	"namebeta-mcp/internal/availability/scheduler"
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/lookup"
)

// longRetryAfterTTL is the period in which a second long delay from a WHOIS server confirms the first.
const longRetryAfterTTL = time.Minute

// queryWithRetry queries service for name, and retries after a backoff while it throttles.
// It calls acquirePermit before each attempt, and onStall if an attempt is slow or throttled.
func (c *Checker) queryWithRetry(ctx context.Context, service service, name domain.Name, maxAttempts int, onStall func(), acquirePermit func(scheduler.Host) error) (lookup.Response, error) {
	host := c.buildSchedulerHost(service, name)
	if err := acquirePermit(host); err != nil {
		return lookup.Response{}, err
	}
	for attempt := 1; ; attempt++ {
		stallTimer := time.AfterFunc(hedgeDelay, onStall)
		response, err := c.sendQuery(ctx, service, name, host)
		stallTimer.Stop()
		if err == nil {
			c.scheduler.RecordResponse(host)
			return response, nil
		}
		pause := c.backOff(service, host, err, attempt > 1)
		failure := *err
		if failure.RetryAfter = pause; err.Kind != lookup.Throttled || errors.Is(err, lookup.ErrDisputed) {
			return lookup.Response{}, &failure
		}
		failure.RetryAfter = max(pause, err.RetryAfter)
		onStall()
		// A pause that is shorter than the server's delay protects other names, and does not permit a retry.
		if attempt == maxAttempts || pause < err.RetryAfter || acquirePermit(host) != nil {
			return lookup.Response{}, &failure
		}
	}
}

// backOff pauses host if err requires it, and returns the duration of the pause.
func (c *Checker) backOff(service service, host scheduler.Host, err *lookup.Error, isRetry bool) time.Duration {
	// A budget for one name does not escalate, so that a simulated fault has the same result in every call.
	rejection := scheduler.Rejection{RetryAfter: err.RetryAfter, IsRetry: isRetry || c.options.RateLimitPerName}
	switch {
	case err.Kind == lookup.Throttled:
		rejection.Cause = scheduler.Throttled
	case err.HTTPStatus == http.StatusForbidden:
		rejection.Cause = scheduler.Forbidden
	case err.RetryAfter > 0:
		rejection.Cause = scheduler.ServerError
	default:
		return 0
	}
	// A WHOIS server's delay is parsed from free text. One parsing error must not
	// pause a registry for all accounts, so a long value applies only if repeated.
	if service.protocol == lookup.WHOIS && err.RetryAfter > c.options.Deadline && !c.recordLongRetryAfter(host) {
		rejection.RetryAfter = 0
	}
	return c.scheduler.BackOff(host, rejection)
}

// recordLongRetryAfter reports whether host already sent a long RetryAfter within longRetryAfterTTL.
func (c *Checker) recordLongRetryAfter(host scheduler.Host) bool {
	_, isRepeated := c.longRetryAfters.Get(host.Name, time.Now())
	c.longRetryAfters.Put(host.Name, struct{}{}, time.Now().Add(longRetryAfterTTL))
	return isRepeated
}

// sendQuery sends one query, and reports its outcome to the circuit breaker and the Observer.
func (c *Checker) sendQuery(ctx context.Context, service service, name domain.Name, host scheduler.Host) (response lookup.Response, lookupErr *lookup.Error) {
	start := time.Now()
	response, err := c.callClient(ctx, service, name)
	elapsed := time.Since(start)
	var errorKind lookup.ErrorKind
	if err != nil {
		if ctx.Err() != nil && elapsed < hedgeDelay {
			return response, &lookup.Error{Kind: lookup.Timeout} // an early cancellation is not the host's failure
		}
		lookupErr = lookup.AsError(err)
		errorKind = lookupErr.Kind
		c.excludeFromSpreading(service, errorKind)
		c.options.Logger.Debug("registry query failed", "protocol", service.protocol, "host", service.host, "err", lookupErr)
	}
	c.breaker.RecordOutcome(host.Name, errorKind != lookup.Timeout && errorKind != lookup.Unreachable)
	if c.options.Observer != nil {
		c.options.Observer.ObserveQuery(service.protocol, service.host, errorKind, elapsed)
	}
	return response, lookupErr
}

func (c *Checker) callClient(ctx context.Context, service service, name domain.Name) (_ lookup.Response, err error) {
	defer c.recoverPanic(&err)
	// Under CheckList's long timeout, only this one ends a query that gets no response.
	ctx, cancel := context.WithTimeout(ctx, c.options.Deadline*7/10)
	defer cancel()
	defer c.scheduleWHOISProbe(ctx, service)()
	return service.client.Lookup(ctx, name, service.entry)
}
