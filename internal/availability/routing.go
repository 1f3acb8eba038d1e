package availability

import (
	"context"
	"slices"
	"strings"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/lookup"
)

const (
	maxServices    = 4096 // bounds the caches that are keyed by service
	maxPreconnects = 21   // per host: a call of 20 names, and the canary query
)

// A Registry sends one query for name to the server that entry specifies.
type Registry interface {
	Lookup(ctx context.Context, name domain.Name, entry *tld.Entry) (lookup.Response, error)
}

// A Preconnector opens connections to an RDAP server in advance of queryCount queries.
type Preconnector interface {
	Preconnect(baseURL string, queryCount int, isHTTP1 bool)
}

// A service is a registry's RDAP or WHOIS server.
type service struct {
	protocol lookup.Protocol
	client   Registry
	host     string
	entry    *tld.Entry
}

// hidesReservations reports whether s gives the same "not found" for unregistered and reserved names.
func (s service) hidesReservations() bool { return s.protocol == lookup.RDAP && s.entry.WHOISDecides }

func hasService(entry *tld.Entry) bool { return entry.RDAP != "" || entry.WHOIS != "" }

// listServices returns the services of entry's registry, in order of preference.
func (c *Checker) listServices(entry *tld.Entry) (services []service) {
	if entry.RDAP != "" {
		_, rest, _ := strings.Cut(entry.RDAP, "//")
		host, _, _ := strings.Cut(rest, "/")
		services = append(services, service{lookup.RDAP, c.sources.RDAP, host, entry})
	}
	if entry.WHOIS != "" {
		services = append(services, service{lookup.WHOIS, c.sources.WHOIS, entry.WHOIS, entry})
	}
	if entry.WHOISDecides {
		slices.Reverse(services) // RDAP first would cost two queries for each unregistered name
	}
	return services
}

// selectServices returns the services to query for request, in order.
func (c *Checker) selectServices(entry *tld.Entry, request checkRequest) []service {
	services := c.listServices(entry)
	switch {
	case !entry.WHOISDecides || len(services) == 1:
	case c.isWHOISKnownBlocked():
		return services[1:]
	case request.needsRecord:
		slices.Reverse(services) // RDAP's records are structured
	}
	return services
}

// findPreferredService returns the service that is queried first for name, or the zero service.
func (c *Checker) findPreferredService(name domain.Name) service {
	if entry, ok := c.tlds.Lookup(name.Suffix()); ok && hasService(entry) {
		return c.listServices(entry)[0]
	}
	return service{}
}

// groupByHost groups indexes into names by the host of each name's preferred service.
func (c *Checker) groupByHost(names []domain.Name, indexes []int) map[string][]int {
	groups := map[string][]int{}
	for _, i := range indexes {
		host := c.findPreferredService(names[i]).host
		groups[host] = append(groups[host], i)
	}
	return groups
}

// preconnect opens RDAP connections for the names at indexes, so that the handshakes overlap the DNS lookups.
func (c *Checker) preconnect(names []domain.Name, indexes []int) {
	for _, group := range c.groupByHost(names, indexes) {
		if service := c.findPreferredService(names[group[0]]); service.protocol == lookup.RDAP && c.sources.Connections != nil && !c.prefersRegistrar(names[group[0]]) {
			c.sources.Connections.Preconnect(service.entry.RDAP, min(len(group)+1, maxPreconnects), service.entry.HasQuirk(tld.HTTP1))
		}
	}
}
