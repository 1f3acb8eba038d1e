// Package tld describes every top-level domain: its registry's servers ([Service]),
// its registration policy ([Policy]) and the rate limits of its hosts ([Rate]).
//
// A table is built in layers, each overriding the previous one: IANA's root zone
// data, the rules in the data directory, IANA's RDAP bootstrap, and the operator's rules.
package tld

import (
	"cmp"
	_ "embed"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
)

// The values of the kind column in root.tsv.
const (
	KindCountry = "country"
	KindGeneric = "generic"
	KindBrand   = "brand"
)

// kindNewGeneric is the kind of a gTLD that was delegated after root.tsv was generated.
const kindNewGeneric = "new generic"

//go:embed root.tsv
var rootTSV string

// An Entry describes the names under one suffix. Entries are shared and must not be modified.
type Entry struct {
	Suffix string // the TLD, or a longer suffix that has its own rules
	Service
	Policy
}

// Options configure a [Table].
type Options struct {
	Overrides *Rules       // the operator's rules; nil means none
	Rewrite   func(*Entry) // if not nil, modifies each entry after all rules are applied
}

// A Table holds an [Entry] for each TLD. It is safe for concurrent use.
type Table struct {
	options Options
	rates   map[string]Rate // by host
	current atomic.Pointer[snapshot]
}

// A rootRow is IANA's data for one TLD.
type rootRow struct{ kind, rdap, whois string }

// A snapshot is an immutable version of the table's entries.
type snapshot struct {
	root    map[string]rootRow // by TLD
	entries map[string]*Entry  // by suffix
}

// NewTable returns a table built from the embedded data.
func NewTable(options Options) *Table {
	options.Overrides = cmp.Or(options.Overrides, new(Rules))
	t := &Table{options: options, rates: indexRatesByHost(slices.Concat(loadBuiltinRules().Hosts, options.Overrides.Hosts))}
	t.current.Store(buildSnapshot(parseEmbeddedRoot(), options))
	return t
}

// Lookup returns the entry for names directly under suffix, such as "co.uk".
// It returns false if the TLD does not exist.
func (t *Table) Lookup(suffix string) (*Entry, bool) {
	entry := t.current.Load().findEntry(suffix)
	return entry, entry != nil
}

// All yields every entry, sorted by suffix.
func (t *Table) All() iter.Seq[*Entry] {
	return slices.Values(slices.SortedFunc(maps.Values(t.current.Load().entries), func(a, b *Entry) int {
		return strings.Compare(a.Suffix, b.Suffix)
	}))
}

// findEntry returns the entry of suffix, one derived from its closest parent, or nil.
func (s *snapshot) findEntry(suffix string) *Entry {
	_, parentSuffix, hasParent := strings.Cut(suffix, ".")
	if entry := s.entries[suffix]; entry != nil || !hasParent {
		return entry
	}
	parent := s.findEntry(parentSuffix)
	if parent == nil {
		return nil
	}
	return &Entry{Suffix: parent.Suffix, Service: parent.Service, Policy: parent.deriveChildPolicy(suffix)}
}

func buildSnapshot(root map[string]rootRow, options Options) *snapshot {
	s := &snapshot{root: root, entries: make(map[string]*Entry, len(root))}
	for name, row := range root {
		s.entries[name] = &Entry{Suffix: name, Registry: name, WHOIS: row.whois, Policy: newDefaultPolicy(row.kind)}
	}
	s.applyRules(loadBuiltinRules(), isSingleLabel)
	// The built-in RDAP URLs are only fallbacks for TLDs that the bootstrap omits.
	for name, row := range root {
		s.entries[name].RDAP = cmp.Or(row.rdap, s.entries[name].RDAP)
	}
	s.applyRules(options.Overrides, isSingleLabel)
	// Multi-label suffixes are applied last, so that they inherit every rule for their TLD.
	s.applyRules(loadBuiltinRules(), isMultiLabel)
	s.applyRules(options.Overrides, isMultiLabel)
	if options.Rewrite != nil {
		for _, entry := range s.entries {
			options.Rewrite(entry)
		}
	}
	return s
}

func isSingleLabel(suffix string) bool { return !isMultiLabel(suffix) }
func isMultiLabel(suffix string) bool  { return strings.Contains(suffix, ".") }

func parseEmbeddedRoot() map[string]rootRow {
	root := make(map[string]rootRow, strings.Count(rootTSV, "\n"))
	for _, line := range splitDataLines(rootTSV) {
		cells := strings.Split(line, "\t")
		root[cells[0]] = rootRow{kind: cells[1], rdap: cells[2], whois: cells[3]}
	}
	return root
}
