package redis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

// formatVersion is the version of the layout of keys and values.
const formatVersion = "1"

// appendTimeout exceeds the two seconds for which Redis may postpone an AOF write.
const appendTimeout = 3 * time.Second

// validateServer rejects a Redis that could lose records or has another format version.
func (db *DB) validateServer(ctx context.Context, isDurable bool) error {
	if err := db.client.Ping(ctx).Err(); err != nil {
		return err
	}
	if err := db.validateServerConfig(ctx, isDurable); err != nil {
		return err
	}
	// A full Redis rejects SETNX even if the key exists.
	const key = namespace + "format"
	found, err := db.client.Get(ctx, key).Result()
	if errors.Is(err, goredis.Nil) {
		found, err = formatVersion, db.client.SetNX(ctx, key, formatVersion, 0).Err()
	}
	if err != nil {
		return err
	}
	if found != formatVersion {
		return fmt.Errorf("its data is in format %q and this program reads format %s; run a newer version", found, formatVersion)
	}
	return db.loadIdentity(ctx)
}

func (db *DB) validateServerConfig(ctx context.Context, isDurable bool) error {
	// Managed services often disable CONFIG, and some disable INFO. An unreadable parameter
	// is the empty string.
	config := func(name string) string { return db.client.ConfigGet(ctx, name).Val()[name] }
	info := db.client.InfoMap(ctx)
	eviction := cmp.Or(config("maxmemory-policy"), info.Item("Memory", "maxmemory_policy"))
	appendOnly := cmp.Or(config("appendonly"), info.Item("Persistence", "aof_enabled"))

	var errs []error
	if strings.HasPrefix(eviction, "allkeys-") {
		errs = append(errs, fmt.Errorf(`maxmemory-policy is %s, which would evict accounts; set "maxmemory-policy noeviction"`, eviction))
	}
	if !isDurable && (appendOnly == "no" || appendOnly == "0") {
		errs = append(errs, errors.New(`appendonly is off, so a crash would lose accounts; set "appendonly yes", or --redis-durable if its provider keeps the data another way`))
	}
	if eviction == "" || appendOnly == "" && !isDurable {
		db.log.Warn("cannot read Redis's configuration", "needed", "appendonly yes, maxmemory-policy noeviction")
	}
	if strings.HasPrefix(eviction, "volatile-") {
		db.log.Warn("a full Redis will evict sign-ins and usage", "set", "maxmemory-policy noeviction")
	}
	if !isDurable && config("appendfsync") == "no" {
		db.log.Warn("a power failure may lose Redis's recent changes", "set", "appendfsync everysec")
	}
	return errors.Join(errs...)
}

// waitUntilAppended waits until Redis has written all earlier changes to its append-only
// file, after which they survive SIGKILL. That normally precedes the response, but with
// "appendfsync everysec" Redis postpones writes during an fsync. WAITAOF needs Redis 7.2,
// and would wait up to a second for the next fsync.
func (db *DB) waitUntilAppended(ctx context.Context, conn *goredis.Conn) error {
	var targetSize int64
	for deadline := time.Now().Add(appendTimeout); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		info, err := runCommand(ctx, db, func(ctx context.Context) (map[string]map[string]string, error) {
			info, err := conn.InfoMap(ctx, "persistence").Result()
			if isServerError(err) {
				return nil, goredis.Nil // INFO is disabled, so the write cannot be verified.
			}
			return info, err
		})
		if err != nil {
			return err
		}
		written, _ := strconv.ParseInt(info["Persistence"]["aof_current_size"], 10, 64)
		buffered, _ := strconv.ParseInt(info["Persistence"]["aof_buffer_length"], 10, 64)
		if targetSize = cmp.Or(targetSize, written+buffered); buffered == 0 || written >= targetSize {
			return nil
		}
	}
	return fmt.Errorf("the update was not written to Redis's append-only file within %v", appendTimeout)
}
