// Package app is the composition root: it builds the services, the MCP server
// and the HTTP routes from a [config.Config]. Start at [Serve].
package app

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"sync"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/config"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/lookup/connpool"
	"namebeta-mcp/internal/lookup/dns"
	"namebeta-mcp/internal/lookup/rdap"
	"namebeta-mcp/internal/lookup/zoneindex"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/store"
)

// Services holds the dependencies that all tools share.
type Services struct {
	TLDs    *tld.Table
	DNS     *dns.Client
	Sources availability.Sources
	Checker *availability.Checker
	Catalog *price.Catalog

	// Budgets holds the rate limits and pauses of upstreams. It may be nil.
	Budgets store.Store

	// HTTP fetches IANA's files.
	HTTP *http.Client

	isHosted bool // the callers are not the operator
	logger   *slog.Logger
	pool     *connpool.Pool
}

// NewServices returns services that query the real upstreams. It sends no
// request, and the price catalog starts empty.
func NewServices(cfg *config.Config, logger *slog.Logger) (*Services, error) {
	upstreams, err := newUpstreams(cfg)
	if err != nil {
		return nil, UsageError{err}
	}
	upstreams.Budgets = openBudgetStore(cfg.Storage, logger)
	return NewServicesWith(upstreams, newCheckerOptions(cfg), logger), nil
}

// NewServicesWith is like [NewServices], but queries the given upstreams.
func NewServicesWith(upstreams Upstreams, checkerOptions availability.Options, logger *slog.Logger) *Services {
	s := &Services{
		TLDs:    upstreams.TLDs,
		DNS:     dns.New(upstreams.DNS),
		HTTP:    &http.Client{Transport: upstreams.Transport},
		Budgets: upstreams.Budgets,
		logger:  logger,
		pool:    connpool.New(upstreams.Transport),
	}
	s.Sources = availability.Sources{DNS: s.DNS, RDAP: rdap.New(s.pool, UserAgent()), WHOIS: upstreams.WHOIS, Connections: s.pool}
	if upstreams.ZoneDirectory != "" {
		s.Sources.Zones = zoneindex.NewSet(upstreams.ZoneDirectory, logger)
	}
	checkerOptions.Logger, upstreams.Catalog.Logger = logger, logger
	upstreams.Catalog.Budgets, upstreams.Catalog.Shared = upstreams.Budgets, checkerOptions.Shared
	s.Catalog = price.NewCatalog(s.TLDs, upstreams.PriceSources, upstreams.Catalog)
	checkerOptions.Sellers = s.Catalog
	if slices.ContainsFunc(upstreams.PriceSources, quotesNames) {
		s.Sources.Registrars = s.Catalog
	}
	checkerOptions.Budgets = upstreams.Budgets
	s.Checker = availability.NewChecker(s.TLDs, s.Sources, checkerOptions)
	return s
}

// StartRefresh refreshes the prices and the TLD table until stop is called.
func (s *Services) StartRefresh(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var wg sync.WaitGroup
	wg.Go(func() { s.Catalog.Run(ctx) })
	wg.Go(func() { s.TLDs.RunRefreshLoop(ctx, s.HTTP, s.logger) })
	return func() {
		cancel()
		wg.Wait()
	}
}

// Close closes the connections to upstreams.
func (s *Services) Close() {
	s.pool.Close()
	s.HTTP.CloseIdleConnections()
}

func newCheckerOptions(cfg *config.Config) availability.Options {
	return availability.Options{Deadline: cfg.Lookups.Deadline, TakenTTL: cfg.Lookups.TakenTTL}
}
