package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v3"
)

// Storage selects where state is stored.
type Storage struct {
	// Data is the data directory. Empty means the user's configuration and cache directories.
	Data string

	// Redis is the URL of the shared store. Empty means the embedded store.
	Redis string

	// RedisDurable is the operator's statement that Redis keeps its data without an append-only file.
	RedisDurable bool

	// RedisCA, RedisCertificate and RedisKey are the PEM files for a rediss:// URL.
	RedisCA, RedisCertificate, RedisKey string
}

// DataDir returns the directory of the embedded store.
func (s Storage) DataDir() (string, error) {
	if s.Data != "" {
		return s.Data, nil
	}
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("cannot determine the default data directory: %w; set --data or NAMEBETA_DATA", err)
	}
	return filepath.Join(dir, Program), nil
}

// CacheDir returns the directory for downloads, or "" if it cannot be determined.
func (s Storage) CacheDir() string {
	if s.Data != "" {
		return filepath.Join(s.Data, "cache")
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, Program)
}

// ListBudgetDirs returns the candidate directories for the rate limits of upstreams, in order of
// preference. The first does not depend on Data, because all of a user's processes share one address.
func (s Storage) ListBudgetDirs() (directories []string) {
	for _, cacheDir := range slices.Compact([]string{Storage{}.CacheDir(), s.CacheDir()}) {
		if cacheDir != "" {
			directories = append(directories, filepath.Join(cacheDir, "budgets"))
		}
	}
	return directories
}

func (s *Storage) dataFlags() []cli.Flag {
	return []cli.Flag{&cli.StringFlag{Name: "data", Destination: &s.Data, Category: storageCategory, TakesFile: true,
		DefaultText: "the user's configuration and cache directories",
		Usage:       "`DIR` for the embedded store and the price lists."}}
}

func (s *Storage) redisFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "redis", Destination: &s.Redis, Category: storageCategory,
			Usage: "`URL` of a Redis or Valkey that holds all shared state, instead of the embedded store. With ?master_name=NAME, of its Sentinel."},
		&cli.BoolFlag{Name: "redis-durable", Destination: &s.RedisDurable, Category: storageCategory,
			Usage: "Accept a Redis without an append-only file, because its provider keeps the data through a crash."},
		&cli.StringFlag{Name: "redis-ca", Destination: &s.RedisCA, Category: storageCategory, TakesFile: true, DefaultText: "the system's",
			Usage: "PEM `FILE` of the authorities that sign Redis's certificates."},
		&cli.StringFlag{Name: "redis-cert", Destination: &s.RedisCertificate, Category: storageCategory, TakesFile: true,
			Usage: "PEM `FILE` of the client certificate for Redis."},
		&cli.StringFlag{Name: "redis-key", Destination: &s.RedisKey, Category: storageCategory, TakesFile: true, DefaultText: "the file of --redis-cert",
			Usage: "PEM `FILE` of that certificate's private key."},
	}
}
