// Package directory joins what auth and quota store about each account, for the operator's commands.
package directory

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"namebeta-mcp/auth"
	"namebeta-mcp/auth/authserver"
	"namebeta-mcp/internal/app"
	"namebeta-mcp/internal/config"
	"namebeta-mcp/internal/store"
	"namebeta-mcp/quota"
)

// A Directory is the accounts in one store.
type Directory struct {
	Records     store.Store
	Accounts    *auth.Accounts
	Keys        *auth.Keys
	Invitations *auth.Invitations
	Settings    app.PublishedSettings
	history     *quota.History
}

// Open returns the directory of db, with the settings that its server published.
func Open(ctx context.Context, db store.Backend) (*Directory, error) {
	records := db.Records()
	settings, err := app.ReadPublishedSettings(ctx, records)
	return &Directory{
		Records:     records,
		Accounts:    auth.NewAccounts(records, auth.LoginPolicy{}),
		Keys:        auth.NewKeys(records),
		Invitations: auth.NewInvitations(records),
		Settings:    settings,
		history:     quota.NewHistory(records, db.Counters()),
	}, err
}

// ListNames returns, sorted, every account that has a record, a key, an invitation or limits, and
// every subject of the external issuer that has made a call.
func (d *Directory) ListNames(ctx context.Context) ([]string, error) {
	accounts, accountsErr := d.Accounts.List(ctx)
	invitations, invitationsErr := d.Invitations.List(ctx)
	keyHolders, keysErr := d.Keys.ListAccounts(ctx)
	assigned, assignedErr := quota.ListAssignedAccounts(ctx, d.Records)
	callers, historyErr := d.history.ListAccounts(ctx)
	// Any other caller is listed above, or was deleted while its last calls were in flight.
	subjects := slices.DeleteFunc(callers, func(name string) bool { return !auth.IsSubjectAccount(name) })
	names := slices.Concat(keyHolders, assigned, subjects)
	for _, account := range accounts {
		names = append(names, account.Name)
	}
	for _, invitation := range invitations {
		names = append(names, invitation.Account)
	}
	slices.Sort(names)
	return slices.Compact(names), cmp.Or(accountsErr, invitationsErr, keysErr, assignedErr, historyErr)
}

// A Summary is one row of the account list.
type Summary struct {
	Account     string     `json:"account"`
	DisplayName string     `json:"display_name,omitzero"`
	Email       string     `json:"email,omitzero"`
	IsSuspended bool       `json:"suspended"`
	Plan        string     `json:"plan"`
	PerMinute   Limit      `json:"per_minute"`
	PerDay      Limit      `json:"per_day"`
	UsedToday   int64      `json:"used_today"`
	Used30Days  int64      `json:"used_30_days"`
	LastUsed    *time.Time `json:"last_used"` // nil if never
	LastSignIn  time.Time  `json:"last_sign_in,omitzero"`
}

// A Limit is a number in JSON, or else "unlimited" or "default".
type Limit struct{ quota.Limit }

// MarshalJSON implements json.Marshaler.
func (l Limit) MarshalJSON() ([]byte, error) {
	if l.Limit == 0 || l.Limit == quota.Unlimited {
		return strconv.AppendQuote(nil, l.String()), nil
	}
	return []byte(l.String()), nil
}

// Summarize returns an account's effective limits and its usage.
func (d *Directory) Summarize(ctx context.Context, name string) (Summary, error) {
	account, accountErr := d.Accounts.Get(ctx, name)
	assignment, assignmentErr := quota.GetAssignment(ctx, d.Records, name)
	report, reportErr := d.history.GetReport(ctx, name)
	plan, limits := d.Settings.Plans.ResolveLimits(assignment, d.Settings.DefaultLimits)
	summary := Summary{
		Account: name, DisplayName: account.DisplayName, Email: account.Email, IsSuspended: account.IsSuspended,
		Plan: cmp.Or(plan, config.DefaultValue), PerMinute: Limit{limits.PerMinute}, PerDay: Limit{limits.PerDay},
		UsedToday: report.Today, Used30Days: report.Total, LastSignIn: account.LastSignIn.Truncate(time.Second),
	}
	if !report.LastUsed.IsZero() {
		summary.LastUsed = new(report.LastUsed.Truncate(time.Second))
	}
	return summary, cmp.Or(accountErr, assignmentErr, reportErr)
}

// Delete removes all that is stored about an account. It suspends the account first and deletes its
// record last, so that an interrupted deletion leaves no access and can be repeated.
func (d *Directory) Delete(ctx context.Context, name string) error {
	for _, step := range []func(context.Context, string) error{
		func(ctx context.Context, name string) error { return d.SetSuspended(ctx, name, true) },
		d.revokeInvitations,
		d.Keys.RevokeAll,
		authserver.NewConnections(d.Records).RevokeAll,
		d.deleteAssignment,
		d.history.Delete,
		d.Accounts.Delete,
	} {
		if err := step(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

// SetSuspended blocks or unblocks an account's keys, grants and sign-ins.
func (d *Directory) SetSuspended(ctx context.Context, name string, isSuspended bool) error {
	return d.Accounts.Update(ctx, name, func(account *auth.Account) { account.IsSuspended = isSuspended })
}

func (d *Directory) deleteAssignment(ctx context.Context, name string) error {
	return quota.UpdateAssignment(ctx, d.Records, name, func(a *quota.Assignment) { *a = quota.Assignment{} })
}

func (d *Directory) revokeInvitations(ctx context.Context, name string) error {
	invitations, err := d.Invitations.List(ctx)
	for _, invitation := range invitations {
		if invitation.Account == name {
			err = errors.Join(err, d.Invitations.Revoke(ctx, invitation.ID))
		}
	}
	return err
}
