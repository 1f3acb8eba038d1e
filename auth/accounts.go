package auth

import (
	"context"
	"fmt"
	"time"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/store"
)

// SignInValidity is how long a provider user's keys and grants work after their last sign-in. The
// provider does not report that a user has left, so access ends unless it is renewed.
const SignInValidity = 30 * 24 * time.Hour

// An Account is what is stored about a user. A local account needs no record: a key is sufficient.
type Account struct {
	Name        string    `json:"-"`
	DisplayName string    `json:"display_name,omitzero"`
	Created     time.Time `json:"created"`
	IsSuspended bool      `json:"suspended,omitzero"`

	// These are set for a user of the login provider.
	Issuer     string    `json:"issuer,omitzero"`
	Email      string    `json:"email,omitzero"` // empty unless the provider has verified it
	LastSignIn time.Time `json:"last_sign_in,omitzero"`
}

// An Identity is a user whom the login provider has authenticated.
type Identity struct {
	Issuer, Subject string
	DisplayName     string
	Email           string // empty unless the provider has verified it
	Groups          []string
}

// A LoginPolicy says which provider users have access. The zero value admits none.
type LoginPolicy struct {
	Issuer    string
	Allowlist Allowlist
}

// Accounts manages account records, and decides whether an account has access.
type Accounts struct {
	table  store.Table[Account]
	policy LoginPolicy
}

// NewAccounts returns the accounts held in records.
func NewAccounts(records store.Store, policy LoginPolicy) *Accounts {
	return &Accounts{table: store.NewTable[Account](records, "account"), policy: policy}
}

// Get returns the account with this name. If it has no record, only its Name is set.
func (a *Accounts) Get(ctx context.Context, name string) (Account, error) {
	row, err := a.table.Get(ctx, name)
	if err != nil {
		return Account{}, fmt.Errorf("read account %q: %w", name, err)
	}
	row.Value.Name = name
	return row.Value, nil
}

// List returns the accounts that have a record, in unspecified order.
func (a *Accounts) List(ctx context.Context) (accounts []Account, err error) {
	err = a.table.Scan(ctx, func(name string, account Account) error {
		account.Name = name
		accounts = append(accounts, account)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("list accounts: %w", err)
	}
	return accounts, nil
}

// Update applies edit to an account's record, which it creates if necessary. edit may run more than once.
func (a *Accounts) Update(ctx context.Context, name string, edit func(*Account)) error {
	err := a.table.Update(ctx, name, func(row *store.Row[Account]) error {
		if !row.Exists {
			row.Exists, row.Value.Created = true, time.Now().UTC()
		}
		edit(&row.Value)
		return nil
	})
	if err != nil {
		return fmt.Errorf("store account %q: %w", name, err)
	}
	return nil
}

// Delete removes an account's record, but not its keys.
func (a *Accounts) Delete(ctx context.Context, name string) error { return a.table.Delete(ctx, name) }

// CheckAccess returns nil if the account may be used now. Its errors are those of a [Verifier], and
// a rejection's message is for the user.
func (a *Accounts) CheckAccess(ctx context.Context, name string) error {
	account, err := a.Get(ctx, name)
	if err != nil {
		return err
	}
	return a.policy.checkAccess(account, time.Now())
}

// RecordSignIn creates or renews the account of identity, and returns its name. Its errors are those
// of [Accounts.CheckAccess]. A rejected user gets no account. An existing one takes the new address
// even so, which ends its access if that address is no longer allowed.
func (a *Accounts) RecordSignIn(ctx context.Context, identity Identity) (name string, err error) {
	name, now := buildLoginAccount(identity.Issuer, identity.Subject), time.Now().UTC()
	var rejection error
	err = a.table.Update(ctx, name, func(row *store.Row[Account]) error {
		account := &row.Value
		account.Name, account.Issuer, account.Email = name, identity.Issuer, identity.Email
		renewed := *account
		renewed.DisplayName, renewed.LastSignIn = SanitizeLabel(identity.DisplayName), now
		if !row.Exists {
			renewed.Created = now
		}
		if rejection = a.policy.checkAccess(renewed, now); rejection == nil {
			row.Value, row.Exists = renewed, true
		}
		return nil
	})
	if err != nil {
		return "", fmt.Errorf("store account %q: %w", name, err)
	}
	return name, rejection
}

func (p LoginPolicy) checkAccess(account Account, now time.Time) error {
	var message string
	switch {
	case account.IsSuspended:
		message = "This account is suspended. Contact the operator."
	case !IsLoginAccount(account.Name):
		return nil
	case account.Issuer == "" || account.Issuer != p.Issuer:
		message = "This account was deleted, or its identity provider is no longer accepted."
	case !p.Allowlist.Allows(account.Email) && account.Email == "":
		message = "The identity provider has not verified your e-mail address."
	case !p.Allowlist.Allows(account.Email):
		message = "Your e-mail address is not among those that may use this service."
	case now.Sub(account.LastSignIn) >= SignInValidity:
		message = "Access lapsed 30 days after your last sign-in. Sign in on the account page to renew it."
	default:
		return nil
	}
	return nberrors.New(nberrors.TokenInvalid, message)
}
