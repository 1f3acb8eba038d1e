package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/urfave/cli/v3"

	"namebeta-mcp/auth"
	"namebeta-mcp/auth/authserver"
	"namebeta-mcp/internal/app"
	"namebeta-mcp/internal/cli/directory"
	"namebeta-mcp/internal/config"
	"namebeta-mcp/quota"
)

func (e *env) newKeyCommand() *cli.Command {
	return &cli.Command{
		Name:        "key",
		Usage:       "Manage access keys and their accounts' limits",
		Description: "These work while the server runs, and take effect within five seconds.",
		Commands: []*cli.Command{{
			Name:         "create",
			Usage:        "Print a new access key for an account",
			ArgsUsage:    "ACCOUNT",
			ArgValidator: requireAccountArgument(auth.ValidateLocalAccount),
			Flags: append(e.cfg.AccountFlags(), newPlanFlag(), newExpiresFlag(""),
				&cli.StringFlag{Name: "label", Usage: "`TEXT` that says what the key is for."}),
			Action: e.withDirectoryCreatingStore(e.runKeyCreate),
		}, {
			Name:   "list",
			Usage:  "List the active keys, and their accounts' own limits",
			Flags:  e.newListFlags(),
			Action: e.withDirectory(e.runKeyList),
		}, {
			Name:      "label",
			Usage:     "Change a key's label",
			ArgsUsage: "ID-OR-KEY TEXT",
			Flags:     e.cfg.StoreFlags(),
			Action:    e.withDirectory(runKeyLabel),
		}, {
			Name:         "revoke",
			Usage:        "Revoke a key, and every key and OAuth grant made with it",
			ArgsUsage:    "ID-OR-KEY",
			ArgValidator: requireOneArgument,
			Flags:        e.cfg.StoreFlags(),
			Action:       e.withDirectory(runKeyRevoke),
		}, {
			Name:         "limit",
			Usage:        "Change an account's plan or limits",
			ArgsUsage:    "ACCOUNT",
			ArgValidator: requireAccountArgument(auth.ValidateAccount),
			Flags: append(e.cfg.AccountFlags(), newPlanFlag(),
				&cli.BoolFlag{Name: "create", Usage: "Accept an account that the store has never seen."}),
			Action: e.withDirectory(e.runKeyLimit),
		}, {
			Name:   "rotate-signing",
			Usage:  "Sign OAuth tokens with a new key; issued tokens stay valid until they expire",
			Flags:  e.cfg.StoreFlags(),
			Action: e.withDirectory(e.runKeyRotateSigning),
		}},
	}
}

// requireAccountArgument returns the ArgValidator of a command whose one argument is an account name.
func requireAccountArgument(validate func(name string) error) func(context.Context, *cli.Command) error {
	return func(ctx context.Context, cmd *cli.Command) error {
		return cmp.Or(requireOneArgument(ctx, cmd), validate(cmd.Args().First()))
	}
}

func (e *env) runKeyCreate(ctx context.Context, cmd *cli.Command, d *directory.Directory) error {
	expires, err := getExpiry(cmd)
	if err != nil {
		return err
	}
	// The limits are stored first, so the key is never valid without them.
	account := cmd.Args().First()
	if err := e.assignLimits(ctx, cmd, d, account); err != nil {
		return err
	}
	secret, _, err := d.Keys.Create(ctx, account, auth.KeyOptions{Label: cmd.String("label"), Expires: expires})
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(e.stdout, secret)
	return err
}

func (e *env) runKeyLimit(ctx context.Context, cmd *cli.Command, d *directory.Directory) error {
	if e.cfg.AccountLimits == (config.Limits{}) && cmd.String("plan") == "" {
		return usageErrorf("specify --plan, --per-minute or --per-day")
	}
	account := cmd.Args().First()
	if !cmd.Bool("create") {
		if err := requireKnownAccount(ctx, d, account, ", and --create adds one"); err != nil {
			return err
		}
	}
	if err := e.assignLimits(ctx, cmd, d, account); err != nil {
		return err
	}
	// The record keeps the account known after its limits are reset to the defaults.
	return d.Accounts.Update(ctx, account, func(*auth.Account) {})
}

// A keyRow is one row of the key list.
type keyRow struct {
	auth.Key
	PerMinute directory.Limit `json:"per_minute"`
	PerDay    directory.Limit `json:"per_day"`
}

func (e *env) runKeyList(ctx context.Context, cmd *cli.Command, d *directory.Directory) error {
	keys, err := d.Keys.List(ctx)
	if err != nil {
		return err
	}
	rows := make([]keyRow, len(keys))
	table := newTextTable("ID", "ACCOUNT", "CREATED", "PER MINUTE", "PER DAY", "EXPIRES", "MADE WITH", "LABEL")
	for i, key := range keys {
		own, err := quota.GetAssignment(ctx, d.Records, key.Account)
		if err != nil {
			return err
		}
		rows[i] = keyRow{key, directory.Limit{Limit: own.PerMinute}, directory.Limit{Limit: own.PerDay}}
		appendTextRow(&table, key.ID, key.Account, formatTimestamp(key.Created), own.PerMinute.String(), own.PerDay.String(),
			formatTimestamp(key.Expires), key.ParentID, key.Label)
	}
	return e.printResult(cmd, map[string][]keyRow{"keys": rows}, func() error { return table.Write(e.stdout) })
}

func runKeyLabel(ctx context.Context, cmd *cli.Command, d *directory.Directory) error {
	if cmd.NArg() != 2 {
		return usageErrorf("usage: %s [options] %s", cmd.FullName(), cmd.ArgsUsage)
	}
	return explainUnknownKey(d.Keys.SetLabel(ctx, cmd.Args().First(), cmd.Args().Get(1)))
}

func runKeyRevoke(ctx context.Context, cmd *cli.Command, d *directory.Directory) error {
	return explainUnknownKey(d.Keys.Revoke(ctx, cmd.Args().First()))
}

func explainUnknownKey(err error) error {
	if errors.Is(err, auth.ErrNoKey) {
		return app.UsageError{Err: fmt.Errorf("%w; key list shows the ids", err)}
	}
	return err
}

func (e *env) runKeyRotateSigning(ctx context.Context, _ *cli.Command, d *directory.Directory) error {
	id, err := authserver.RotateSigningKey(ctx, d.Records)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(e.stdout, "Tokens are now signed with key %s.\n", id)
	return err
}
