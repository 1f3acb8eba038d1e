package cli

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"namebeta-mcp/auth"
	"namebeta-mcp/internal/app"
	"namebeta-mcp/internal/cli/directory"
	"namebeta-mcp/internal/cli/terminal"
	"namebeta-mcp/internal/store"
	"namebeta-mcp/internal/store/sqlite"
)

func (e *env) newAccountCommand() *cli.Command {
	newSubcommand := func(name, usage string, run func(context.Context, *directory.Directory, string) error) *cli.Command {
		return &cli.Command{Name: name, Usage: usage, ArgsUsage: "ACCOUNT", ArgValidator: requireOneArgument, Flags: e.cfg.StoreFlags(),
			Action: e.withDirectory(func(ctx context.Context, cmd *cli.Command, d *directory.Directory) error {
				if err := requireKnownAccount(ctx, d, cmd.Args().First(), ""); err != nil {
					return err
				}
				return run(ctx, d, cmd.Args().First())
			})}
	}
	return &cli.Command{
		Name:        "account",
		Usage:       "List, suspend and delete accounts",
		Description: "These work while the server runs, and take effect within five seconds.",
		Commands: []*cli.Command{
			{Name: "list", Usage: "List the accounts, with their limits and usage", Flags: e.newListFlags(), Action: e.withDirectory(e.runAccountList)},
			newSubcommand("suspend", "Refuse an account's keys, tokens and sign-ins", func(ctx context.Context, d *directory.Directory, name string) error {
				return d.SetSuspended(ctx, name, true)
			}),
			newSubcommand("resume", "End an account's suspension", func(ctx context.Context, d *directory.Directory, name string) error {
				return d.SetSuspended(ctx, name, false)
			}),
			newSubcommand("delete", "Delete an account with its keys, grants, limits and usage", func(ctx context.Context, d *directory.Directory, name string) error {
				return d.Delete(ctx, name)
			}),
		},
	}
}

func (e *env) newListFlags() []cli.Flag {
	return append(e.cfg.StoreFlags(), &cli.BoolFlag{Name: "json", Usage: "Print JSON."})
}

func (e *env) runAccountList(ctx context.Context, cmd *cli.Command, d *directory.Directory) error {
	names, err := d.ListNames(ctx)
	if err != nil {
		return err
	}
	summaries := make([]directory.Summary, len(names))
	table := newTextTable("ACCOUNT", "NAME", "E-MAIL", "PLAN", "PER MINUTE", "PER DAY", "TODAY", "30 DAYS", "LAST USED", "STATUS")
	for i, name := range names {
		if summaries[i], err = d.Summarize(ctx, name); err != nil {
			return err
		}
		s, lastUsed := summaries[i], "never"
		if s.LastUsed != nil {
			lastUsed = formatTimestamp(*s.LastUsed)
		}
		appendTextRow(&table, s.Account, s.DisplayName, s.Email, s.Plan, s.PerMinute.String(), s.PerDay.String(),
			strconv.FormatInt(s.UsedToday, 10), strconv.FormatInt(s.Used30Days, 10), lastUsed, describeAccountStatus(s))
	}
	return e.printResult(cmd, map[string][]directory.Summary{"accounts": summaries}, func() error { return table.Write(e.stdout) })
}

func describeAccountStatus(s directory.Summary) string {
	switch {
	case s.IsSuspended:
		return "suspended"
	case !s.LastSignIn.IsZero() && time.Since(s.LastSignIn) >= auth.SignInValidity:
		return "lapsed"
	}
	return ""
}

// requireKnownAccount returns a usage error, ending in hint, for an account that d has never seen.
// A change to such an account would affect nobody.
func requireKnownAccount(ctx context.Context, d *directory.Directory, name, hint string) error {
	names, err := d.ListNames(ctx)
	if err != nil || slices.Contains(names, name) {
		return err
	}
	accounts, err := d.Accounts.List(ctx)
	if err != nil {
		return err
	}
	for _, account := range accounts {
		if name != "" && strings.EqualFold(account.Email, name) {
			return usageErrorf("there is no account %q; that address belongs to the account %s", name, account.Name)
		}
	}
	return usageErrorf("there is no account %q; account list shows the names%s", name, hint)
}

// A directoryAction is a command that works on the accounts of a store.
type directoryAction func(context.Context, *cli.Command, *directory.Directory) error

// withDirectory requires the SQLite store to exist, unless the store is Redis.
func (e *env) withDirectory(action directoryAction) cli.ActionFunc {
	return func(ctx context.Context, cmd *cli.Command) error {
		if e.cfg.Storage.Redis != "" {
			return e.withDirectoryCreatingStore(action)(ctx, cmd)
		}
		return e.withExistingSQLite(ctx, func(db *sqlite.DB) error { return e.runDirectoryAction(ctx, cmd, db, action) })
	}
}

// withDirectoryCreatingStore creates the SQLite store if it does not exist.
func (e *env) withDirectoryCreatingStore(action directoryAction) cli.ActionFunc {
	return func(ctx context.Context, cmd *cli.Command) error {
		db, err := app.OpenStore(ctx, e.cfg.Storage, false, e.newLogger())
		if err != nil {
			return err
		}
		return errors.Join(e.runDirectoryAction(ctx, cmd, db, action), db.Close())
	}
}

func (e *env) runDirectoryAction(ctx context.Context, cmd *cli.Command, db store.Backend, action directoryAction) error {
	d, err := directory.Open(ctx, db)
	if err != nil {
		return err
	}
	if e.cfg.Plans.Limits != nil {
		d.Settings.Plans = app.ConvertPlans(e.cfg.Plans)
	}
	return action(ctx, cmd, d)
}

func newTextTable(titles ...string) (table terminal.Table) {
	for _, title := range titles {
		table.Columns = append(table.Columns, terminal.Column{Title: title})
	}
	return table
}

func appendTextRow(table *terminal.Table, texts ...string) {
	row := make([]terminal.Cell, len(texts))
	for i, text := range texts {
		row[i].Text = text
	}
	table.Rows = append(table.Rows, row)
}

// formatTimestamp returns "" for the zero time.
func formatTimestamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}
