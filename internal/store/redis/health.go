package redis

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"namebeta-mcp/internal/store"
)

const (
	// probeKey is written only to test that writes succeed or replicate.
	probeKey = namespace + "probe"
	// dataLostKey tells other processes, such as doctor, that a server has detected a loss.
	dataLostKey = namespace + "data-lost"
	markerTTL   = 10 * time.Second

	// identityKey, in db.metadata, holds a random value that lasts as long as the data does.
	identityKey = "identity"
)

// loadIdentity sets db.identity, and stores one if there is none.
func (db *DB) loadIdentity(ctx context.Context) error {
	identity, err := db.metadata.Get(ctx, identityKey)
	if err == nil && !identity.Exists() {
		err = db.metadata.Update(ctx, identityKey, func(old store.Entry) (store.Entry, error) {
			if identity = old; !old.Exists() {
				identity = store.Entry{Value: []byte(rand.Text())}
			}
			return identity, nil
		})
	}
	db.identity = identity
	return err
}

// CheckHealth implements [store.Backend].
func (db *DB) CheckHealth(ctx context.Context) error {
	identity, err := db.metadata.Get(ctx, identityKey)
	if err != nil {
		return err
	}
	if !identity.Equal(db.identity) {
		_ = db.writeMarker(ctx, dataLostKey) // The loss is the more important error.
		return store.ErrDataLost
	}
	markerCount, err := runCommand(ctx, db, func(ctx context.Context) (int64, error) { return db.client.Exists(ctx, dataLostKey).Result() })
	if err != nil {
		return err
	}
	if markerCount > 0 {
		return store.ErrDataLost
	}
	switch err := db.writeMarker(ctx, probeKey); {
	case goredis.IsOOMError(err):
		return fmt.Errorf("%w: %w", store.ErrFull, err)
	case isServerError(err): // READONLY, MISCONF, NOREPLICAS or NOPERM
		return fmt.Errorf("%w: %w", store.ErrReadOnly, err)
	default:
		return err
	}
}

func (db *DB) writeMarker(ctx context.Context, key string) error {
	_, err := runCommand(ctx, db, func(ctx context.Context) (string, error) { return db.client.Set(ctx, key, 1, markerTTL).Result() })
	return err
}
