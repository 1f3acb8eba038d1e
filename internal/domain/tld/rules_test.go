package tld

import (
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

func mustParseRules(t *testing.T, text string) *Rules {
	t.Helper()
	rules, err := ParseRules(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

func TestEachEmbeddedFileSetsOnlyItsOwnKeys(t *testing.T) {
	services, policy, rates := mustParseRules(t, servicesTOML), mustParseRules(t, policyTOML), mustParseRules(t, ratesTOML)
	for _, rule := range services.Suffixes {
		if rule.policyRule != (policyRule{}) {
			t.Errorf("services.toml sets a policy key for %q", rule.Names)
		}
	}
	for _, rule := range policy.Suffixes {
		if rule.serviceRule != (serviceRule{}) {
			t.Errorf("policy.toml sets a service key for %q", rule.Names)
		}
	}
	if len(services.Hosts)+len(policy.Hosts)+len(rates.Suffixes) > 0 {
		t.Error("expected [[host]] tables only in rates.toml, and no [[suffix]] table there")
	}
}

func TestBuiltinRulesReferToExistingTLDsAndHosts(t *testing.T) {
	root := parseEmbeddedRoot()
	for _, rule := range loadBuiltinRules().Suffixes {
		for _, suffix := range rule.Names {
			if _, ok := root[suffix[strings.LastIndexByte(suffix, '.')+1:]]; !ok {
				t.Errorf("the TLD of .%s is not in root.tsv", suffix)
			}
		}
	}
	for _, rule := range loadBuiltinRules().Hosts {
		for _, host := range rule.Names {
			if !strings.Contains(rootTSV+servicesTOML, host) {
				t.Errorf("rates.toml lists host %s, which serves no TLD", host)
			}
		}
	}
}

func TestOneSuffixTableSetsServiceAndPolicyKeys(t *testing.T) {
	rules := mustParseRules(t, "[[suffix]]\nnames = ['com']\ncontrols = ['a.com']\nmin_years = 2")

	entry := mustLookup(t, NewTable(Options{Overrides: rules}), "com")

	if entry.ListCanaryNames("com")[0] != "a.com" || entry.MinYears != 2 {
		t.Errorf(".com = %+v, expected canary name a.com and MinYears 2", entry)
	}
}

const overridesTOML = `
[[suffix]]
names = [".COM", "au"]
rdap = "https://mirror.test/{suffix}"
whois = ""

[[host]]
names = ["mirror.test"]
burst = 3
interval = "2s"
`

func TestOverridesApplyInEachFileEncoding(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(overridesTOML)
	for _, text := range []string{overridesTOML, "\ufeff" + strings.ReplaceAll(overridesTOML, "\n", "\r\n"), utf16} {
		table := NewTable(Options{Overrides: mustParseRules(t, text)})
		if entry := mustLookup(t, table, "com"); entry.RDAP != "https://mirror.test/com/" || entry.WHOIS != "" || !entry.Generic {
			t.Errorf(".com = %+v", entry)
		}
		if entry := mustLookup(t, table, "com.au"); entry.RDAP != "https://mirror.test/au/" {
			t.Errorf(".com.au = %+v, expected the RDAP service of .au", entry)
		}
		if r, _ := table.GetRate("mirror.test"); r != (Rate{Interval: 2 * time.Second, Burst: 3}) {
			t.Errorf("rate = %v", r)
		}
	}
}

func TestParseRulesErrorNamesInvalidKey(t *testing.T) {
	const com = "[[suffix]]\nnames = ['com']\n"
	for text, expected := range map[string]string{
		com + "rdpa = 'x'":                   "rdpa",
		com + "rdap = 'ftp://x'":             "not an RDAP base",
		com + "whois_query = 'x'":            "{name}",
		com + "whois_charset = 'x'":          "charset",
		com + "rdap_quirks = ['x']":          "quirks",
		com + "scripts = ['Latn']":           "Unicode script",
		com + "closed = 'yes'":               "line 3",
		"[[suffix]]\nclosed = true":          "names is missing",
		"[[suffix]]\nnames = ['中国']":         "xn--",
		"[[host]]\nnames = ['h']\nburst = 1": "interval",
	} {
		if _, err := ParseRules(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("ParseRules(%q) = %v, expected an error about %s", text, err, expected)
		}
	}
}

func FuzzParseRules(f *testing.F) {
	f.Add(overridesTOML)
	root := map[string]rootRow{"com": {kind: KindGeneric}}
	f.Fuzz(func(t *testing.T, text string) {
		rules, err := ParseRules(strings.NewReader(text))
		if err != nil {
			return
		}
		for suffix, entry := range buildSnapshot(root, Options{Overrides: rules}).entries {
			if entry.Suffix != suffix || entry.RDAP != "" && !strings.HasSuffix(entry.RDAP, "/") {
				t.Errorf(".%s = %+v", suffix, entry)
			}
		}
	})
}
