package sqlite_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"namebeta-mcp/internal/store/sqlite"
	"namebeta-mcp/internal/store/storetest"
)

func TestRestoreRejectsDamagedBackupAndChangesNothing(t *testing.T) {
	ctx, dir, path := t.Context(), t.TempDir(), filepath.Join(t.TempDir(), "backup 100%.db")
	db := storetest.OpenSQLite(t, dir)
	storetest.RequireNoError(t, storetest.Put(ctx, db.Records(), "key", strings.Repeat("a", 20_000)))
	storetest.RequireNoError(t, db.Backup(ctx, path))
	backup, err := os.ReadFile(path)
	storetest.RequireNoError(t, err)
	if _, err := sqlite.Restore(ctx, filepath.Join(t.TempDir(), "new"), path); err != nil {
		t.Fatalf("Restore of an intact backup = %v", err)
	}

	const userVersionOffset = 63
	for name, content := range map[string][]byte{
		"empty":        {},
		"text":         []byte(strings.Repeat("junk", 500)),
		"truncated":    backup[:len(backup)-4096],
		"zeroed":       slices.Concat(backup[:len(backup)-12288], make([]byte, 12288)),
		"newer format": slices.Concat(backup[:userVersionOffset], []byte{99}, backup[userVersionOffset+1:]),
	} {
		storetest.RequireNoError(t, os.WriteFile(path, content, 0o600))
		if previousDir, err := sqlite.Restore(ctx, dir, path); err == nil || previousDir != "" {
			t.Errorf("%s: Restore = %q, %v; expected an error", name, previousDir, err)
		}
	}
	storetest.RequireNoError(t, db.CheckHealth(ctx))
}
