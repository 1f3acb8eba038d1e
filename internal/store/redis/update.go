package redis

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"namebeta-mcp/internal/store"
)

//go:embed swap.lua
var swapSource string

var swapScript = goredis.NewScript(swapSource)

// casTimeout is how long a compare-and-swap is retried after conflicts.
const casTimeout = 5 * time.Second

var (
	errContended     = errors.New("compare-and-swap timed out: other replicas keep updating the key")
	errBatchPanicked = errors.New("another change to the key panicked")
)

// An updateQueue batches this process's updates of one key. The holder of leaderLock applies
// all pending updates in one compare-and-swap, so they do not conflict with each other and
// share one round trip.
type updateQueue struct {
	leaderLock chan struct{}

	// Guarded by the keyspace's mutex.
	refCount int
	pending  []*update
}

type update struct {
	change store.Change
	err    error
	done   chan struct{}
}

func (k *keyspace) Update(ctx context.Context, key string, change store.Change) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	u := &update{change: change, done: make(chan struct{})}
	queue := k.enqueue(key, u)
	defer k.releaseQueue(key, queue)
	select {
	case <-u.done:
	case queue.leaderLock <- struct{}{}:
		defer func() { <-queue.leaderLock }()
		select {
		case <-u.done: // The previous leader applied it.
		default:
			// The batch has other callers, so it outlives this one's context.
			k.runBatch(context.WithoutCancel(ctx), key, queue)
		}
	}
	return u.err
}

func (k *keyspace) enqueue(key string, u *update) *updateQueue {
	k.mu.Lock()
	defer k.mu.Unlock()
	queue := k.queues[key]
	if queue == nil {
		queue = &updateQueue{leaderLock: make(chan struct{}, 1)}
		k.queues[key] = queue
	}
	queue.refCount++
	queue.pending = append(queue.pending, u)
	return queue
}

func (k *keyspace) releaseQueue(key string, queue *updateQueue) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if queue.refCount--; queue.refCount == 0 {
		delete(k.queues, key)
	}
}

// runBatch applies the pending updates of queue and reports the result to each.
func (k *keyspace) runBatch(ctx context.Context, key string, queue *updateQueue) {
	k.mu.Lock()
	batch := queue.pending
	queue.pending = nil
	k.mu.Unlock()

	err := errBatchPanicked
	defer func() {
		for _, u := range batch {
			if err != nil {
				u.err = err
			}
			close(u.done)
		}
	}()
	if k.durable {
		err = k.applyDurably(ctx, key, batch)
		return
	}
	cachedValue, _ := k.cachedValues.Get(key)
	if cachedValue, err = k.compareAndSwap(ctx, k.db.client, key, cachedValue, batch); err == nil {
		k.cachedValues.Add(key, cachedValue)
	}
}

func (k *keyspace) applyDurably(ctx context.Context, key string, batch []*update) error {
	raw, err := k.readRaw(ctx, key)
	if err != nil {
		return err
	}
	// One connection ensures that the confirmations come from the server that made the swap.
	conn := k.db.client.Conn()
	defer conn.Close()
	if _, err := k.compareAndSwap(ctx, conn, key, raw, batch); err != nil {
		return err
	}
	if err = k.db.waitUntilAppended(ctx, conn); err == nil && k.db.sentinels != nil {
		err = k.db.sentinels.waitUntilReplicated(ctx, conn)
	}
	if err != nil {
		return fmt.Errorf("%w; %w", err, store.ErrIndeterminate)
	}
	return nil
}

// compareAndSwap applies batch to the expected value, retries with the current value after
// each conflict, and returns the stored value. A batch that changes nothing is compared too,
// since its changes may have read a stale entry.
func (k *keyspace) compareAndSwap(ctx context.Context, client goredis.Scripter, key, expected string, batch []*update) (string, error) {
	keys := []string{k.prefix + key, namespace + "turn:" + k.prefix + key}
	for conflictCount, start := 0, time.Now(); time.Since(start) < casTimeout; conflictCount++ {
		e := decodeEntry(expected)
		for _, u := range batch {
			var next store.Entry
			if next, u.err = u.change(e.UnlessExpired()); u.err == nil {
				e = next
			}
		}
		// Redis gets a duration, because its clock may differ from ours.
		var ttl int64
		if !e.Expires.IsZero() {
			ttl = max(0, time.Until(e.Expires).Milliseconds()) + 1
		}
		value := encodeEntry(e)
		// The first conflict may only mean that the cached value was stale.
		requestPriority := conflictCount > 0
		var isUnconfirmed bool
		response, err := runCommand(ctx, k.db, func(ctx context.Context) (any, error) {
			response, err := swapScript.Run(ctx, client, keys, expected, value, ttl, k.db.replicaID, requestPriority, k.durable).Result()
			isUnconfirmed = err != nil && mayHaveExecuted(err)
			return response, err
		})
		if isUnconfirmed {
			return "", fmt.Errorf("%w; %w", err, store.ErrIndeterminate)
		}
		if err != nil {
			return "", err
		}
		var conflicted bool
		if expected, conflicted = response.(string); !conflicted {
			return value, nil
		}
	}
	return "", errContended
}

// mayHaveExecuted reports whether Redis may have executed a command that failed with err.
func mayHaveExecuted(err error) bool {
	_, isRejected := errors.AsType[goredis.Error](err)
	networkErr, isNetworkErr := errors.AsType[*net.OpError](err)
	isUnsent := errors.Is(err, goredis.ErrPoolTimeout) || isNetworkErr && networkErr.Op == "dial"
	return !isRejected && !isUnsent
}
