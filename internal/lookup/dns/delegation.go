package dns

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/miekg/dns"

	"namebeta-mcp/internal/cache"
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/lookup"
	"namebeta-mcp/internal/lookup/hedge"
)

const (
	wildcardProbeTTL = 10 * time.Minute
	zoneServersTTL   = time.Hour
	maxZoneServers   = 2 // one per viaZone attempt
)

// LookupDelegation returns the name servers to which name is delegated. An empty result does
// not prove availability: a registered name may be absent from its zone. Every error is a
// [*lookup.Error].
func (c *Client) LookupDelegation(ctx context.Context, name domain.Name) ([]string, error) {
	servers, _, err := c.lookupDelegation(ctx, name)
	return servers, err
}

// lookupDelegation also reports whether the resolver served the first query, with any response
// code except REFUSED, before the lookup ended.
func (c *Client) lookupDelegation(ctx context.Context, name domain.Name) (servers []string, isServed bool, err error) {
	awaitProbe := c.probeWildcard(ctx, viaResolver, name.Suffix())
	// A resolver fails or hangs when the name's own servers are down, but the zone's servers still
	// return the referral. The routes alternate because a network may block direct queries.
	newAttempt := func(via route, attemptIndex int) hedge.Attempt[*dns.Msg] {
		return c.newNSAttempt(via, attemptIndex, name.ASCII(), name.Suffix())
	}
	var served atomic.Bool
	firstAttempt := func(ctx context.Context, startNext func()) (*dns.Msg, error) {
		response, err := newAttempt(viaResolver, 0)(ctx, startNext)
		rcodeErr, hasRcode := errors.AsType[*rcodeError](err)
		served.Store(err == nil || hasRcode && rcodeErr.rcode != dns.RcodeRefused)
		return response, err
	}
	response, err := hedge.Run(ctx, firstAttempt, newAttempt(viaZone, 0), newAttempt(viaResolver, 1), newAttempt(viaZone, 1))
	if isServed = served.Load(); err != nil {
		return nil, isServed, lookup.AsError(err)
	}
	if servers = extractNameServers(name.ASCII(), response); len(servers) == 0 {
		return nil, isServed, nil
	}
	if !response.RecursionDesired { // a response echoes its query's RD flag
		awaitProbe = c.probeWildcard(ctx, viaZone, name.Suffix())
	}
	wildcardServers, err := awaitProbe(ctx)
	if err != nil { // servers may be a wildcard's
		return nil, isServed, lookup.AsError(err)
	}
	if slices.Equal(servers, wildcardServers) {
		return nil, isServed, nil
	}
	return servers, isServed, nil
}

// A route selects the servers that receive a query.
type route string

const (
	viaResolver route = "resolver"
	viaZone     route = "zone"
)

// probeWildcard starts an NS query for a random name under suffix. A wildcard, or a resolver
// that rewrites NXDOMAIN, synthesizes the same delegation for it as for any unregistered name,
// provided that both queries use the same route.
func (c *Client) probeWildcard(ctx context.Context, via route, suffix string) cache.Future[[]string] {
	return c.serverLists.Start(ctx, "wildcard "+string(via)+" "+suffix, func(ctx context.Context) ([]string, time.Duration, error) {
		host := strings.ToLower(rand.Text()) + "." + suffix
		response, err := hedge.Run(ctx, c.newNSAttempt(via, 0, host, suffix), c.newNSAttempt(via, 1, host, suffix))
		if err != nil {
			return nil, 0, err
		}
		return extractNameServers(host, response), wildcardProbeTTL, nil
	})
}

// newNSAttempt returns one attempt to query the NS records of host, which is under suffix.
func (c *Client) newNSAttempt(via route, attemptIndex int, host, suffix string) hedge.Attempt[*dns.Msg] {
	listServers := c.ListResolvers
	if via == viaZone {
		listServers = func(ctx context.Context) ([]string, error) { return c.LookupZoneServers(ctx, suffix) }
	}
	return c.newQueryAttempt(listServers, attemptIndex, newQuery(host, dns.TypeNS, via == viaResolver))
}

// extractNameServers returns the sorted targets of the NS records owned by host. Address
// records, and the NS records of a CNAME target or a parent, are not evidence of registration.
func extractNameServers(host string, response *dns.Msg) []string {
	var servers []string
	for _, rr := range slices.Concat(response.Answer, response.Ns) {
		if ns, ok := rr.(*dns.NS); ok && response.Rcode == dns.RcodeSuccess && strings.EqualFold(ns.Hdr.Name, host+".") {
			servers = append(servers, strings.ToLower(strings.TrimSuffix(ns.Ns, ".")))
		}
	}
	slices.Sort(servers)
	return slices.Compact(servers)
}

// LookupZoneServers returns the addresses of up to two authoritative servers of the zone that
// contains the names under suffix.
func (c *Client) LookupZoneServers(ctx context.Context, suffix string) ([]string, error) {
	return c.serverLists.GetOrLoad(ctx, "zone "+suffix, func(ctx context.Context) ([]string, time.Duration, error) {
		// A suffix such as co.uk need not be a zone of its own.
		for zone := suffix; zone != ""; _, zone, _ = strings.Cut(zone, ".") {
			response, err := c.queryResolvers(ctx, zone, dns.TypeNS)
			if err != nil {
				return nil, 0, err
			}
			if servers := extractNameServers(zone, response); len(servers) > 0 {
				addresses, err := c.resolveAddresses(ctx, servers)
				return addresses, zoneServersTTL, err
			}
		}
		return nil, 0, fmt.Errorf("no NS records for suffix %q or its parents", suffix)
	})
}

func (c *Client) resolveAddresses(ctx context.Context, servers []string) ([]string, error) {
	var addresses []string
	for _, server := range servers {
		answer, _ := c.LookupRecords(ctx, server, "A") // after an error, try the next server
		if i := slices.IndexFunc(answer.Records, func(r Record) bool { return r.Type == "A" }); i >= 0 {
			addresses = append(addresses, net.JoinHostPort(answer.Records[i].Value, c.options.ZonePort))
		}
		if len(addresses) == maxZoneServers {
			break
		}
	}
	if len(addresses) == 0 {
		return nil, fmt.Errorf("no A record for any of the name servers %q", servers)
	}
	return addresses, nil
}
