// Package availabilitytest runs the production checker and clients against simulated registries.
package availabilitytest

import (
	"net/http"
	"testing"
	"time"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/lookup/connpool"
	"namebeta-mcp/internal/lookup/dns"
	"namebeta-mcp/internal/lookup/rdap"
	"namebeta-mcp/internal/lookup/whois"
	"namebeta-mcp/internal/sandbox/simulator"
)

// An Environment is a checker and its dependencies.
type Environment struct {
	Checker    *availability.Checker
	TLDs       *tld.Table
	DNS        *dns.Client
	Registries *simulator.Server
}

// Start returns an Environment that is closed when the test ends. injectFault may be nil.
func Start(t testing.TB, deadline time.Duration, injectFault func(simulator.Query) simulator.Fault) *Environment {
	t.Helper()
	server, err := simulator.Start(simulator.Options{Fault: injectFault})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	pool := connpool.New(new(http.Transport))
	t.Cleanup(pool.Close)
	useSimulator := func(entry *tld.Entry) {
		entry.RDAP, entry.WHOIS, entry.CanaryNames = server.RDAPURL, server.WHOISAddr, []string{"taken-canary.com"}
	}
	env := &Environment{
		Registries: server,
		TLDs:       tld.NewTable(tld.Options{Rewrite: useSimulator}),
		DNS:        dns.New(dns.Options{Resolvers: []string{server.DNSAddr}, ZonePort: server.ZonePort}),
	}
	sources := availability.Sources{DNS: env.DNS, RDAP: rdap.New(pool, "test"), WHOIS: whois.New(), Connections: pool}
	env.Checker = availability.NewChecker(env.TLDs, sources, availability.Options{Deadline: deadline, RateLimitPerName: true})
	return env
}
