package app

import (
	"context"
	"errors"
	"log/slog"

	"namebeta-mcp/internal/config"
	"namebeta-mcp/internal/store"
	"namebeta-mcp/internal/store/redis"
	"namebeta-mcp/internal/store/sqlite"
)

// OpenStore opens Redis if s.Redis is set, and otherwise the embedded store. Only
// one process may open the embedded store with exclusive set; others may open it without.
func OpenStore(ctx context.Context, s config.Storage, exclusive bool, logger *slog.Logger) (store.Backend, error) {
	if s.Redis != "" {
		db, err := redis.Open(ctx, s.Redis, redis.Options{
			Log:       logger,
			IsDurable: s.RedisDurable,
			TLS:       redis.TLSFiles{CA: s.RedisCA, Certificate: s.RedisCertificate, Key: s.RedisKey},
		})
		if errors.Is(err, redis.ErrBadURL) {
			return nil, UsageError{err}
		}
		return db, err
	}
	dir, err := s.DataDir()
	if err != nil {
		return nil, UsageError{err}
	}
	return sqlite.Open(ctx, dir, sqlite.Options{Exclusive: exclusive, Log: logger})
}
