package availability

import (
	"context"
	"slices"
	"time"

	"namebeta-mcp/internal/availability/scheduler"
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/lookup"
)

const (
	canaryTimeout     = 15 * time.Second
	maxCanaryAttempts = 2

	// canaryAccount has its own queue, so that no canary query waits behind a
	// long list. A real account's name cannot contain a space.
	canaryAccount = " canary"
)

var errCanaryFailed = &lookup.Error{Kind: "unreliable"}

// buildCanaryKey includes the registry, because a host that serves many may fail for only one.
func (s service) buildCanaryKey() string {
	return string(s.protocol) + " " + s.host + " " + s.entry.Registry
}

// hasFailedCanary reports whether service recently denied a registered name.
func (c *Checker) hasFailedCanary(service service) bool {
	return c.canaries.get(service.buildCanaryKey()).getOutcome(time.Time{}) == canaryFailed
}

// startCanaryWithPermit starts the canary query for service with a permit that the caller acquired.
// It returns false, leaving the permit unused, if a canary query since notBefore is valid or in flight. If the
// canary query queued for a permit, the names that wait for its result could exhaust the burst first.
func (c *Checker) startCanaryWithPermit(ctx context.Context, service service, suffix string, notBefore time.Time) bool {
	run, isNew := c.canaries.get(service.buildCanaryKey()).acquireRun(notBefore)
	if isNew {
		go c.completeCanaryRun(ctx, run, service, suffix, true)
	}
	return isNew
}

// verifyService returns the caveat of a "not found" from service, or an error if the response must be
// rejected. It waits for a canary query unless one since notBefore is valid. A pass that is about to
// expire is renewed in the background, so an idle registry receives no canary query.
func (c *Checker) verifyService(ctx context.Context, service service, suffix string, notBefore time.Time) (caveat Reason, err error) {
	state := c.canaries.get(service.buildCanaryKey())
	run, isNew := state.acquireRun(notBefore)
	if isNew {
		go c.completeCanaryRun(ctx, run, service, suffix, false)
	} else if renewal := state.claimRenewal(); renewal != nil {
		go c.completeCanaryRun(ctx, renewal, service, suffix, false)
	}
	select {
	case <-run.done:
	case <-ctx.Done():
		return "", ctx.Err()
	}
	if run.outcome == canaryUntestable {
		return UntestedRegistry, nil
	}
	return "", run.err
}

// withdrawCanaryPass requires a new canary query before the next "not found" from service is accepted.
func (c *Checker) withdrawCanaryPass(service service, cause string) {
	if c.canaries.get(service.buildCanaryKey()).withdrawPass() {
		c.options.Logger.Warn("canary pass withdrawn", "protocol", service.protocol, "host", service.host, "registry", service.entry.Registry, "cause", cause)
	}
}

// completeCanaryRun sends the canary query of run, which outlives ctx because other names may wait for it.
func (c *Checker) completeCanaryRun(ctx context.Context, run *canaryRun, service service, suffix string, hasPermit bool) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), canaryTimeout)
	defer cancel()
	run.outcome, run.err = c.runCanaryQuery(ctx, service, suffix, hasPermit)
	if run.outcome == canaryFailed {
		c.options.Logger.Warn("canary query failed: registry reports a delegated name as not found", "protocol", service.protocol, "host", service.host)
	}
	c.canaries.get(service.buildCanaryKey()).finishRun(run)
}

// runCanaryQuery queries service for a registered name, to detect a server that responds "not found" for every name.
func (c *Checker) runCanaryQuery(ctx context.Context, service service, suffix string, hasPermit bool) (canaryOutcome, error) {
	acquirePermit := func(host scheduler.Host) error {
		if hasPermit {
			hasPermit = false
			return nil
		}
		return c.acquirePermit(ctx, host, checkRequest{Account: canaryAccount, waitsForPermit: true})
	}
	state := c.canaries.get(service.buildCanaryKey())
	passedName := state.getPassedName()
	var notFoundNames []domain.Name
	var unreadableErr error
	for _, canaryName := range moveToFront(service.entry.ListCanaryNames(suffix), passedName) {
		name, err := domain.Parse(canaryName)
		if err != nil {
			continue
		}
		response, err := c.queryWithRetry(ctx, service, name, maxCanaryAttempts, func() {}, acquirePermit)
		switch {
		case err != nil && lookup.AsError(err).Kind == lookup.Unreadable:
			unreadableErr = err // a registry's own names often have nonstandard records; try the next name
		case err != nil:
			return canaryNoResult, err
		case response.State == lookup.Registered:
			state.setPassedName(canaryName)
			return canaryPassed, nil
		case response.State == lookup.NotFound:
			notFoundNames = append(notFoundNames, name)
			if canaryName == passedName {
				c.withdrawCanaryPass(service, "the registry denied its canary name")
			}
		}
	}
	// The service fails only if DNS shows that one of notFoundNames is registered.
	for _, name := range notFoundNames {
		switch delegation := c.queryDNS(ctx, name, c.sources.DNS.LookupDelegation); {
		case delegation.err != nil:
			return canaryNoResult, errCanaryFailed
		case delegation.exists:
			return canaryFailed, errCanaryFailed
		}
	}
	if unreadableErr != nil {
		return canaryNoResult, unreadableErr
	}
	return canaryUntestable, nil
}

// moveToFront returns names with first at index 0, if names contains it.
func moveToFront(names []string, first string) []string {
	if i := slices.Index(names, first); i > 0 {
		return slices.Concat(names[i:i+1], names[:i], names[i+1:])
	}
	return names
}
