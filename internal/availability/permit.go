package availability

import (
	"context"
	"errors"
	"strings"
	"time"

	"namebeta-mcp/internal/availability/scheduler"
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/lookup"
	"namebeta-mcp/internal/ratelimit"
)

const (
	minQueryDuration = 300 * time.Millisecond // no query starts closer than this to its deadline

	// These kinds mean that no query was sent, because no permit was available in time.
	errorKindBusy   lookup.ErrorKind = "busy"
	errorKindPaused lookup.ErrorKind = "paused"
)

// defaultRates apply to hosts without a rule. Few registries publish a limit, and several
// that publish 10 queries per second ban a client that sustains little more than one.
var defaultRates = map[lookup.Protocol]tld.Rate{
	lookup.RDAP:  {Burst: 8, Interval: 200 * time.Millisecond, Volume: 60, Window: time.Minute},
	lookup.WHOIS: {Burst: 4, Interval: 550 * time.Millisecond, Volume: 60, Window: time.Minute},
}

// acquirePermit blocks until request may send one query to host.
func (c *Checker) acquirePermit(ctx context.Context, host scheduler.Host, request checkRequest) error {
	if openDuration := c.breaker.GetOpenDuration(host.Name); openDuration > 0 {
		return &lookup.Error{Kind: lookup.Unreachable, RetryAfter: openDuration}
	}
	_, err := c.acquireAnyPermit(ctx, []scheduler.Host{host}, request)
	return err
}

// acquireAnyPermit blocks until request may send one query to one of hosts, and returns its index.
func (c *Checker) acquireAnyPermit(ctx context.Context, hosts []scheduler.Host, request checkRequest) (int, error) {
	deadline, _ := ctx.Deadline()
	maxWait := time.Until(deadline) - minQueryDuration
	if !request.waitsForPermit {
		maxWait = min(maxWait, maxPermitWait)
	}
	hostIndex, err := c.scheduler.AcquirePermit(ctx, hosts, request.Account, time.Now().Add(maxWait))
	queueErr, isDenied := errors.AsType[*scheduler.QueueTimeoutError](err)
	if c.options.Observer != nil && (err == nil || isDenied) {
		protocol, host := parseHostName(hosts[hostIndex].Name)
		c.options.Observer.ObservePermit(protocol, host, !isDenied)
	}
	if isDenied {
		if queueErr.IsPaused {
			return 0, &lookup.Error{Kind: errorKindPaused, RetryAfter: queueErr.RetryAfter}
		}
		return 0, &lookup.Error{Kind: errorKindBusy, RetryAfter: queueErr.RetryAfter}
	}
	return hostIndex, err
}

// isPermitError reports whether err means that a query was not sent for lack of a permit.
func isPermitError(err error) bool {
	lookupErr, ok := errors.AsType[*lookup.Error](err)
	return ok && (lookupErr.Kind == errorKindBusy || lookupErr.Kind == errorKindPaused)
}

// buildSchedulerHost returns the budget and circuit breaker key of a query.
func (c *Checker) buildSchedulerHost(service service, name domain.Name) scheduler.Host {
	rate, hasRule := c.tlds.GetRate(service.host)
	if !hasRule {
		rate = defaultRates[service.protocol]
	}
	host := scheduler.Host{Name: FormatHostName(service.protocol, service.host), Limit: ratelimit.Limit(rate)}
	if c.options.RateLimitPerName {
		host.Name += " " + name.ASCII()
	} else if operator := service.entry.Operator; operator != "" && !hasRule {
		host.Operator = &scheduler.Host{Name: FormatHostName(service.protocol, operator), Limit: ratelimit.Limit{Volume: rate.Volume, Window: rate.Window}}
	}
	return host
}

func (c *Checker) buildSchedulerHosts(services []service, name domain.Name) []scheduler.Host {
	hosts := make([]scheduler.Host, len(services))
	for i, service := range services {
		hosts[i] = c.buildSchedulerHost(service, name)
	}
	return hosts
}

// FormatHostName returns the name under which the [scheduler] stores the budget of a registry's server.
func FormatHostName(protocol lookup.Protocol, host string) string {
	return string(protocol) + " " + host
}

// parseHostName is the inverse of [FormatHostName].
func parseHostName(name string) (lookup.Protocol, string) {
	protocol, rest, _ := strings.Cut(name, " ")
	host, _, _ := strings.Cut(rest, " ") // omits the name that RateLimitPerName appends
	return lookup.Protocol(protocol), host
}

// reportPause logs pause, and reports it to the Observer.
func (c *Checker) reportPause(pause scheduler.Pause) {
	protocol, host := parseHostName(pause.Host)
	c.options.Logger.Warn("registry host paused", "protocol", protocol, "host", host,
		"cause", pause.Cause.String(), "duration", time.Until(pause.Until).Round(time.Second).String())
	if c.options.Observer != nil {
		c.options.Observer.ObservePause(protocol, host, pause.Cause.String(), pause.Until)
	}
}

// EstimateQueryDuration returns how long the budgets of suffix's registry, in their current state,
// take to permit queryCount queries. Suffixes with the same host, which may be an operator's ID, share those budgets, so a caller
// should add their counts. host is empty if the registry has no service.
func (c *Checker) EstimateQueryDuration(suffix string, queryCount int) (host string, duration time.Duration) {
	entry, ok := c.tlds.Lookup(suffix)
	if !ok || !hasService(entry) {
		return "", 0
	}
	services := c.listSpreadServices(c.selectServices(entry, checkRequest{}), domain.Name{})
	hosts := c.buildSchedulerHosts(services, domain.Name{})
	for _, host := range hosts {
		c.scheduler.LoadBudget(host)
	}
	if host = services[0].host; hosts[0].Operator != nil {
		host = entry.Operator
	}
	return host, c.scheduler.EstimateDelay(hosts, "", queryCount)
}
