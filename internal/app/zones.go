package app

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"

	"namebeta-mcp/internal/config"
	"namebeta-mcp/internal/lookup/zoneindex"
	"namebeta-mcp/internal/lookup/zoneindex/zonesync"
)

// GetZoneDirectory returns the directory of the zone indexes, for a command that requires one.
func GetZoneDirectory(cfg *config.Config) (string, error) {
	if directory := cfg.ZoneDir(); directory != "" {
		return directory, nil
	}
	return "", UsageError{errors.New("cannot determine the default zone directory; set --data or --zone-dir")}
}

// NewZoneSyncOptions returns the options that download zones from the real services.
func NewZoneSyncOptions(cfg *config.Config) (zonesync.Options, error) {
	directory, err := GetZoneDirectory(cfg)
	if err != nil {
		return zonesync.Options{}, err
	}
	transport := NewTransport()
	transport.Proxy = http.ProxyFromEnvironment
	options := zonesync.Options{
		Directory: directory, Suffixes: cfg.Zones.TLDs, CZDSUser: cfg.Zones.CZDSUser, CZDSPassword: cfg.Zones.CZDSPassword,
		Transport: transport, UserAgent: UserAgent(), Servers: zonesync.OpenServers,
	}
	if err := options.Validate(); err != nil {
		return options, UsageError{err}
	}
	return options, nil
}

// validateZoneSync returns the error that would prevent a server's downloads.
func validateZoneSync(cfg *config.Config) (err error) {
	if cfg.Zones.IsSyncEnabled() {
		_, err = NewZoneSyncOptions(cfg)
	}
	return err
}

// startZones loads the indexes ahead of the first call and, if cfg enables that, downloads zones until stop is called.
func startZones(ctx context.Context, cfg *config.Config, zones *zoneindex.Set, logger *slog.Logger) (stop func()) {
	go func() {
		if _, err := zones.List(); err != nil {
			logger.Warn("cannot read the zone directory", "err", err)
		}
	}()
	ctx, cancel := context.WithCancel(ctx)
	var group sync.WaitGroup
	if cfg.Zones.IsSyncEnabled() {
		options, _ := NewZoneSyncOptions(cfg) // validateZoneSync has accepted them
		group.Go(func() { zonesync.RunLoop(ctx, options, logger) })
	}
	return func() {
		cancel()
		group.Wait()
	}
}
