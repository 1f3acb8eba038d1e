package quota

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"namebeta-mcp/internal/store"
)

// A usageStore updates one account's usage in the counter store. While the store is down or slow it
// updates the cached usage, and afterwards adds the unsynchronized difference. The store logs its
// own failures.
type usageStore struct {
	counters store.Store
	key      string
	isSlow   func() bool
	sequence atomic.Uint64 // numbers the updates in the store's execution order

	mu             sync.Mutex
	cachedUsage    usage
	cachedSequence uint64
	unsyncedUsage  usage // counted locally and not yet in the store
	isFlushing     bool
}

func (s *usageStore) loadUsage(ctx context.Context) error {
	e, err := s.counters.Get(ctx, s.key)
	if err != nil {
		return fmt.Errorf("read usage counter %q: %w", s.key, err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cachedUsage = decodeUsage(e)
	return nil
}

// updateUsage applies update atomically. update may run several times; only its last run takes
// effect.
func (s *usageStore) updateUsage(ctx context.Context, update func(u usage, now int64) usage) {
	isSlow := s.isSlow()
	var err error
	if !isSlow {
		if err = s.updateStoredUsage(ctx, update); err == nil {
			return
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now().UnixMilli()
	before := s.cachedUsage.advanceWindows(now)
	after := update(before, now)
	s.cachedUsage = decodeUsage(after.encodeEntry())
	if errors.Is(err, store.ErrIndeterminate) {
		return // The store may have counted it, and a call must never be charged twice.
	}
	after.minute.used -= before.minute.used
	after.day.used -= before.day.used
	s.unsyncedUsage = after.addDelta(s.unsyncedUsage, now)
	if isSlow && !s.isFlushing {
		s.isFlushing = true
		go s.flushUsage(ctx)
	}
}

// flushUsage stores the unsynchronized usage, until there is none or the store fails.
func (s *usageStore) flushUsage(ctx context.Context) {
	for isFlushing := true; isFlushing; {
		err := s.updateStoredUsage(ctx, func(u usage, _ int64) usage { return u })
		s.mu.Lock()
		isFlushing = err == nil && s.unsyncedUsage != usage{}
		s.isFlushing = isFlushing
		s.mu.Unlock()
	}
}

// updateStoredUsage adds the unsynchronized usage to the stored usage, and then applies update.
func (s *usageStore) updateStoredUsage(ctx context.Context, update func(u usage, now int64) usage) error {
	s.mu.Lock()
	unsynced := s.unsyncedUsage
	s.unsyncedUsage = usage{}
	s.mu.Unlock()

	var result struct {
		entry    store.Entry
		sequence uint64
	}
	err := s.counters.Update(ctx, s.key, func(old store.Entry) (store.Entry, error) {
		now := time.Now().UnixMilli()
		result.entry, result.sequence = update(decodeUsage(old).addDelta(unsynced, now), now).encodeEntry(), s.sequence.Add(1)
		return result.entry, nil
	})

	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now().UnixMilli()
	switch {
	case errors.Is(err, store.ErrIndeterminate): // Sending unsynced again could count it twice.
	case err != nil:
		s.unsyncedUsage = unsynced.addDelta(s.unsyncedUsage, now)
	case result.sequence > s.cachedSequence:
		s.cachedUsage, s.cachedSequence = decodeUsage(result.entry), result.sequence
		if s.unsyncedUsage != (usage{}) { // counted during the update
			s.cachedUsage = s.cachedUsage.addDelta(s.unsyncedUsage, now)
		}
	}
	return err
}
