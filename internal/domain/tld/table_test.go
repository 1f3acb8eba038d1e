package tld

import "testing"

func mustLookup(t *testing.T, table *Table, suffix string) *Entry {
	t.Helper()
	entry, ok := table.Lookup(suffix)
	if !ok {
		t.Fatalf("Lookup(%q) returned no entry", suffix)
	}
	return entry
}

func TestEmbeddedTable(t *testing.T) {
	table := NewTable(Options{})
	if got := len(table.current.Load().root); got != 1438 {
		t.Errorf("the table has %d TLDs, expected 1438", got)
	}
	for suffix, expected := range map[string]string{
		"com":    "https://rdap.verisign.com/com/v1/",
		"io":     "https://rdap.identitydigital.services/rdap/",
		"ch":     "https://rdap.nic.ch/",
		"co.uk":  "https://rdap.nominet.uk/uk/",
		"uk.com": "https://rdap.centralnic.com/uk.com/",
		"gov.uk": "",
		"gr":     "",
	} {
		if got := mustLookup(t, table, suffix).RDAP; got != expected {
			t.Errorf("RDAP of .%s = %q, expected %q", suffix, got, expected)
		}
	}
	for suffix, expected := range map[string]bool{
		"google": true, "gov": true, "gov.uk": true, "ac.uk": true, "gov.br": true, "za": true, "br": true,
		"com": false, "co.za": false, "com.br": false, "edu.pl": false, "ac": false, "cpa": false,
	} {
		if entry := mustLookup(t, table, suffix); (entry.Closed || entry.ThirdLevelOnly) != expected {
			t.Errorf(".%s is closed: %t, expected %t", suffix, !expected, expected)
		}
	}
	for _, suffix := range []string{"notatld", "co.notatld", "onion", ""} {
		if _, ok := table.Lookup(suffix); ok {
			t.Errorf("Lookup(%q) found an entry", suffix)
		}
	}
	if got := mustLookup(t, table, "com.au").ListCanaryNames("com.au"); got[0] != "nic.au" {
		t.Errorf("canary names of .com.au = %q, expected those of .au", got)
	}
}
