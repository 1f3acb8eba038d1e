package redis

import (
	"context"
	"encoding/binary"
	"fmt"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"namebeta-mcp/internal/store"
)

const (
	maxCachedValues = 4096
	scanPageSize    = 1000
)

var globEscaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

// A keyspace is a [store.Store] under one prefix.
type keyspace struct {
	db      *DB
	prefix  string
	durable bool

	// cachedValues holds the last known value of recently updated keys. It is the first
	// expected value of a compare-and-swap, which saves a GET.
	cachedValues *lru.Cache[string, string]

	mu     sync.Mutex
	queues map[string]*updateQueue // only keys that are being updated
}

func newKeyspace(db *DB, prefix string, durable bool) *keyspace {
	cachedValues, _ := lru.New[string, string](maxCachedValues) // It fails only for a size below one.
	return &keyspace{db: db, prefix: namespace + prefix, durable: durable, cachedValues: cachedValues, queues: map[string]*updateQueue{}}
}

func (k *keyspace) Get(ctx context.Context, key string) (store.Entry, error) {
	raw, err := k.readRaw(ctx, key)
	if err != nil {
		return store.Entry{}, err
	}
	return decodeEntry(raw).UnlessExpired(), nil
}

func (k *keyspace) Scan(ctx context.Context, prefix string, visit func(string, store.Entry) error) error {
	pattern := globEscaper.Replace(k.prefix+prefix) + "*"
	seen := map[string]bool{} // SCAN may repeat a key.
	for cursor, more := uint64(0), true; more; more = cursor != 0 {
		var keys []string
		values, err := runCommand(ctx, k.db, func(ctx context.Context) (_ []any, err error) {
			if keys, cursor, err = k.db.client.Scan(ctx, cursor, pattern, scanPageSize).Result(); len(keys) == 0 {
				return nil, err
			}
			return k.db.client.MGet(ctx, keys...).Result()
		})
		if err != nil {
			return fmt.Errorf("listing keys: %w", err)
		}
		for i, value := range values {
			raw, _ := value.(string) // A key deleted since the SCAN is nil.
			e := decodeEntry(raw).UnlessExpired()
			if !e.Exists() || seen[keys[i]] {
				continue
			}
			seen[keys[i]] = true
			if err := visit(strings.TrimPrefix(keys[i], k.prefix), e); err != nil {
				return err
			}
		}
	}
	return nil
}

func (k *keyspace) readRaw(ctx context.Context, key string) (string, error) {
	return runCommand(ctx, k.db, func(ctx context.Context) (string, error) {
		return k.db.client.Get(ctx, k.prefix+key).Result()
	})
}

// headerSize is the length of the expiry, in Unix microseconds, that precedes a value.
// Storing it inline lets one GET read an entry and one comparison cover it. The empty string
// encodes an absent entry.
const headerSize = 8

func encodeEntry(e store.Entry) string {
	if !e.Exists() {
		return ""
	}
	var header [headerSize]byte
	if !e.Expires.IsZero() {
		binary.BigEndian.PutUint64(header[:], uint64(e.Expires.UnixMicro()))
	}
	return string(header[:]) + string(e.Value)
}

func decodeEntry(raw string) store.Entry {
	if len(raw) < headerSize {
		return store.Entry{}
	}
	b := []byte(raw)
	e := store.Entry{Value: b[headerSize:]}
	if expires := int64(binary.BigEndian.Uint64(b)); expires != 0 {
		e.Expires = time.UnixMicro(expires)
	}
	return e
}
