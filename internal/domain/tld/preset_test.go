package tld

import (
	"slices"
	"testing"
)

func TestExpandPresets(t *testing.T) {
	table := NewTable(Options{})
	actual := table.ExpandPresets([]string{".DE", " @Tech", "@tech", "@unknown"})
	if expected := slices.Concat([]string{".DE"}, techSuffixes, []string{"@unknown"}); !slices.Equal(actual, expected) {
		t.Errorf("ExpandPresets = %q, expected %q", actual, expected)
	}
	all := table.ExpandPresets([]string{PresetAll})
	if uniqueCount := len(slices.Compact(slices.Sorted(slices.Values(all)))); all[0] != "com" || uniqueCount != len(all) || len(all) < 500 {
		t.Errorf("@all has %d suffixes, %d unique, and starts with %q", len(all), uniqueCount, all[0])
	}
	for _, suffix := range all {
		if entry, ok := table.Lookup(suffix); !ok || entry.Closed || entry.ThirdLevelOnly {
			t.Errorf("preset suffix %q is not open to the public", suffix)
		}
	}
}
