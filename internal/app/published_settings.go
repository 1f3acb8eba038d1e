package app

import (
	"context"
	"fmt"
	"time"

	"namebeta-mcp/internal/store"
	"namebeta-mcp/quota"
)

// PublishedSettings are those of the server that started last on a store. With them, the operator's
// commands need only --data or --redis to report what the server applies.
type PublishedSettings struct {
	PublicURL     string       `json:"public_url"`
	Plans         quota.Plans  `json:"plans"`
	DefaultLimits quota.Limits `json:"default_limits"`
}

const publishedSettingsID = "server"

// ReadPublishedSettings returns the zero value if no server has published any.
func ReadPublishedSettings(ctx context.Context, records store.Store) (PublishedSettings, error) {
	row, err := newSettingsTable(records).Get(ctx, publishedSettingsID)
	if err != nil {
		return PublishedSettings{}, fmt.Errorf("read the server's settings: %w", err)
	}
	return row.Value, nil
}

// publishSettings only logs a failure, because a server can serve from a store that is full.
func (b HandlerBuilder) publishSettings(ctx context.Context) {
	settings := PublishedSettings{PublicURL: b.Transport.PublicURL.String(), Plans: ConvertPlans(b.Plans), DefaultLimits: b.DefaultLimits}
	if err := newSettingsTable(b.Records).Put(ctx, publishedSettingsID, settings, time.Time{}); err != nil {
		b.Transport.Logger.Warn("cannot store the settings that the account, key and invite commands read", "err", err)
	}
}

func newSettingsTable(records store.Store) store.Table[PublishedSettings] {
	return store.NewTable[PublishedSettings](records, "settings")
}
