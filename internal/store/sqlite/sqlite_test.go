package sqlite_test

import (
	"database/sql"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"namebeta-mcp/auth"
	"namebeta-mcp/internal/store"
	"namebeta-mcp/internal/store/sqlite"
	"namebeta-mcp/internal/store/storetest"
	"namebeta-mcp/quota"
)

func openRaw(t *testing.T, dir string) *sql.DB {
	db, err := sql.Open("sqlite", filepath.Join(dir, sqlite.FileName)+"?_pragma=busy_timeout(10000)")
	storetest.RequireNoError(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

func TestFormat1OpensWhole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // Its clock starts at the fixture's time.
		ctx, dir := t.Context(), t.TempDir()
		script, err := os.ReadFile("testdata/format1.sql")
		storetest.RequireNoError(t, err)
		_, err = openRaw(t, dir).Exec(string(script))
		storetest.RequireNoError(t, err)

		db := storetest.OpenSQLite(t, dir)
		keys := auth.NewKeys(db.Records())
		if _, err := keys.Verify(ctx, "nbk_bbbbbbbbbbbb_fixture"); err == nil {
			t.Error("the revoked key works")
		}
		principal, err := keys.Verify(ctx, "nbk_aaaaaaaaaaaa_fixture")
		storetest.RequireNoError(t, err)
		reservation, _ := quota.NewLimiter(db.Records(), db.Counters(), quota.Options{}).ReserveQuota(ctx, principal.Account, 1)
		h := http.Header{}
		reservation.SetHeaders(h)
		if actual := h.Get("RateLimit"); actual != `"minute";r=7;t=60, "day";r=59;t=86400` {
			t.Errorf("RateLimit: %s", actual)
		}
	})
}

func TestNewerFormatIsRejected(t *testing.T) {
	dir := t.TempDir()
	_, err := openRaw(t, dir).Exec("PRAGMA user_version = 99")
	storetest.RequireNoError(t, err)
	if _, err := sqlite.Open(t.Context(), dir, sqlite.Options{}); err == nil || !strings.Contains(err.Error(), "format 99") {
		t.Errorf("Open = %v, expected the format named", err)
	}
}

func TestCountersAreFlushedAndSwept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		db, raw := storetest.OpenSQLite(t, dir), openRaw(t, dir)
		storetest.RequireNoError(t, store.NewTable[int](db.Counters(), "t").Put(t.Context(), "x", 1, time.Now().Add(time.Second)))
		for _, step := range []struct {
			wait time.Duration
			rows int
		}{{0, 0}, {time.Second / 2, 1}, {2 * time.Second, 0}} {
			time.Sleep(step.wait)
			var rows int
			storetest.RequireNoError(t, raw.QueryRow("SELECT count(*) FROM counters").Scan(&rows))
			if rows != step.rows {
				t.Errorf("%d rows after another %v, expected %d", rows, step.wait, step.rows)
			}
		}
	})
}

func TestDataDirectoryIsExclusivePrivateAndBackedUp(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix modes and file names")
	}
	ctx, dir := t.Context(), filepath.Join(t.TempDir(), "a b?c#d%20e")
	server, err := sqlite.Open(ctx, dir, sqlite.Options{Exclusive: true})
	storetest.RequireNoError(t, err)
	if _, err := sqlite.Open(ctx, dir, sqlite.Options{Exclusive: true}); !errors.Is(err, sqlite.ErrInUse) {
		t.Errorf("a second Open returned %v, expected ErrInUse", err)
	}
	command := storetest.OpenSQLite(t, dir)
	storetest.RequireNoError(t, storetest.Put(ctx, command.Records(), "key", "made"))
	storetest.RequireNoError(t, storetest.Put(ctx, server.Counters(), "usage", "3"))
	storetest.RequireNoError(t, server.Close())

	restored := t.TempDir()
	backup := filepath.Join(restored, sqlite.FileName)
	storetest.RequireNoError(t, command.Backup(ctx, backup))
	if err := command.Backup(ctx, backup); !errors.Is(err, fs.ErrExist) {
		t.Errorf("a second Backup = %v, expected ErrExist", err)
	}
	for _, path := range []string{dir, backup, filepath.Join(dir, sqlite.FileName), filepath.Join(dir, sqlite.FileName+"-wal")} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is not private: %v", path, err)
		}
	}
	db := storetest.OpenSQLite(t, restored)
	if storetest.Dump(t, db.Records(), "")["key"] != "made" || storetest.Dump(t, db.Counters(), "")["usage"] != "3" {
		t.Error("the backup lacks the record or the counter")
	}
}
