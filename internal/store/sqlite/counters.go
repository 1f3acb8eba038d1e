package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"maps"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"namebeta-mcp/internal/store"
)

const (
	maxCachedCounters = 8192
	maxDirtyCounters  = 16384
)

var errTooManyDirty = errors.New("too many counters are waiting to be flushed to disk")

// counters is a [store.Store] that is a write-behind cache of a table.
type counters struct {
	table   table
	flushMu sync.Mutex // keeps an older flush from overwriting a newer one

	mu    sync.Mutex
	clean *simplelru.LRU[string, store.Entry] // equal to the table's rows
	dirty map[string]store.Entry              // newer than the table and than clean
}

func newCounters(t table) *counters {
	clean, _ := simplelru.NewLRU[string, store.Entry](maxCachedCounters, nil) // It fails only for a size below one.
	return &counters{table: t, clean: clean, dirty: map[string]store.Entry{}}
}

func (c *counters) Get(ctx context.Context, key string) (store.Entry, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.get(ctx, key)
}

// Update fails for a clean key when maxDirtyCounters are dirty, which requires a full or
// stalled disk. Blocking instead would add disk latency to a request.
func (c *counters) Update(ctx context.Context, key string, change store.Change) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	old, err := c.get(ctx, key)
	if err != nil {
		return err
	}
	next, err := change(old)
	if err != nil || next.Equal(old) {
		return err
	}
	if _, isDirty := c.dirty[key]; !isDirty && len(c.dirty) >= maxDirtyCounters {
		return errTooManyDirty
	}
	c.dirty[key] = next
	return nil
}

func (c *counters) Scan(ctx context.Context, prefix string, visit func(string, store.Entry) error) error {
	if err := c.flush(ctx); err != nil {
		return err
	}
	return c.table.Scan(ctx, prefix, visit)
}

func (c *counters) get(ctx context.Context, key string) (store.Entry, error) {
	if e, ok := c.dirty[key]; ok {
		return e.UnlessExpired(), nil
	}
	if e, ok := c.clean.Get(key); ok {
		return e.UnlessExpired(), nil
	}
	e, err := c.table.Get(ctx, key)
	if err == nil {
		c.clean.Add(key, e)
	}
	return e, err
}

// flush writes the dirty counters in one transaction. After a failure they stay dirty.
func (c *counters) flush(ctx context.Context) error {
	c.flushMu.Lock()
	defer c.flushMu.Unlock()

	c.mu.Lock()
	batch := maps.Clone(c.dirty)
	c.mu.Unlock()
	if len(batch) == 0 {
		return nil
	}
	err := runTransaction(ctx, c.table.writer, func(tx *sql.Tx) error {
		for key, e := range batch {
			if err := c.table.write(ctx, tx, key, e); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	for key, e := range batch {
		if c.dirty[key].Equal(e) {
			delete(c.dirty, key)
			c.clean.Add(key, e)
		}
	}
	return nil
}
