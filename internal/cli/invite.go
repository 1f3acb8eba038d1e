package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v3"

	"namebeta-mcp/auth"
	"namebeta-mcp/internal/app"
	"namebeta-mcp/internal/cli/directory"
	"namebeta-mcp/internal/web/account"
)

const defaultInvitationLifetime = "7d"

func (e *env) newInviteCommand() *cli.Command {
	return &cli.Command{
		Name:  "invite",
		Usage: "Manage links with which people get their own access key",
		Commands: []*cli.Command{{
			Name:        "create",
			Usage:       "Print a single-use link that expires",
			Description: "Without ACCOUNT, the link is for a new account with a generated name.",
			ArgsUsage:   "[ACCOUNT]",
			Flags:       append(e.cfg.InviteFlags(), newPlanFlag(), newExpiresFlag(defaultInvitationLifetime)),
			Action:      e.withDirectory(e.runInviteCreate),
		}, {
			Name:   "list",
			Usage:  "List the invitations that are neither used nor expired",
			Flags:  e.newListFlags(),
			Action: e.withDirectory(e.runInviteList),
		}, {
			Name:         "revoke",
			Usage:        "Revoke an invitation",
			ArgsUsage:    "ID",
			ArgValidator: requireOneArgument,
			Flags:        e.cfg.StoreFlags(),
			Action:       e.withDirectory(runInviteRevoke),
		}},
	}
}

func (e *env) runInviteCreate(ctx context.Context, cmd *cli.Command, d *directory.Directory) error {
	if cmd.NArg() > 1 {
		return requireOneArgument(ctx, cmd)
	}
	name := cmp.Or(cmd.Args().First(), "user-"+strings.ToLower(rand.Text()[:10]))
	expires, err := getExpiry(cmd)
	if err := errors.Join(err, auth.ValidateLocalAccount(name)); err != nil {
		return app.UsageError{Err: err}
	}
	publicURL := d.Settings.PublicURL
	if e.cfg.Address.PublicURL != nil {
		publicURL = e.cfg.Address.PublicURL.String()
	}
	if publicURL == "" {
		return usageErrorf("no server has published its URL in this store; start the server first, or set --public-url")
	}
	if err := e.assignLimits(ctx, cmd, d, name); err != nil {
		return err
	}
	secret, err := d.Invitations.Create(ctx, name, expires)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(e.stdout, publicURL+account.InvitationPath+secret)
	return err
}

func (e *env) runInviteList(ctx context.Context, cmd *cli.Command, d *directory.Directory) error {
	invitations, err := d.Invitations.List(ctx)
	if err != nil {
		return err
	}
	table := newTextTable("ID", "ACCOUNT", "CREATED", "EXPIRES")
	for _, invitation := range invitations {
		appendTextRow(&table, invitation.ID, invitation.Account, formatTimestamp(invitation.Created), formatTimestamp(invitation.Expires))
	}
	return e.printResult(cmd, map[string][]auth.Invitation{"invitations": invitations}, func() error { return table.Write(e.stdout) })
}

func runInviteRevoke(ctx context.Context, cmd *cli.Command, d *directory.Directory) error {
	err := d.Invitations.Revoke(ctx, cmd.Args().First())
	if errors.Is(err, auth.ErrNoInvitation) {
		return usageErrorf("%w; invite list shows the ids", err)
	}
	return err
}
