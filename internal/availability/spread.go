package availability

import (
	"context"
	"slices"
	"time"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/lookup"
)

// spreadExclusionTTL is how long a service that has failed gets no query that the preferred service could take.
const spreadExclusionTTL = 5 * time.Minute

// listSpreadServices returns the first of services, and the others that may take its queries
// to shorten its queue: those whose "not found" is conclusive, and which are not failing.
func (c *Checker) listSpreadServices(services []service, name domain.Name) []service {
	if len(services) == 1 || slices.ContainsFunc(services, service.hidesReservations) || c.isWHOISKnownBlocked() {
		return services[:1]
	}
	for i, service := range services {
		// If the preferred service is failing, the hedged request falls back to the next.
		_, isExcluded := c.spreadExclusions.Get(service.buildCanaryKey(), time.Now())
		if i > 0 && isExcluded || c.hasFailedCanary(service) || c.breaker.GetOpenDuration(c.buildSchedulerHost(service, name).Name) > 0 {
			return services[:max(i, 1)]
		}
	}
	return services
}

// spreadQuery acquires the earliest permit of any spread service, and returns services with that one first.
// If there is no choice, it acquires none. A record always comes from the preferred service, whose format is richer.
func (c *Checker) spreadQuery(ctx context.Context, services []service, name domain.Name, request checkRequest) (_ []service, hasPermit bool, err error) {
	candidates := c.listSpreadServices(services, name)
	if len(candidates) == 1 || request.needsRecord {
		return services, false, nil
	}
	i, err := c.acquireAnyPermit(ctx, c.buildSchedulerHosts(candidates, name), request)
	return slices.Concat(services[i:i+1], services[:i], services[i+1:]), err == nil, err
}

// excludeFromSpreading records a failure that suggests that service is retired, blocked or
// unparsable. A throttled service is not excluded, since its budget accounts for that.
func (c *Checker) excludeFromSpreading(service service, errorKind lookup.ErrorKind) {
	if errorKind != lookup.Throttled && !c.options.RateLimitPerName {
		c.spreadExclusions.Put(service.buildCanaryKey(), struct{}{}, time.Now().Add(spreadExclusionTTL))
	}
}
