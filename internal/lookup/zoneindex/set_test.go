package zoneindex_test

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/domaintest"
	"namebeta-mcp/internal/lookup/zoneindex"
)

func assertOutcome(t *testing.T, set *zoneindex.Set, input string, expected zoneindex.Outcome) {
	t.Helper()
	if match := set.Lookup(domaintest.MustParse(t, input), time.Now()); match.Outcome != expected {
		t.Errorf("Lookup(%s).Outcome = %d, expected %d", input, match.Outcome, expected)
	}
}

func mustWriteFile(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
}

// runInRecentTime runs test in a synctest bubble whose clock is late enough for a serial to be Unix time.
func runInRecentTime(t *testing.T, test func(*testing.T)) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)))
		test(t)
	})
}

func TestSetFollowsItsDirectory(t *testing.T) {
	runInRecentTime(t, func(t *testing.T) {
		directory := filepath.Join(t.TempDir(), "zones")
		set, path := newTestSet(directory), filepath.Join(directory, "com.idx")
		assertOutcome(t, set, "first.com", zoneindex.Unindexed)

		importLabels(t, directory, "first")
		time.Sleep(time.Second)
		assertOutcome(t, set, "first.com", zoneindex.Hit)

		importLabels(t, directory, "second")
		time.Sleep(time.Second)
		assertOutcome(t, set, "second.com", zoneindex.Hit)
		assertOutcome(t, set, "first.com", zoneindex.Miss)

		mustWriteFile(t, path+".new", []byte("corrupt"))
		if err := os.Rename(path+".new", path); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Second)
		assertOutcome(t, set, "second.com", zoneindex.Hit)
		if states, _ := set.List(); len(states) != 1 || states[0].Err == nil || states[0].NameCount != 1 {
			t.Errorf("List() = %+v, expected the last good index and an error", states)
		}

		time.Sleep(zoneindex.MaxAge)
		assertOutcome(t, set, "second.com", zoneindex.Unindexed)

		importLabels(t, directory, "third")
		time.Sleep(time.Second)
		assertOutcome(t, set, "third.com", zoneindex.Hit)
		if err := os.Remove(path); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Second)
		assertOutcome(t, set, "third.com", zoneindex.Unindexed)
	})
}

func TestSetRejectsEveryCorruptionOfFile(t *testing.T) {
	directory := t.TempDir()
	importLabels(t, directory, "first", "second")
	path := filepath.Join(directory, "com.idx")
	original, _ := os.ReadFile(path)
	for i := range original {
		flipped := slices.Clone(original)
		flipped[i] ^= 1
		for _, data := range [][]byte{flipped, original[:i]} {
			mustWriteFile(t, path, data)
			assertOutcome(t, newTestSet(directory), "first.com", zoneindex.Unindexed)
		}
	}
	mustWriteFile(t, filepath.Join(directory, "net.idx"), original)
	original[8]++
	mustWriteFile(t, path, original)
	states, _ := newTestSet(directory).List()
	for i, expected := range []string{"format version is 2", "renamed"} {
		if err := states[i].Err; err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("List()[%d].Err = %v, expected %q", i, err, expected)
		}
	}
}

func TestSetSurvivesWriteInPlace(t *testing.T) {
	for description, overwrite := range map[string]func(original []byte) []byte{
		"emptied":     func([]byte) []byte { return nil },
		"halved":      func(original []byte) []byte { return original[:len(original)/2] },
		"overwritten": func(original []byte) []byte { return slices.Repeat([]byte{0x7f, 1, 0xff}, len(original)/3+1) },
	} {
		t.Run(description, func(t *testing.T) {
			runInRecentTime(t, func(t *testing.T) {
				directory, labels := t.TempDir(), generateLabels(5000)
				importLabels(t, directory, labels...)
				set, path := newTestSet(directory), filepath.Join(directory, "com.idx")
				assertOutcome(t, set, "kettle1.com", zoneindex.Hit)
				original, _ := os.ReadFile(path)
				mustWriteFile(t, path, overwrite(original))
				for _, label := range labels {
					if match := set.Lookup(domaintest.MustParse(t, "free"+label+".com"), time.Now()); match.Outcome == zoneindex.Hit {
						t.Fatalf("Lookup(free%s.com) = %+v", label, match)
					}
				}
				time.Sleep(time.Second)
				_, _ = set.List()
				assertOutcome(t, set, "kettle1.com", zoneindex.Unindexed)

				mustWriteFile(t, path, original)
				time.Sleep(2 * time.Minute)
				assertOutcome(t, set, "kettle1.com", zoneindex.Hit)
			})
		})
	}
}

func TestLookupsContinueDuringSwaps(t *testing.T) {
	directory := t.TempDir()
	importLabels(t, directory, "kettle")
	set, name := newTestSet(directory), domaintest.MustParse(t, "kettle.com")
	ctx, cancel := context.WithCancel(t.Context())
	var group sync.WaitGroup
	for range 2 {
		group.Go(func() {
			// Each step of the clock makes the set examine the file again.
			for step := 0; ctx.Err() == nil; step++ {
				if match := set.Lookup(name, time.Now().Add(time.Duration(step%100_000)*time.Second)); match.Outcome != zoneindex.Hit {
					t.Errorf("Lookup() = %+v during a swap", match)
					return
				}
				time.Sleep(100 * time.Microsecond)
			}
		})
	}
	for range 10 {
		importLabels(t, directory, "kettle")
		runtime.GC() // unmaps the replaced indexes
	}
	cancel()
	group.Wait()
}

func TestLookupAllEqualsLookupAcrossSuffixesAndBatches(t *testing.T) {
	directory := t.TempDir()
	importLabels(t, directory, generateLabels(60)...)
	var names []domain.Name
	for i, label := range generateLabels(100) {
		if names = append(names, domaintest.MustParse(t, label+".com")); i%37 == 0 {
			names = append(names, domaintest.MustParse(t, label+".net"))
		}
	}
	set, matches := newTestSet(directory), slices.Repeat([]zoneindex.Match{{Outcome: zoneindex.Hit}}, len(names))
	set.LookupAll(names, time.Now(), matches)
	for i, name := range names {
		if expected := set.Lookup(name, time.Now()); matches[i] != expected {
			t.Errorf("the match of %s is %+v, expected %+v", name, matches[i], expected)
		}
	}
}
