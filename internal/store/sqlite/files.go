package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

func makePrivateDir(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	// A non-empty directory may be shared, so its mode is left unchanged, and a mounted
	// volume may reject chmod. The files are private in either case.
	if entries, err := os.ReadDir(dir); err == nil && len(entries) == 0 {
		_ = os.Chmod(dir, 0o700)
	}
	return nil
}

// makePrivateFile also covers the WAL files: SQLite gives them the database's mode.
func makePrivateFile(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		// Only a new file is opened: closing one drops the process's locks on it.
		return os.WriteFile(path, nil, 0o600)
	case err == nil && info.Mode().Perm()&0o077 != 0:
		return os.Chmod(path, 0o600)
	}
	return err
}

// Backup writes a consistent snapshot to a new private file at path, without blocking other
// processes. [Restore] reads it.
func (db *DB) Backup(ctx context.Context, path string) error {
	if err := db.backup(ctx, path); err != nil {
		return fmt.Errorf("backing up to %s: %w", path, err)
	}
	return nil
}

func (db *DB) backup(ctx context.Context, path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fs.ErrExist
	}
	if err := db.counters.flush(ctx); err != nil {
		return err
	}
	return writeAtomically(path, func(partialPath string) error {
		_, err := db.reader.ExecContext(ctx, "VACUUM INTO ?", partialPath)
		return err
	})
}

// writeAtomically calls write with the absolute path of a new, empty, private file, and then
// renames that file to path, which so never holds a partial database.
func writeAtomically(path string, write func(partialPath string) error) error {
	// SQLite would read a relative path that starts with "file:" as a URI.
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	partial, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".partial-*")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	if err := errors.Join(write(partial.Name()), partial.Sync(), partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), path)
}
