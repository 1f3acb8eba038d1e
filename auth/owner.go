package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"namebeta-mcp/internal/store"
)

// Owner is the account of the key that a server creates for a new store.
const Owner = "owner"

const (
	// ownerLockTTL bounds how long a process that crashes while holding the lock blocks others.
	ownerLockTTL          = 10 * time.Second
	ownerLockPollInterval = 50 * time.Millisecond
)

var errStopScan = errors.New("stop scan")

// EnsureOwner creates a key for [Owner] if the store has never held a key, and passes its secret to
// deliver. If several processes start concurrently, one creates the key while the others wait.
//
// The key is stored only after deliver succeeds, so after a failure or a crash the store is still
// empty and the next start retries. deliver must overwrite the output of an earlier attempt.
func (k *Keys) EnsureOwner(ctx context.Context, deliver func(secret string) error) error {
	holderID := rand.Text()
	for isLocked := false; ; {
		// Check again under the lock: another process may have finished just before it was
		// acquired.
		exists, err := k.hasAnyRecord(ctx)
		if exists || err != nil {
			return err
		}
		if isLocked {
			break
		}
		if isLocked, err = k.acquireOwnerLock(ctx, holderID); err != nil {
			return fmt.Errorf("acquire owner key lock: %w", err)
		}
		if !isLocked {
			select {
			case <-time.After(ownerLockPollInterval):
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
	defer k.locks.Delete(ctx, Owner) //nolint:errcheck // An unreleased lock expires.

	secret := generateSecret(keyPrefix)
	if err := deliver(secret); err != nil {
		return fmt.Errorf("deliver owner key: %w", err)
	}
	_, err := k.storeKey(ctx, secret, keyRecord{Account: Owner})
	return err
}

func (k *Keys) hasAnyRecord(ctx context.Context) (bool, error) {
	err := k.table.Scan(ctx, func(string, keyRecord) error { return errStopScan })
	if errors.Is(err, errStopScan) {
		return true, nil
	}
	return false, err
}

func (k *Keys) acquireOwnerLock(ctx context.Context, holderID string) (acquired bool, err error) {
	err = k.locks.Update(ctx, Owner, func(row *store.Row[string]) error {
		if !row.Exists {
			*row = store.Row[string]{Value: holderID, Exists: true, Expires: time.Now().Add(ownerLockTTL)}
		}
		acquired = row.Value == holderID
		return nil
	})
	return acquired, err
}
