package doctor

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"namebeta-mcp/internal/lookup/zoneindex"
	"namebeta-mcp/internal/lookup/zoneindex/zonetest"
)

func TestCheckZonesWarnsOfExpiredAndRefusedIndexes(t *testing.T) {
	directory := t.TempDir()
	for suffix, age := range map[string]time.Duration{"com": 2 * time.Hour, "net": 50 * time.Hour} {
		zonetest.Import(t, directory, strings.NewReader(zonetest.FormatZone(suffix, 1, "a", "b")), zoneindex.ImportOptions{Time: time.Now().Add(-age)})
	}
	if err := os.WriteFile(filepath.Join(directory, "org.idx"), []byte("text"), 0o600); err != nil {
		t.Fatal(err)
	}
	findings := Dependencies{Zones: zoneindex.NewSet(directory, slog.New(slog.DiscardHandler))}.checkZones(t.Context())
	for i, expected := range []Finding{
		{"Zone .com", OK, "2 names, 68 B, 2.0 hours old", ""},
		{"Zone .net", Warning, "50.0 hours old", fixExpiredZone},
		{"Zone .org", Warning, "not a zone index", fixRefusedZone},
	} {
		if actual := findings[i]; actual.Check != expected.Check || actual.Severity != expected.Severity || actual.Fix != expected.Fix || !strings.Contains(actual.Detail, expected.Detail) {
			t.Errorf("findings[%d] = %+v, expected %+v", i, actual, expected)
		}
	}
}
