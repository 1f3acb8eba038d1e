package zoneindex_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"namebeta-mcp/internal/domain/domaintest"
	"namebeta-mcp/internal/lookup/aftermarket"
	"namebeta-mcp/internal/lookup/zoneindex"
	"namebeta-mcp/internal/lookup/zoneindex/zonetest"
)

func newTestSet(directory string) *zoneindex.Set {
	return zoneindex.NewSet(directory, slog.New(slog.DiscardHandler))
}

func importText(t *testing.T, directory, zone string, options zoneindex.ImportOptions) (zoneindex.Info, error) {
	t.Helper()
	importer, err := zoneindex.OpenImporter(t.Context(), directory)
	if err != nil {
		t.Fatal(err)
	}
	defer importer.Close()
	return importer.Import(t.Context(), strings.NewReader(zone), options)
}

func importLabels(t *testing.T, directory string, labels ...string) {
	t.Helper()
	zonetest.Import(t, directory, strings.NewReader(zonetest.FormatZone("com", time.Now().Unix(), labels...)), zoneindex.ImportOptions{})
}

func generateLabels(count int) []string {
	labels := make([]string, count)
	for i := range labels {
		labels[i] = fmt.Sprint("kettle", i)
	}
	return labels
}

func compressText(text string) string {
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	fmt.Fprint(writer, text)
	writer.Close()
	return compressed.String()
}

var testSOA = zonetest.FormatSOA("com", time.Now().Unix())

// testZone has unordered and repeated records, and owners that are not delegated names.
var testZone = testSOA + `com.	172800	in	ns	a.gtld-servers.net.
a-b.com.	172800	in	ns	ns1.sedoparking.com.
sale.com.	172800	in	ns	ns1.afternic.com.
sale.com.	172800	in	ns	ns.invalid.
a.com.	172800	in	ns	ns.invalid.
glue.com.	172800	in	a	192.0.2.1
ns1.orphan.com.	172800	in	a	192.0.2.1
deep.sub.com.	172800	in	ns	ns.invalid.
other.net.	172800	in	ns	ns.invalid.
0p9mhaveqvm6t7vbl5lop2u3t2rp3tom.com.	900	in	nsec3	1 1 0 - 0p9mhaveqvm6t7vbl5lop2u3t2rp3ton ns
signed.com.	900	in	rrsig	ns 8 2 900 20270101000000 20260101000000 1 com. abcd
a-b.com.	172800	in	ns	ns1.pendingrenewaldeletion.com.
` + testSOA

func TestImportIndexesOnlyDelegatedNames(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(testZone)
	for variant, zone := range map[string]string{
		"plain":            testZone,
		"gzip":             compressText(testZone),
		"multistream gzip": compressText(testZone[:200]) + compressText(testZone[200:]),
		"CRLF and BOM":     "\ufeff" + strings.ReplaceAll(testZone, "\n", "\r\n"),
		"UTF-16":           utf16,
		"no final newline": strings.TrimSuffix(testZone, "\n"),
		"dig":              "\n; <<>> DiG <<>> AXFR\n" + strings.ToUpper(strings.ReplaceAll(testZone, "\t", " \t ")) + ";; XFR size: 14\n\n",
	} {
		t.Run(variant, func(t *testing.T) {
			directory := t.TempDir()
			if info, err := importText(t, directory, zone, zoneindex.ImportOptions{}); err != nil || info.NameCount != 3 || info.Suffix != "com" {
				t.Fatalf("Import() = %+v, %v, expected 3 names of com", info, err)
			}
			set := newTestSet(directory)
			for input, expected := range map[string]zoneindex.Match{
				"a.com": {Outcome: zoneindex.Hit}, "a-b.com": {Outcome: zoneindex.Hit, Class: aftermarket.Expired}, "sale.com": {Outcome: zoneindex.Hit, Class: aftermarket.Afternic},
				"glue.com": {Outcome: zoneindex.Miss}, "orphan.com": {Outcome: zoneindex.Miss}, "sub.com": {Outcome: zoneindex.Miss}, "signed.com": {Outcome: zoneindex.Miss},
				"0p9mhaveqvm6t7vbl5lop2u3t2rp3tom.com": {Outcome: zoneindex.Miss}, "other.net": {Outcome: zoneindex.Unindexed},
			} {
				if match := set.Lookup(domaintest.MustParse(t, input), time.Now()); match.Outcome != expected.Outcome || match.Class != expected.Class {
					t.Errorf("Lookup(%s) = %+v, expected %+v", input, match, expected)
				}
			}
			if data, _ := os.ReadFile(filepath.Join(directory, "com.idx")); len(data) == 0 || bytes.Contains(data, []byte("sale")) {
				t.Errorf("the index is empty or holds a name in the clear: %q", data)
			}
		})
	}
}

func TestImportRejectsZoneAndKeepsCurrentIndex(t *testing.T) {
	directory := t.TempDir()
	importLabels(t, directory, generateLabels(100)...)
	original, _ := os.ReadFile(filepath.Join(directory, "com.idx"))
	now := time.Now().Unix()
	zone := zonetest.FormatZone("com", now, generateLabels(100)...)
	compressed := compressText(zone)
	for _, c := range []struct{ description, zone, expected string }{
		{"empty", "", "no records"},
		{"only a comment", "; failed\n", "no records"},
		{"empty gzip", compressText(""), "no records"},
		{"only one SOA", testSOA, "truncated"},
		{"no names", testSOA + testSOA, "delegates no names"},
		{"no closing SOA", strings.TrimSuffix(zone, zonetest.FormatSOA("com", now)), "truncated"},
		{"cut in a line", zone[:len(zone)/2], "truncated"},
		{"cut gzip", compressed[:len(compressed)/2], "truncated"},
		{"wrong gzip checksum", compressed[:len(compressed)-8] + "12345678", "corrupt"},
		{"records after the closing SOA", zone + "late.com. 1 in ns ns.invalid.\n", "truncated"},
		{"no opening SOA", strings.TrimPrefix(zone, zonetest.FormatSOA("com", now)), "first record is not an SOA"},
		{"two serials", zone + zonetest.FormatSOA("com", now+1), "does not match"},
		{"two zones", zone + zonetest.FormatZone("net", now, "a"), "does not match"},
		{"unexpected zone", zonetest.FormatZone("net", now, "a"), "expected .com"},
		{"root zone", zonetest.FormatSOA("", now), "not a suffix"},
		{"path in the apex", zonetest.FormatZone("a/com", now, "a"), "not a suffix"},
		{"directive", "$ORIGIN com.\n" + zone, "directives"},
		{"HTML", "<html>\n<body>Maintenance</body>\n", "line 1: expected"},
		{"long line", testSOA + strings.Repeat("a", 1<<20), "line 2 exceeds"},
		{"no time", zonetest.FormatZone("com", 7, "a"), "time is unknown"},
		{"shrunken", zonetest.FormatZone("com", now, generateLabels(89)...), "shrunk from 100 to 89"},
		{"expired", zonetest.FormatZone("com", now-49*3600, generateLabels(100)...), "too old"},
	} {
		if _, err := importText(t, directory, c.zone, zoneindex.ImportOptions{Suffix: "com"}); err == nil || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("%s: Import() = %v, expected an error with %q", c.description, err, c.expected)
		}
	}
	if current, _ := os.ReadFile(filepath.Join(directory, "com.idx")); !bytes.Equal(current, original) {
		t.Error("a rejected zone changed the index")
	}
	if files, _ := os.ReadDir(directory); len(files) != 2 {
		t.Errorf("files = %v, expected only the index and the lock", files)
	}
}

func TestImportAcceptsSmallerZone(t *testing.T) {
	for _, c := range []struct {
		description             string
		currentCount, nextCount int
		currentAge              time.Duration
		isForced                bool
	}{
		{"ordinary loss", 100, 90, 0, false},
		{"tiny zone", 4, 1, 0, false},
		{"forced", 100, 1, 0, true},
		{"current index expired", 100, 1, 49 * time.Hour, false},
	} {
		directory := t.TempDir()
		zonetest.Import(t, directory, strings.NewReader(zonetest.FormatZone("com", 1, generateLabels(c.currentCount)...)), zoneindex.ImportOptions{Time: time.Now().Add(-c.currentAge)})
		info, err := importText(t, directory, zonetest.FormatZone("com", 2, generateLabels(c.nextCount)...), zoneindex.ImportOptions{Time: time.Now(), Force: c.isForced})
		if err != nil || info.NameCount != c.nextCount {
			t.Errorf("%s: Import() = %+v, %v", c.description, info, err)
		}
	}
}

func TestZoneTimeIsWhenItsDataHeld(t *testing.T) {
	now := time.Now().Truncate(time.Second)
	modified, explicit := now.Add(-5*time.Hour), now.Add(-3*time.Hour)
	for _, c := range []struct {
		description string
		serial      int64
		options     zoneindex.ImportOptions
		expected    time.Time
	}{
		{"Last-Modified", 1767225600, zoneindex.ImportOptions{Time: explicit}, explicit},
		{"Unix time", 1767225600, zoneindex.ImportOptions{FallbackTime: modified}, time.Unix(1767225600, 0)},
		{"YYYYMMDDnn", 2026030407, zoneindex.ImportOptions{FallbackTime: modified}, time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC)},
		{"YYMMDDhhmm", 2603040715, zoneindex.ImportOptions{FallbackTime: modified}, time.Date(2026, 3, 4, 7, 15, 0, 0, time.UTC)},
		{"counter", 48211, zoneindex.ImportOptions{FallbackTime: modified}, modified},
		{"future serial", 4199999999, zoneindex.ImportOptions{FallbackTime: modified}, modified},
	} {
		if info, err := importText(t, t.TempDir(), zonetest.FormatZone("com", c.serial, "a"), c.options); err != nil || !info.Time.Equal(c.expected) {
			t.Errorf("%s: Import() = %v, %v, expected %v", c.description, info.Time, err, c.expected)
		}
	}
	if info, _ := importText(t, t.TempDir(), zonetest.FormatZone("com", 1, "a"), zoneindex.ImportOptions{FallbackTime: now.AddDate(1, 0, 0)}); info.Time.IsZero() || info.Time.After(time.Now()) {
		t.Errorf("a modification time in the future gave %v", info.Time)
	}
}

func TestIndexEqualsRandomSetOfNames(t *testing.T) {
	for _, count := range []int{1, 15, 16, 17, 1000, 30_000} {
		rng, labels, directory := rand.New(rand.NewPCG(1, uint64(count))), generateLabels(2*count), t.TempDir()
		rng.Shuffle(len(labels), func(i, j int) { labels[i], labels[j] = labels[j], labels[i] })
		importLabels(t, directory, labels[:count]...)
		set := newTestSet(directory)
		for i, label := range labels {
			if match := set.Lookup(domaintest.MustParse(t, label+".com"), time.Now()); (match.Outcome == zoneindex.Hit) != (i < count) {
				t.Fatalf("%d names: Lookup(labels[%d]) = %+v", count, i, match)
			}
		}
	}
}

func TestImporterExcludesAnother(t *testing.T) {
	directory := t.TempDir()
	first, err := zoneindex.OpenImporter(t.Context(), directory)
	if err != nil {
		t.Fatal(err)
	}
	defer first.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := zoneindex.OpenImporter(ctx, directory); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("second OpenImporter() = %v, expected it to wait", err)
	}
}
