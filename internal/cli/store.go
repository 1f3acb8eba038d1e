package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v3"

	"namebeta-mcp/internal/app"
	"namebeta-mcp/internal/store"
	"namebeta-mcp/internal/store/sqlite"
)

func (e *env) newStoreCommand() *cli.Command {
	return &cli.Command{
		Name:  "store",
		Usage: "Back up or restore the embedded store, or copy it into Redis",
		Commands: []*cli.Command{{
			Name:         "backup",
			Usage:        "Write the embedded store to a new file, even while the server runs",
			ArgsUsage:    "FILE",
			ArgValidator: requireOneArgument,
			Flags:        e.cfg.StoreFlags(),
			Action:       e.runStoreBackup,
		}, {
			Name:         "restore",
			Usage:        "Replace the embedded store with a backup",
			Description:  "Stop the server first. The replaced store is kept in a subdirectory of the data directory.",
			ArgsUsage:    "FILE",
			ArgValidator: requireOneArgument,
			Flags:        e.cfg.StoreFlags(),
			Action:       e.runStoreRestore,
		}, {
			Name:        "copy",
			Usage:       "Copy the embedded store into the Redis that --redis names",
			Description: "Stop the server first, so that nothing changes during the copy. The embedded store is not modified.",
			Flags:       e.cfg.StoreFlags(),
			Action:      e.runStoreCopy,
		}},
	}
}

func (e *env) runStoreBackup(ctx context.Context, cmd *cli.Command) error {
	if e.cfg.Storage.Redis != "" {
		return usageErrorf("this backs up only the embedded store; for Redis use redis-cli --rdb FILE")
	}
	return e.withExistingSQLite(ctx, func(db *sqlite.DB) error { return db.Backup(ctx, cmd.Args().First()) })
}

func (e *env) runStoreRestore(ctx context.Context, cmd *cli.Command) error {
	if e.cfg.Storage.Redis != "" {
		return usageErrorf("this restores only the embedded store; to fill an empty Redis from a backup, restore it without --redis and run store copy")
	}
	dir, err := e.cfg.Storage.DataDir()
	if err != nil {
		return app.UsageError{Err: err}
	}
	previousDir, err := sqlite.Restore(ctx, dir, cmd.Args().First())
	if previousDir != "" {
		fmt.Fprintf(e.stdout, "The previous store is now in %s.\n", previousDir)
	}
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(e.stdout, "Restored the store in %s. Keys revoked since the backup are valid again: check key list.\n", dir)
	return err
}

func (e *env) runStoreCopy(ctx context.Context, _ *cli.Command) error {
	if e.cfg.Storage.Redis == "" {
		return usageErrorf("--redis URL is required")
	}
	return e.withExistingSQLite(ctx, func(from *sqlite.DB) error {
		to, err := app.OpenStore(ctx, e.cfg.Storage, false, e.newLogger())
		if err != nil {
			return err
		}
		defer to.Close()
		records, counters, err := store.Copy(ctx, from, to)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(e.stdout, "Copied %d records and %d counters.\n", records, counters)
		return err
	})
}

// withExistingSQLite calls use with the SQLite store, which must already exist. Otherwise a
// mistyped --data would silently back up or modify a new, empty store.
func (e *env) withExistingSQLite(ctx context.Context, use func(*sqlite.DB) error) error {
	dir, err := e.cfg.Storage.DataDir()
	if err != nil {
		return app.UsageError{Err: err}
	}
	if _, err := os.Stat(filepath.Join(dir, sqlite.FileName)); err != nil {
		return usageErrorf("no store exists in the data directory; specify the server's --data or --redis: %w", err)
	}
	db, err := sqlite.Open(ctx, dir, sqlite.Options{Log: e.newLogger()})
	if err != nil {
		return err
	}
	return errors.Join(use(db), db.Close())
}
