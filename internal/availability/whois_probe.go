package availability

import (
	"context"
	"errors"
	"net"
	"slices"
	"time"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/lookup"
)

const (
	whoisProbeKey           = "port 43"
	whoisProbeTTL           = time.Minute
	whoisProbeDNSFailureTTL = 5 * time.Second // a resolver outage says little about the port
	whoisProbeTimeout       = 2 * time.Second
)

// whoisProbeNames belong to unrelated registries, whose WHOIS servers do not fail together.
var whoisProbeNames = []string{"example.com", "example.de"}

// isWHOISUnavailable reports whether no retry could obtain a WHOIS response: services
// has no WHOIS server, or it failed with errorKind because the network blocks port 43.
func (c *Checker) isWHOISUnavailable(ctx context.Context, services []service, errorKind lookup.ErrorKind) bool {
	if !slices.ContainsFunc(services, func(s service) bool { return s.protocol == lookup.WHOIS }) {
		return true
	}
	if slices.Contains([]lookup.ErrorKind{lookup.Throttled, lookup.Refused, lookup.Unreadable}, errorKind) {
		return false // the server accepted the connection
	}
	isBlocked, _ := c.whoisProbes.GetOrLoad(ctx, whoisProbeKey, c.probeWHOISPort) // false if ctx is done
	return isBlocked
}

// scheduleWHOISProbe starts the probe if a query to service is still in flight after an eighth of the deadline.
// Behind a firewall that drops packets, the probe's result is then ready when that query times out.
func (c *Checker) scheduleWHOISProbe(ctx context.Context, service service) (stop func() bool) {
	return time.AfterFunc(c.options.Deadline/8, func() {
		if service.protocol == lookup.WHOIS && service.entry.WHOISDecides {
			c.whoisProbes.Start(ctx, whoisProbeKey, c.probeWHOISPort)
		}
	}).Stop
}

// isWHOISKnownBlocked reports whether a recent probe found port 43 blocked.
func (c *Checker) isWHOISKnownBlocked() bool {
	isBlocked, _ := c.whoisProbes.Get(whoisProbeKey, time.Now())
	return isBlocked
}

// probeWHOISPort reports whether the connection to the WHOIS server of each of whoisProbeNames fails.
func (c *Checker) probeWHOISPort(ctx context.Context) (isBlocked bool, ttl time.Duration, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.options.Deadline/2) // so that a short deadline includes the probe
	defer cancel()
	errs := make(chan error, len(whoisProbeNames))
	for _, input := range whoisProbeNames {
		go func() { errs <- c.sendWHOISProbe(ctx, input) }()
	}
	ttl = whoisProbeTTL
	for range whoisProbeNames {
		probeErr := <-errs
		if !errors.Is(probeErr, lookup.ErrConnect) {
			return false, whoisProbeTTL, nil
		}
		if dnsErr, ok := errors.AsType[*net.DNSError](probeErr); ok && !dnsErr.IsNotFound {
			ttl = whoisProbeDNSFailureTTL
		}
	}
	return true, ttl, nil
}

func (c *Checker) sendWHOISProbe(ctx context.Context, input string) (err error) {
	defer c.recoverPanic(&err)
	name, err := domain.Parse(input)
	if err != nil {
		return err
	}
	entry, ok := c.tlds.Lookup(name.Suffix())
	if !ok || entry.WHOIS == "" {
		return lookup.ErrConnect // the operator disabled this server
	}
	_, err = c.sources.WHOIS.Lookup(ctx, name, entry)
	return err
}
