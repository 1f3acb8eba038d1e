package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/store"
)

const (
	keyPrefix = "nbk_"

	// maxAncestors bounds the store reads that verify one key.
	maxAncestors = 4
)

var (
	// ErrNoKey means that no key has the given id.
	ErrNoKey = errors.New("no such key")

	// ErrKeyChainTooLong means that a key has too many ancestors to be the parent of another.
	ErrKeyChainTooLong = errors.New("the parent key has too many ancestors")
)

// A Key is the public part of an access key.
type Key struct {
	ID       string    `json:"id"`
	Account  string    `json:"account"`
	Label    string    `json:"label,omitzero"`
	ParentID string    `json:"parent,omitzero"`
	Created  time.Time `json:"created"`
	Expires  time.Time `json:"expires,omitzero"`
}

// KeyOptions are the optional properties of a new key.
type KeyOptions struct {
	Label string

	// Expires is zero for a key that never expires. A key expires no later than its parent.
	Expires time.Time

	// ParentID is the key whose holder creates this one. Revoking it also revokes this one.
	ParentID string
}

// A keyRecord is retained after revocation, so that a store with only revoked keys is not mistaken
// for a new one, and copying an older store into it cannot reactivate a key.
type keyRecord struct {
	Account string `json:"account"`
	// SHA256 needs no salt or stretching, because the secret is random.
	SHA256  []byte    `json:"sha256"`
	Created time.Time `json:"created"`
	Revoked time.Time `json:"revoked,omitzero"`
	Label   string    `json:"label,omitzero"`
	Expires time.Time `json:"expires,omitzero"`

	// AncestorIDs start with the parent. They are checked on use, so a revocation is one atomic
	// write, and also covers a descendant that is being created concurrently.
	AncestorIDs []string `json:"ancestors,omitempty"`
}

func (r keyRecord) toKey(id string) Key {
	return Key{ID: id, Account: r.Account, Label: r.Label, ParentID: cmp.Or(r.AncestorIDs...), Created: r.Created, Expires: r.Expires}
}

func (r keyRecord) isExpired() bool { return !r.Expires.IsZero() && !time.Now().Before(r.Expires) }

// Keys manages access keys, and implements [Verifier].
type Keys struct {
	table store.Table[keyRecord]
	locks store.Table[string]
}

// NewKeys returns the keys held in records.
func NewKeys(records store.Store) *Keys {
	return &Keys{
		table: store.NewTable[keyRecord](records, "key"),
		locks: store.NewTable[string](records, "claim"),
	}
}

// IsKey reports whether token has the prefix of an access key. It does not verify the token.
func IsKey(token string) bool { return strings.HasPrefix(token, keyPrefix) }

// Create generates a key for account. The secret cannot be recovered later.
func (k *Keys) Create(ctx context.Context, account string, options KeyOptions) (secret string, key Key, err error) {
	if !IsLoginAccount(account) {
		if err := ValidateLocalAccount(account); err != nil {
			return "", Key{}, err
		}
	}
	record := keyRecord{Account: account, Label: SanitizeLabel(options.Label), Expires: options.Expires.UTC()}
	if options.ParentID != "" {
		parent, active, err := k.getRecord(ctx, options.ParentID)
		switch {
		case err != nil:
			return "", Key{}, err
		case !active || parent.Account != account:
			return "", Key{}, ErrNoKey
		case len(parent.AncestorIDs) >= maxAncestors:
			return "", Key{}, ErrKeyChainTooLong
		}
		record.AncestorIDs = append([]string{options.ParentID}, parent.AncestorIDs...)
		if !parent.Expires.IsZero() && (record.Expires.IsZero() || parent.Expires.Before(record.Expires)) {
			record.Expires = parent.Expires
		}
	}
	secret = generateSecret(keyPrefix)
	if key, err = k.storeKey(ctx, secret, record); err != nil {
		return "", Key{}, err
	}
	return secret, key, nil
}

// List returns the keys that are neither revoked nor expired, oldest first.
func (k *Keys) List(ctx context.Context) ([]Key, error) {
	records, err := k.readAllRecords(ctx)
	if err != nil {
		return nil, err
	}
	isRevoked := func(id string) bool { return !records[id].Revoked.IsZero() }
	var keys []Key
	for id, record := range records {
		if !isRevoked(id) && !record.isExpired() && !slices.ContainsFunc(record.AncestorIDs, isRevoked) {
			keys = append(keys, record.toKey(id))
		}
	}
	slices.SortFunc(keys, func(a, b Key) int {
		return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID))
	})
	return keys, nil
}

// ListAccounts returns the account of each key, active or not, in unspecified order.
func (k *Keys) ListAccounts(ctx context.Context) (accounts []string, err error) {
	records, err := k.readAllRecords(ctx)
	for _, record := range records {
		if record.Account != "" {
			accounts = append(accounts, record.Account)
		}
	}
	return accounts, err
}

// Revoke permanently revokes the key with the given ID or secret, and its descendants. It is idempotent.
func (k *Keys) Revoke(ctx context.Context, idOrSecret string) error {
	return k.updateRecord(ctx, idOrSecret, func(record *keyRecord) {
		record.Revoked = cmp.Or(record.Revoked, time.Now().UTC())
	})
}

// RevokeAll revokes every key of account, and removes its name and labels from their records.
func (k *Keys) RevokeAll(ctx context.Context, account string) error {
	return k.table.Scan(ctx, func(id string, record keyRecord) error {
		if record.Account != account {
			return nil
		}
		return k.table.Put(ctx, id, keyRecord{Created: record.Created, Revoked: time.Now().UTC()}, time.Time{})
	})
}

// SetLabel changes the label of the key with the given ID or secret.
func (k *Keys) SetLabel(ctx context.Context, idOrSecret, label string) error {
	return k.updateRecord(ctx, idOrSecret, func(record *keyRecord) { record.Label = SanitizeLabel(label) })
}

// Identify returns the active key with this secret. Its errors are those of a [Verifier].
func (k *Keys) Identify(ctx context.Context, secret string) (Key, error) {
	id, ok := parseSecretID(secret, keyPrefix)
	if !ok {
		return Key{}, nberrors.New(nberrors.TokenInvalid, "")
	}
	record, active, err := k.getRecord(ctx, id)
	switch isMatch := matchesHash(secret, record.SHA256); {
	case err != nil:
		return Key{}, err
	case isMatch && active:
		return record.toKey(id), nil
	case isMatch && record.isExpired():
		return Key{}, nberrors.New(nberrors.TokenExpired, "The access key has expired.")
	}
	return Key{}, nberrors.New(nberrors.TokenInvalid, "")
}

// GetActive returns the key with this id, and false unless it exists and is neither revoked nor expired.
func (k *Keys) GetActive(ctx context.Context, id string) (Key, bool, error) {
	record, active, err := k.getRecord(ctx, id)
	return record.toKey(id), active, err
}

// Verify implements [Verifier]. A key carries every scope.
func (k *Keys) Verify(ctx context.Context, token string) (Principal, error) {
	key, err := k.Identify(ctx, token)
	if err != nil {
		return Principal{}, err
	}
	return Principal{Account: key.Account, Scopes: []string{Scope}, Expires: key.Expires}, nil
}

// WithFallback returns a verifier that verifies access keys itself and passes every other token to
// fallback, which never receives a key.
func (k *Keys) WithFallback(fallback Verifier) Verifier {
	return VerifierFunc(func(ctx context.Context, token string) (Principal, error) {
		if IsKey(token) {
			return k.Verify(ctx, token)
		}
		return fallback.Verify(ctx, token)
	})
}

func (k *Keys) getRecord(ctx context.Context, id string) (record keyRecord, active bool, err error) {
	row, err := k.table.Get(ctx, id)
	record, active = row.Value, row.Exists && row.Value.Revoked.IsZero() && !row.Value.isExpired()
	for _, ancestorID := range record.AncestorIDs {
		if active {
			row, err = k.table.Get(ctx, ancestorID)
			active = row.Exists && row.Value.Revoked.IsZero()
		}
	}
	if err != nil {
		return keyRecord{}, false, fmt.Errorf("read access key: %w", err)
	}
	return record, active, nil
}

func (k *Keys) readAllRecords(ctx context.Context) (map[string]keyRecord, error) {
	records := map[string]keyRecord{}
	err := k.table.Scan(ctx, func(id string, record keyRecord) error {
		records[id] = record
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("list access keys: %w", err)
	}
	return records, nil
}

func (k *Keys) updateRecord(ctx context.Context, idOrSecret string, edit func(*keyRecord)) error {
	id, ok := parseSecretID(idOrSecret, keyPrefix)
	if !ok {
		id = idOrSecret
	}
	return k.table.Update(ctx, id, func(row *store.Row[keyRecord]) error {
		if !row.Exists {
			return ErrNoKey
		}
		edit(&row.Value)
		return nil
	})
}

func (k *Keys) storeKey(ctx context.Context, secret string, record keyRecord) (Key, error) {
	id, _ := parseSecretID(secret, keyPrefix)
	hash := hashToken(secret)
	record.SHA256, record.Created = hash[:], time.Now().UTC()
	if err := k.table.Put(ctx, id, record, time.Time{}); err != nil {
		return Key{}, fmt.Errorf("store access key %q: %w", id, err)
	}
	return record.toKey(id), nil
}
