package quota

import (
	"context"
	"fmt"
	"slices"

	"namebeta-mcp/internal/config"
	"namebeta-mcp/internal/store"
)

// Plans are named limits. The zero value has none.
type Plans struct {
	Limits  map[string]Limits `json:"limits,omitempty"`
	Default string            `json:"default,omitzero"`

	// Groups map the login provider's groups to plans. The first match applies.
	Groups []config.GroupPlan `json:"-"`
}

// FindGroupPlan returns the plan for a member of groups, or "".
func (p Plans) FindGroupPlan(groups []string) string {
	for _, entry := range p.Groups {
		if slices.Contains(groups, entry.Group) {
			return entry.Plan
		}
	}
	return ""
}

// ResolveLimits returns an account's plan, which may be "", and its effective limits. Each limit is
// the first that is set of the account's, its plan's and defaults. A plan that is no longer defined
// is skipped.
func (p Plans) ResolveLimits(a Assignment, defaults Limits) (plan string, limits Limits) {
	defaults = defaults.Or(Limits{PerMinute: config.DefaultCallsPerMinute, PerDay: config.DefaultCallsPerDay})
	for _, plan := range [...]string{a.Plan, a.GroupPlan, p.Default} {
		if planLimits, ok := p.Limits[plan]; ok {
			return plan, a.Or(planLimits).Or(defaults)
		}
	}
	return "", a.Or(defaults)
}

// An Assignment is the limits and plan that are stored for one account.
type Assignment struct {
	Limits
	Plan      string `json:"plan,omitzero"`       // set by the operator
	GroupPlan string `json:"group_plan,omitzero"` // set at each sign-in
}

// GetAssignment returns what is stored for account, without defaults.
func GetAssignment(ctx context.Context, records store.Store, account string) (Assignment, error) {
	row, err := newAssignmentTable(records).Get(ctx, account)
	if err != nil {
		return Assignment{}, fmt.Errorf("read limits of account %q: %w", account, err)
	}
	return row.Value, nil
}

// UpdateAssignment applies edit atomically. edit may run more than once.
func UpdateAssignment(ctx context.Context, records store.Store, account string, edit func(*Assignment)) error {
	err := newAssignmentTable(records).Update(ctx, account, func(row *store.Row[Assignment]) error {
		edit(&row.Value)
		row.Exists = row.Value != Assignment{}
		return nil
	})
	if err != nil {
		return fmt.Errorf("store limits of account %q: %w", account, err)
	}
	return nil
}

// SetLimits stores limits for account. An unset limit leaves the stored one unchanged.
func SetLimits(ctx context.Context, records store.Store, account string, limits Limits) error {
	return UpdateAssignment(ctx, records, account, func(a *Assignment) { a.Limits = limits.Or(a.Limits) })
}

// ListAssignedAccounts returns the accounts that have an assignment, in unspecified order.
func ListAssignedAccounts(ctx context.Context, records store.Store) (accounts []string, err error) {
	err = newAssignmentTable(records).Scan(ctx, func(account string, _ Assignment) error {
		accounts = append(accounts, account)
		return nil
	})
	return accounts, err
}

func newAssignmentTable(records store.Store) store.Table[Assignment] {
	return store.NewTable[Assignment](records, "limits")
}
