package availability

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"namebeta-mcp/internal/availability/scheduler"
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/lookup"
	"namebeta-mcp/internal/lookup/hedge"
)

// hedgeDelay is how long a service may take before the next one is queried concurrently.
const hedgeDelay = 2 * time.Second

// errInconclusive is a "not found" from a service that hides reservations.
var errInconclusive = errors.New("the service does not distinguish unregistered from reserved names")

// A registration is the output of the registration stage.
type registration struct {
	source   lookup.Protocol
	response lookup.Response
	caveat   Reason // if not empty, why a "not found" cannot make the name Available

	// These are set only if no service gave a conclusive response.
	errorKind   lookup.ErrorKind // of the first service that failed
	failedHosts []string
	retryAfter  time.Duration
}

// queryRegistration sends a hedged request to the registry's services, and returns the first conclusive response.
// If needsCanary is true, a "not found" from a service that has not passed its canary query is a failure.
func (c *Checker) queryRegistration(ctx context.Context, name domain.Name, entry *tld.Entry, request checkRequest, needsCanary bool) registration {
	preferredServices := c.selectServices(entry, request)
	services, hasPermit, err := c.spreadQuery(ctx, preferredServices, name, request)
	if err != nil {
		return summarizeFailures(services, []error{err})
	}
	errs := make([]error, len(services))
	var isFirstDeferred, isDisputed atomic.Bool
	attempts := make([]hedge.Attempt[registration], len(services))
	for i, service := range services {
		attempts[i] = func(ctx context.Context, startNext func()) (result registration, _ error) {
			// A name that has no permit would spend a query on a service that cannot confirm it.
			if i > 0 && service.hidesReservations() && isFirstDeferred.Load() {
				return result, errInconclusive
			}
			query := serviceQuery{service: service, name: name, needsCanary: needsCanary && !service.hidesReservations(), hasPermit: hasPermit && i == 0}
			result, errs[i] = c.queryService(ctx, query, request, startNext)
			if i == 0 && result.caveat != "" && service.protocol != preferredServices[0].protocol {
				c.excludeFromSpreading(service, errCanaryFailed.Kind)
				errs[i] = errCanaryFailed // the preferred service may respond without a caveat
			}
			if errors.Is(errs[i], lookup.ErrDisputed) {
				isDisputed.Store(true)
			} else if isDisputed.Load() && result.response.State == lookup.NotFound {
				errs[i] = nil // this service has not failed
				return result, errInconclusive
			}
			isFirstDeferred.Store(i == 0 && isPermitError(errs[i]))
			return result, errs[i]
		}
	}
	if result, err := hedge.Run(ctx, attempts...); err == nil {
		return result
	}
	failure := summarizeFailures(services, errs)
	if errors.Is(errors.Join(errs...), errInconclusive) && c.isWHOISUnavailable(ctx, services, failure.errorKind) {
		return registration{source: lookup.RDAP, response: lookup.Response{State: lookup.NotFound}, caveat: NoWHOIS}
	}
	return failure
}

// summarizeFailures returns the registration for errs, which holds the error of each of services.
func summarizeFailures(services []service, errs []error) registration {
	failure := registration{source: services[0].protocol, errorKind: lookup.Timeout}
	for i, err := range errs {
		if err == nil || errors.Is(err, errInconclusive) {
			continue // nil means that ctx was done before the attempt started
		}
		lookupErr := lookup.AsError(err)
		if len(failure.failedHosts) == 0 {
			failure.source, failure.errorKind = services[i].protocol, lookupErr.Kind
		}
		failure.failedHosts = append(failure.failedHosts, services[i].host)
		failure.retryAfter = minNonZeroDuration(failure.retryAfter, lookupErr.RetryAfter)
	}
	return failure
}

// A serviceQuery is one attempt of a hedged request.
type serviceQuery struct {
	service     service
	name        domain.Name
	needsCanary bool
	hasPermit   bool // the first permit is already acquired
}

// queryService sends query, concurrently with the canary query if one is due.
func (c *Checker) queryService(ctx context.Context, query serviceQuery, request checkRequest, startNext func()) (registration, error) {
	service, name, needsCanary := query.service, query.name, query.needsCanary
	if c.hasFailedCanary(service) {
		return registration{}, errCanaryFailed
	}
	response, err := c.queryWithRetry(ctx, service, name, request.maxAttempts, startNext, func(host scheduler.Host) (err error) {
		if !query.hasPermit {
			err = c.acquirePermit(ctx, host, request)
		}
		query.hasPermit = false
		if err == nil && needsCanary && c.startCanaryWithPermit(ctx, service, name.Suffix(), request.canaryNotBefore) {
			err = c.acquirePermit(ctx, host, request)
		}
		return err
	})
	result := registration{source: service.protocol, response: response}
	switch {
	case err != nil || response.State != lookup.NotFound:
		return result, err
	case service.hidesReservations():
		return result, errInconclusive
	case needsCanary:
		defer time.AfterFunc(hedgeDelay, startNext).Stop()
		result.caveat, err = c.verifyService(ctx, service, name.Suffix(), request.canaryNotBefore)
	}
	return result, err
}
