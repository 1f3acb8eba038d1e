package whois

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"namebeta-mcp/internal/lookup"
	"namebeta-mcp/internal/testenv"
)

type recording struct{ id, tld, label, text string }

func loadRecordings(t *testing.T) []recording {
	t.Helper()
	dir := testenv.FindSharedFile(t, "registries/whois")
	readFile := func(file string) string {
		text, err := os.ReadFile(filepath.Join(dir, file))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	var recordings []recording
	for _, row := range strings.Split(strings.TrimSpace(readFile("manifest.tsv")), "\n")[1:] {
		cells := strings.Split(row, "\t")
		file, suffix, label := cells[0], cells[2], cells[4]
		recordings = append(recordings, recording{strings.TrimSuffix(file, ".txt"), suffix[strings.LastIndex(suffix, ".")+1:], label, readFile(file)})
	}
	return recordings
}

// knownMismatches maps the ID of each recording that does not parse as labelled to its outcome.
var knownMismatches = map[string]string{
	// .be: the status is NOT ALLOWED, for a query without the TLD. The label appears wrong.
	"0156": "refused", "0157": "refused",
	// .fr: the status is NOT_OPENED. The label appears wrong.
	"0738": "reserved",
	// .jp: the state is Reserved, with no holder or dates. The label appears wrong.
	"1093": "reserved", "1094": "reserved", "1095": "reserved", "1101": "reserved",
	// .sn: the queried label is concatenated with the phrase, as "freeNOT FOUND".
	"1883": "unreadable",
}

func TestRecordingsMatchLabels(t *testing.T) {
	// The labels "throttled" and "error" map to the zero state, which any error has.
	statesByLabel := map[string]lookup.RegistrationState{"registered": lookup.Registered, "reserved": lookup.Reserved, "available": lookup.NotFound}
	recordings, mismatches := loadRecordings(t), map[string]string{}
	for _, r := range recordings {
		response, _ := parseResponse(r.text, r.tld)
		if response.State == statesByLabel[r.label] {
			continue
		}
		mismatches[r.id] = formatOutcome(r.text)
		if response.State == lookup.NotFound { // never allowed, even as a known mismatch
			t.Errorf("recording %s is labelled %s, but parses as NotFound", r.id, r.label)
		}
	}
	t.Logf("%d of %d recordings match", len(recordings)-len(mismatches), len(recordings))
	if diff := cmp.Diff(knownMismatches, mismatches); diff != "" {
		t.Errorf("knownMismatches (-no longer applies +new mismatch):\n%s", diff)
	}
}

func TestCorruptedRecordingsAreNeverNotFound(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, r := range loadRecordings(t) {
		switch r.label {
		case "available":
		case "registered":
			if random.IntN(4) == 0 { // sampled, because they are numerous and similar
				assertCorruptionIsNeverNotFound(t, random, r.text, 1)
			}
		default:
			assertCorruptionIsNeverNotFound(t, random, r.text, 4)
		}
	}
}

// compileDateDetector returns a pattern that shares no code with the parser. It matches one of
// words followed closely by date-like text.
func compileDateDetector(words string) *regexp.Regexp {
	const month = `(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)`
	return regexp.MustCompile(`(?:` + words + `)[^\n\d]{0,50}(?:\n\s*[a-z]+day )?` +
		`((?:\d{4}[-./ ]+\w{1,3}[-./ ]+\d|\d\d?[-./]\d\d?[-./]\d\d|(?:\d\d?\w*\W+)?` + month + `.*\d{4}|\d{8}).*)`)
}

func TestRecordingsYieldStatedDates(t *testing.T) {
	kinds := []struct {
		name        string
		detector    *regexp.Regexp
		date        func(lookup.Record) time.Time
		knownMisses []string // IDs of recordings whose date is not extracted
	}{
		{
			"creation", compileDateDetector(`creat|créa|regist(?:ered|ration|ro)|act?ivat|commence|assigned|approved|登録年|등록일`),
			func(r lookup.Record) time.Time { return r.Created },
			[]string{
				"0318", "2147", "2148", "2152", "2168", "2172", "2181", "2182", "2183", "2186", "2187", // "before Aug-1996" or similar
				"0583", "1242", "1243", // unknown day and month order
				"0651",                         // two-digit year
				"0738",                         // parsed as reserved
				"2255", "2256", "2257", "2258", // no day of the month
			},
		},
		{
			"expiry", compileDateDetector(`exp(?:ir| date)|paid-till|renewal|valid(?:ity|.date)|until|vencim|connected \(|registered \(|有効`),
			func(r lookup.Record) time.Time { return r.Expires },
			[]string{
				"0651",                         // two-digit year
				"0738",                         // parsed as reserved
				"1084",                         // the label is corrupted in the recording
				"2255", "2256", "2257", "2258", // no day of the month
			},
		},
	}
	recordings := loadRecordings(t)
	for _, kind := range kinds {
		statedCount := 0
		var misses []string
		for _, r := range recordings {
			if r.label != "registered" {
				continue
			}
			var lines strings.Builder
			for line := range strings.Lines(strings.ToLower(r.text)) {
				// Skipping the other lines keeps the test fast.
				mayContainDate := strings.ContainsAny(line, "0123456789") || strings.HasSuffix(strings.TrimSpace(line), ":")
				if mayContainDate && len(line) < 120 && !strings.HasPrefix(line, "%") {
					lines.WriteString(line)
				}
			}
			matches := kind.detector.FindAllStringSubmatch(lines.String(), -1)
			if len(matches) == 0 {
				continue
			}
			statedCount++
			response, _ := parseResponse(r.text, r.tld)
			got := kind.date(response.Record)
			if got.IsZero() {
				misses = append(misses, r.id)
				continue
			}
			isInText := false
			for _, m := range matches {
				isInText = isInText || containsDate(m[1], got, r.tld)
			}
			if !isInText {
				t.Errorf("%s: the %s date %s is not the one in %q", r.id, kind.name, got.Format(time.DateOnly), matches[0][1])
			}
		}
		t.Logf("%s: found %d of %d", kind.name, statedCount-len(misses), statedCount)
		if diff := cmp.Diff(slices.Sorted(slices.Values(kind.knownMisses)), slices.Sorted(slices.Values(misses))); diff != "" {
			t.Errorf("knownMisses of %s dates (-no longer applies +new miss):\n%s", kind.name, diff)
		}
	}
}

// separators matches the text between numbers, including a leading zero.
var separators = regexp.MustCompile(`\D+0?`)

// containsDate reports whether text contains day, in the date order used under tld.
func containsDate(text string, day time.Time, tld string) bool {
	numbers := strings.TrimLeft(separators.ReplaceAllString(" "+text+" ", " "), " ")
	if strings.Contains(text, strings.ToLower(day.Format("Jan"))) {
		return strings.Contains(" "+numbers, " "+strconv.Itoa(day.Day())+" ") && strings.Contains(text, day.Format("2006"))
	}
	yearLast := "2 1 2006 "
	if slices.Contains([]string{"cf", "ga", "gq", "ml", "tk"}, tld) {
		yearLast = "1 2 2006 "
	}
	return strings.HasPrefix(numbers, day.Format("2006 1 2 ")) || strings.HasPrefix(numbers, day.Format(yearLast)) ||
		strings.HasPrefix(text, day.Format("20060102"))
}
