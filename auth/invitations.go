package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/store"
)

// invitationPrefix replaces keyPrefix in an invitation's secret.
const invitationPrefix = "nbi_"

// ErrNoInvitation means that no open invitation has the given id.
var ErrNoInvitation = errors.New("no such invitation")

// An Invitation lets the holder of its secret create one key for Account.
type Invitation struct {
	ID      string    `json:"id"`
	Account string    `json:"account"`
	Created time.Time `json:"created"`
	Expires time.Time `json:"expires"`
}

type invitationRecord struct {
	Invitation
	SHA256 []byte `json:"sha256"`
}

// Invitations manages single-use invitations. Using or revoking one deletes it.
type Invitations struct {
	table store.Table[invitationRecord]
	keys  *Keys
}

// NewInvitations returns the invitations held in records.
func NewInvitations(records store.Store) *Invitations {
	return &Invitations{table: store.NewTable[invitationRecord](records, "invitation"), keys: NewKeys(records)}
}

// Create stores an invitation to a local account. The secret cannot be recovered later.
func (i *Invitations) Create(ctx context.Context, account string, expires time.Time) (secret string, err error) {
	if err := ValidateLocalAccount(account); err != nil {
		return "", err
	}
	secret = generateSecret(invitationPrefix)
	id, _ := parseSecretID(secret, invitationPrefix)
	hash := hashToken(secret)
	invitation := Invitation{ID: id, Account: account, Created: time.Now().UTC(), Expires: expires.UTC()}
	if err := i.table.Put(ctx, id, invitationRecord{invitation, hash[:]}, expires); err != nil {
		return "", fmt.Errorf("store invitation %q: %w", id, err)
	}
	return secret, nil
}

// List returns the open invitations, oldest first.
func (i *Invitations) List(ctx context.Context) (invitations []Invitation, err error) {
	err = i.table.Scan(ctx, func(_ string, record invitationRecord) error {
		invitations = append(invitations, record.Invitation)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("list invitations: %w", err)
	}
	slices.SortFunc(invitations, func(a, b Invitation) int { return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID)) })
	return invitations, nil
}

// Revoke deletes the invitation with this id, or returns [ErrNoInvitation].
func (i *Invitations) Revoke(ctx context.Context, id string) error {
	return i.table.Update(ctx, id, func(row *store.Row[invitationRecord]) error {
		if !row.Exists {
			return ErrNoInvitation
		}
		row.Exists = false
		return nil
	})
}

// Identify returns the open invitation with this secret. Its errors are those of a [Verifier].
func (i *Invitations) Identify(ctx context.Context, secret string) (Invitation, error) {
	id, ok := parseSecretID(secret, invitationPrefix)
	if !ok {
		return Invitation{}, newInvitationRejection()
	}
	row, err := i.table.Get(ctx, id)
	if err != nil {
		return Invitation{}, fmt.Errorf("read invitation: %w", err)
	}
	if !matchesHash(secret, row.Value.SHA256) {
		return Invitation{}, newInvitationRejection()
	}
	return row.Value.Invitation, nil
}

// Redeem exchanges an invitation from [Invitations.Identify] for a key. Of concurrent calls, one
// succeeds. The key is stored first, so that a failure to store it does not use up the invitation.
func (i *Invitations) Redeem(ctx context.Context, invitation Invitation) (secret string, key Key, err error) {
	ctx = context.WithoutCancel(ctx)
	if secret, key, err = i.keys.Create(ctx, invitation.Account, KeyOptions{Label: "From the invitation"}); err != nil {
		return "", Key{}, err
	}
	if err = i.Revoke(ctx, invitation.ID); err == nil {
		return secret, key, nil
	}
	_ = i.keys.Revoke(ctx, key.ID) // A failure is harmless: the secret is never delivered.
	if errors.Is(err, ErrNoInvitation) {
		err = newInvitationRejection()
	}
	return "", Key{}, err
}

func newInvitationRejection() error {
	return nberrors.New(nberrors.TokenInvalid, "This invitation has expired or has already been used. Ask the operator for another.")
}
