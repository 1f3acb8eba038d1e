package sqlite_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"namebeta-mcp/internal/store/sqlite"
	"namebeta-mcp/internal/store/storetest"
)

// newChildCommand returns a command that runs the current test again, with childDir set.
func newChildCommand(t *testing.T, dir string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(cmd.Environ(), "SQLITE_TEST_DIR="+dir)
	return cmd
}

var childDir = os.Getenv("SQLITE_TEST_DIR")

func assertIntegrity(t *testing.T, dir string) {
	var result string
	storetest.RequireNoError(t, openRaw(t, dir).QueryRow("PRAGMA integrity_check").Scan(&result))
	if result != "ok" {
		t.Errorf("integrity_check: %s", result)
	}
}

func TestKillLosesNoRecord(t *testing.T) {
	ctx := t.Context()
	if childDir != "" {
		db, err := sqlite.Open(ctx, childDir, sqlite.Options{Exclusive: true})
		storetest.RequireNoError(t, err)
		for {
			n, err := storetest.Increment(ctx, db.Records(), "n")
			storetest.RequireNoError(t, err)
			storetest.RequireNoError(t, storetest.Put(ctx, db.Counters(), "n", strconv.Itoa(n)))
			fmt.Println(n)
		}
	}

	dir := t.TempDir()
	for round := range 50 {
		child := newChildCommand(t, dir)
		out, err := child.StdoutPipe()
		storetest.RequireNoError(t, err)
		storetest.RequireNoError(t, child.Start())
		var acked, ackedBeforeFlush int
		for lines := bufio.NewScanner(out); lines.Scan(); {
			first := acked == 0
			acked, err = strconv.Atoi(lines.Text())
			storetest.RequireNoError(t, err)
			if first {
				killDelay := time.Duration(round) * time.Millisecond
				if round == 0 {
					killDelay, ackedBeforeFlush = 2*time.Second, acked
				}
				time.AfterFunc(killDelay, func() { _ = child.Process.Kill() })
			}
		}
		_ = child.Wait() // It reports the kill.

		db, err := sqlite.Open(ctx, dir, sqlite.Options{Exclusive: true})
		storetest.RequireNoError(t, err)
		record, _ := strconv.Atoi(storetest.Dump(t, db.Records(), "")["n"])
		counter, _ := strconv.Atoi(storetest.Dump(t, db.Counters(), "")["n"])
		if acked == 0 || record < acked || counter < ackedBeforeFlush {
			t.Errorf("round %d: record %d and counter %d, expected %d and %d or more", round, record, counter, acked, ackedBeforeFlush)
		}
		storetest.RequireNoError(t, db.Close())
	}
	assertIntegrity(t, dir)
}

// A limit on file size simulates a full disk. It applies to the whole process, hence the child.
func TestFullDisk(t *testing.T) {
	if childDir == "" {
		dir := t.TempDir()
		if out, err := newChildCommand(t, dir).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		assertIntegrity(t, dir)
		if actual := storetest.Dump(t, storetest.OpenSQLite(t, dir).Counters(), "")["usage"]; actual != "7" {
			t.Errorf("usage counted on the full disk is %q, expected 7", actual)
		}
		return
	}

	ctx, db := t.Context(), storetest.OpenSQLite(t, childDir)
	var originalLimit syscall.Rlimit
	storetest.RequireNoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &originalLimit))
	storetest.RequireNoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 256 << 10, Max: originalLimit.Max}))
	stored := 0
	for storetest.Put(ctx, db.Records(), strconv.Itoa(stored), strings.Repeat("x", 500)) == nil {
		stored++
	}
	storetest.RequireNoError(t, storetest.Put(ctx, db.Counters(), "usage", "7"))
	if actual := len(storetest.Dump(t, db.Records(), "")); actual != stored || actual == 0 {
		t.Errorf("%d records are readable, expected %d", actual, stored)
	}
	storetest.RequireNoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &originalLimit))
	storetest.RequireNoError(t, storetest.Put(ctx, db.Records(), "after", "x"))
}
