package store

import (
	"context"
	"maps"
	"strings"
	"sync"
)

// minSweepSize is the entry count below which expired entries are not swept.
const minSweepSize = 1024

// Memory is a [Store] in process memory. Its zero value is ready to use.
type Memory struct {
	mu             sync.Mutex
	entries        map[string]Entry
	sweepThreshold int
}

// Get implements [Store].
func (m *Memory) Get(_ context.Context, key string) (Entry, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.entries[key].UnlessExpired(), nil
}

// Update implements [Store].
func (m *Memory) Update(_ context.Context, key string, change Change) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	next, err := change(m.entries[key].UnlessExpired())
	if err != nil {
		return err
	}
	if !next.Exists() {
		delete(m.entries, key)
		return nil
	}
	if m.entries == nil {
		m.entries = map[string]Entry{}
	}
	m.entries[key] = next
	// Sweeping when the entry count has doubled costs amortized O(1) per update.
	if len(m.entries) > max(m.sweepThreshold, minSweepSize) {
		maps.DeleteFunc(m.entries, func(_ string, e Entry) bool { return !e.UnlessExpired().Exists() })
		m.sweepThreshold = 2 * len(m.entries)
	}
	return nil
}

// Scan implements [Store].
func (m *Memory) Scan(_ context.Context, prefix string, visit func(string, Entry) error) error {
	m.mu.Lock()
	entries := maps.Clone(m.entries)
	m.mu.Unlock()
	for key, e := range entries {
		if !strings.HasPrefix(key, prefix) || !e.UnlessExpired().Exists() {
			continue
		}
		if err := visit(key, e); err != nil {
			return err
		}
	}
	return nil
}
