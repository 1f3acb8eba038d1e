package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"modernc.org/sqlite"
)

// Restore replaces the database in dir with the backup at backupPath. It fails with [ErrInUse]
// while a server runs, and changes nothing unless the backup is intact. The replaced database
// is moved to previousDir, which is "" if there was none.
func Restore(ctx context.Context, dir, backupPath string) (previousDir string, err error) {
	if previousDir, err = restoreDatabase(ctx, dir, backupPath); err != nil {
		return previousDir, fmt.Errorf("restoring %s into %s: %w", backupPath, dir, err)
	}
	return previousDir, nil
}

func restoreDatabase(ctx context.Context, dir, backupPath string) (previousDir string, err error) {
	if _, err := os.Stat(backupPath); err != nil {
		return "", err
	}
	if err := makePrivateDir(dir); err != nil {
		return "", err
	}
	serverLock := newServerLock(dir)
	if err := acquireServerLock(serverLock); err != nil {
		return "", err
	}
	defer serverLock.Close()

	err = writeAtomically(filepath.Join(dir, FileName), func(partialPath string) error {
		if err := copyBackup(ctx, backupPath, partialPath); err != nil {
			return err
		}
		previousDir, err = moveDatabaseAside(dir)
		return err
	})
	return previousDir, err
}

// copyBackup validates the backup at backupPath, and copies it to the empty file at destination.
func copyBackup(ctx context.Context, backupPath, destination string) error {
	backupPath, err := filepath.Abs(backupPath)
	if err != nil {
		return err
	}
	connector, err := sqlite.NewConnector(buildFileURI(filepath.ToSlash(backupPath)) + "&mode=ro")
	if err != nil {
		return err
	}
	backup := openPool(connector, 1)
	defer backup.Close()

	var integrity string
	// The subquery rejects an empty file and another program's database.
	const query = "SELECT integrity_check FROM pragma_integrity_check WHERE (SELECT count(expires) FROM records) >= 0"
	if err := backup.QueryRowContext(ctx, query).Scan(&integrity); err != nil {
		return fmt.Errorf("the file is not an intact backup: %w", err)
	}
	if integrity != "ok" {
		return fmt.Errorf("the file is not an intact backup: %s", integrity)
	}
	if _, err := readFormat(ctx, backup); err != nil {
		return err
	}
	_, err = backup.ExecContext(ctx, "VACUUM INTO ?", destination)
	return err
}

// moveDatabaseAside moves the database into a new subdirectory of dir, with its journal files,
// which SQLite would otherwise apply to the restored database. It returns "" if there are no files.
func moveDatabaseAside(dir string) (previousDir string, err error) {
	for _, name := range []string{FileName, FileName + "-wal", FileName + "-shm", FileName + "-journal"} {
		if _, err := os.Lstat(filepath.Join(dir, name)); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if previousDir == "" {
			if previousDir, err = os.MkdirTemp(dir, "before-restore-"); err != nil {
				return "", err
			}
		}
		if err := os.Rename(filepath.Join(dir, name), filepath.Join(previousDir, name)); err != nil {
			return previousDir, err
		}
	}
	return previousDir, nil
}
