package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime"

	"namebeta-mcp/auth"
	"namebeta-mcp/internal/config"
	"namebeta-mcp/internal/httpserver"
	"namebeta-mcp/internal/metrics"
	"namebeta-mcp/internal/store"
)

// ballastBytes is allocated and never accessed. The live heap is so small that garbage collection
// would otherwise add about 9% to the CPU time of a cached 20-name call. A higher GOGC has the
// same effect, but also multiplies the heap once the caches are full.
const ballastBytes = 8 << 20

// A StartupNotifier reports a server's startup events to the operator.
type StartupNotifier interface {
	// OwnerKey delivers the first access key of an empty store. If it fails, the key is not stored.
	OwnerKey(mcpURL, secret string) error

	// Ready is called just before the server accepts requests.
	Ready(mcpURL string)
}

// Serve runs the hosted endpoint until ctx is canceled, and then drains it.
func Serve(ctx context.Context, cfg *config.Config, notifier StartupNotifier, logger *slog.Logger) (err error) {
	upstreams, err := newUpstreams(cfg)
	if err := errors.Join(err, cfg.OAuth.Validate(), validateZoneSync(cfg)); err != nil {
		return UsageError{err}
	}
	listener, transportOptions, err := Listen(cfg.Address, logger)
	if err != nil {
		return err
	}
	defer listener.Close()
	db, err := OpenStore(ctx, cfg.Storage, true, logger)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()

	collector, checkerOptions := metrics.New(), newCheckerOptions(cfg)
	transportOptions.Observer, checkerOptions.Observer = collector, collector.Lookups()
	collector.SetBuildInfo(Version())
	records, counters := collector.MeasureStores(db)
	builder := HandlerBuilder{
		Records:       records,
		Counters:      counters,
		Transport:     transportOptions,
		OAuth:         cfg.OAuth,
		DefaultLimits: ConvertLimits(cfg.DefaultLimits),
		Plans:         cfg.Plans,
		Site:          cfg.Site,
		onSignIn:      collector.SignIns(),
		ClientIPs:     auth.NewClientIPResolver(cfg.Server.TrustedProxies),
	}
	if cfg.Storage.Redis != "" {
		counters := builder.useRemoteStore(cfg.Lookups.Deadline)
		checkerOptions.Shared, upstreams.Budgets = counters, counters
	} else {
		upstreams.Budgets = openBudgetStore(cfg.Storage, logger)
	}
	services := NewServicesWith(upstreams, checkerOptions, logger)
	defer services.Close()
	services.isHosted = true
	collector.WatchPrices(services.Catalog.Health)
	collector.WatchZones(services.Sources.Zones.List)

	defer builder.startHistory(ctx)()
	handler, err := builder.BuildHandler(ctx, services)
	if err != nil {
		return UsageError{err}
	}
	stopMetrics, err := serveMetrics(cfg.Server.MetricsListen, collector)
	if err != nil {
		return err
	}
	defer stopMetrics()

	if err := auth.NewKeys(db.Records()).EnsureOwner(ctx, func(secret string) error {
		return notifier.OwnerKey(builder.mcpURL(), secret)
	}); err != nil {
		return fmt.Errorf("create the owner's access key: %w", err)
	}
	builder.publishSettings(ctx)
	storeHealth := store.StartHealthMonitor(ctx, db, logger)
	defer storeHealth.Stop()
	collector.WatchStoreHealth(storeHealth.Problem)
	defer runtime.KeepAlive(make([]byte, ballastBytes))
	// The refresh outlives ctx, because draining calls still need prices.
	defer services.StartRefresh(context.WithoutCancel(ctx))()
	defer startZones(ctx, cfg, services.Sources.Zones, logger)()
	logger.Info("listening", "address", listener.Addr().String(), "url", builder.mcpURL(), "version", Version())
	notifier.Ready(builder.mcpURL())
	return httpserver.Serve(ctx, listener, handler, httpserver.Options{Ready: db.Ping, DrainDelay: cfg.Server.DrainDelay, Logger: logger})
}
