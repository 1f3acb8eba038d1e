package sandbox

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"

	"namebeta-mcp/internal/app"
	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/lookup"
	"namebeta-mcp/internal/lookup/dns"
	"namebeta-mcp/internal/lookup/whois"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/feed"
	"namebeta-mcp/internal/ratelimit"
	"namebeta-mcp/internal/sandbox/simulator"
)

// Error messages name the registry host. These fixed host names, which are never resolved, keep
// the simulators' random ports out of them.
const (
	rdapHost  = "rdap.sandbox.example"
	whoisHost = "whois.sandbox.example"
)

// getSimulatedTLDs returns the table that all runs share. It is immutable, and a copy would be
// most of a run's memory.
var getSimulatedTLDs = sync.OnceValue(func() *tld.Table {
	return tld.NewTable(tld.Options{Rewrite: func(e *tld.Entry) {
		e.RDAP, e.RDAPQuirks = "http://"+rdapHost+"/rdap/", nil
		e.WHOIS = whoisHost
		// A single registry needs a single canary query.
		e.Registry, e.CanaryNames = "com", []string{string(simulator.Taken) + "control.com"}
	}})
})

// A Simulation is a set of [app.Services] whose upstreams are all simulators on loopback.
type Simulation struct {
	*app.Services
	Upstreams *simulator.Server

	stopRefresh  context.CancelFunc
	refreshGroup sync.WaitGroup
}

// StartSimulation starts the simulators, and services that query only them. The price catalog
// starts empty. The simulated price lists contain every open suffix.
func StartSimulation(opts simulator.Options, logger *slog.Logger) (*Simulation, error) {
	s := &Simulation{stopRefresh: func() {}}
	opts.Suffixes = sync.OnceValue(s.listOpenSuffixes)
	server, err := simulator.Start(opts)
	if err != nil {
		return nil, err
	}
	upstreams := app.Upstreams{
		DNS:       dns.Options{Resolvers: []string{server.DNSAddr}, ZonePort: server.ZonePort},
		Transport: app.NewTransport(),
		WHOIS:     fixedWHOISClient{whois.New(), server.WHOISAddr},
		TLDs:      getSimulatedTLDs(),
	}
	// The function must not capture server. The runtime retains a connection pool's stopped timer,
	// which would keep the whole run in memory after its eviction.
	httpAddress := server.HTTPAddr
	upstreams.Transport.DialContext = func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, httpAddress)
	}
	// HTTP/2 uses one connection per run, where HTTP/1 would use one per name of a call.
	upstreams.Transport.Protocols = new(http.Protocols)
	upstreams.Transport.Protocols.SetUnencryptedHTTP2(true)
	client := feed.NewClient(upstreams.Transport, app.UserAgent()).WithBaseURL(server.PricesURL)
	upstreams.Catalog.Exchange = feed.NewECB(client)
	upstreams.PriceSources = []price.Source{
		makeFictional(feed.NewPorkbun(client), "bargain", "Fictional Bargains"),
		makeFictional(feed.NewCloudflare(client), "steady", "Fictional At Cost"),
		makeFictional(feed.NewINWX(client), "european", "Fictional Europa"),
		makeFictional(feed.NewVercel(client, ""), "quotes", "Fictional Quotes"),
	}
	s.Services, s.Upstreams = app.NewServicesWith(upstreams, availability.Options{RateLimitPerName: true}, logger), server
	return s, nil
}

// fixedWHOISClient sends every query to address, without a registry's query format.
type fixedWHOISClient struct {
	client  *whois.Client
	address string
}

func (w fixedWHOISClient) Lookup(ctx context.Context, n domain.Name, _ *tld.Entry) (lookup.Response, error) {
	return w.client.Lookup(ctx, n, &tld.Entry{WHOIS: w.address})
}

// makeFictional keeps the parser of src, and replaces everything that identifies its registrar.
func makeFictional(src price.Source, id, registrar string) price.Source {
	src.ID, src.Registrar, src.Origin = id, registrar, id+".example"
	src.URLTemplate, src.RateLimit = "https://"+src.Origin+"/?domain={domain}", ratelimit.Limit{}
	return src
}

// listOpenSuffixes returns the open TLDs, and their second-level suffixes such as co.uk.
func (s *Simulation) listOpenSuffixes() []string {
	var suffixes []string
	for e := range s.TLDs.All() {
		if !e.Closed && !e.ThirdLevelOnly {
			suffixes = append(suffixes, e.Suffix)
		}
		if e.Generic {
			continue
		}
		for _, label := range []string{"co.", "com.", "net.", "org."} {
			if n, err := domain.Parse("shop." + label + e.Suffix); err == nil && n.Label() == "shop" {
				suffixes = append(suffixes, n.Suffix())
			}
		}
	}
	slices.Sort(suffixes)
	return slices.Compact(suffixes)
}

// LoadPrices fetches the price lists, and refreshes them until [Simulation.Close].
func (s *Simulation) LoadPrices(ctx context.Context) {
	catalog := s.Catalog
	catalog.Refresh(ctx, nil)
	ctx, s.stopRefresh = context.WithCancel(ctx)
	s.refreshGroup.Go(func() { catalog.Run(ctx) })
}

// Close stops the services and the simulators.
func (s *Simulation) Close() {
	s.stopRefresh()
	s.refreshGroup.Wait()
	s.Services.Close()
	s.Upstreams.Close()
}
