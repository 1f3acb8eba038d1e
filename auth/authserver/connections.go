package authserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"namebeta-mcp/internal/store"
)

// ErrNoConnection means that the account has no grant with the given ID.
var ErrNoConnection = errors.New("no such connection")

// A Connection is the public part of a grant: a host that can call tools for an account.
type Connection struct {
	ID             string
	ClientName     string // chosen by the client, and not verified
	RedirectTarget string
	KeyID          string    // the access key that approved it, if any
	Created        time.Time // zero if unknown
}

// Connections lists and revokes grants by account.
type Connections struct{ grants store.Table[grant] }

// NewConnections returns the connections held in records.
func NewConnections(records store.Store) Connections { return Connections{newGrantTable(records)} }

func newGrantTable(records store.Store) store.Table[grant] {
	return store.NewTable[grant](records, "oauth-grant")
}

// List returns the connections of account, oldest first, including those whose key is no longer active.
func (c Connections) List(ctx context.Context, account string) (connections []Connection, err error) {
	err = c.grants.Scan(ctx, func(id string, g grant) error {
		if g.Account != account || !g.isRedeemed() {
			return nil
		}
		redirectURL, err := url.Parse(g.RedirectURI)
		if err == nil {
			connections = append(connections, Connection{id, g.ClientName, formatRedirectTarget(redirectURL), g.KeyID, g.Created})
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("list grants: %w", err)
	}
	slices.SortFunc(connections, func(a, b Connection) int { return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID)) })
	return connections, nil
}

// Revoke ends the connection with id, or returns [ErrNoConnection] unless it belongs to account.
func (c Connections) Revoke(ctx context.Context, account, id string) error {
	if !isGeneratedID(id) {
		return ErrNoConnection
	}
	return c.grants.Update(ctx, id, func(row *store.Row[grant]) error {
		if !row.Exists || row.Value.Account != account {
			return ErrNoConnection
		}
		row.Exists = false
		return nil
	})
}

// RevokeAll deletes every grant of account, including those whose code is not yet redeemed.
func (c Connections) RevokeAll(ctx context.Context, account string) error {
	return c.grants.Scan(ctx, func(id string, g grant) error {
		if g.Account != account {
			return nil
		}
		return c.grants.Delete(ctx, id)
	})
}
