package tld

import (
	_ "embed"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var (
	//go:embed data/services.toml
	servicesTOML string
	//go:embed data/policy.toml
	policyTOML string
	//go:embed data/rates.toml
	ratesTOML string
)

var loadBuiltinRules = sync.OnceValue(func() *Rules {
	rules, err := ParseRules(strings.NewReader(servicesTOML + policyTOML + ratesTOML))
	if err != nil {
		panic("parse the embedded TLD rules: " + err.Error())
	}
	return rules
})

// Rules override IANA's data. The embedded files and the --tld-rules file share this format.
type Rules struct {
	Suffixes []suffixRule `toml:"suffix"`
	Hosts    []hostRule   `toml:"host"`
}

// A suffixRule is one [[suffix]] table.
type suffixRule struct {
	Names []string `toml:"names"`
	// RDAPPrefixes adds to Names the TLDs whose URL in IANA's bootstrap starts with one of these.
	RDAPPrefixes []string `toml:"rdap_prefixes"`
	serviceRule
	policyRule
}

// ParseRules decodes rules from TOML. It rejects unknown keys and invalid values.
func ParseRules(r io.Reader) (*Rules, error) {
	var rules Rules
	metadata, err := toml.NewDecoder(transform.NewReader(r, unicode.BOMOverride(transform.Nop))).Decode(&rules)
	if err != nil {
		return nil, err
	}
	if unknown := metadata.Undecoded(); len(unknown) > 0 {
		return nil, fmt.Errorf("unknown key %q", unknown[0].String())
	}
	for i := range rules.Suffixes {
		if err := rules.Suffixes[i].normalize(); err != nil {
			return nil, fmt.Errorf("[[suffix]] number %d: %w", i+1, err)
		}
	}
	for i, rule := range rules.Hosts {
		if err := rule.validate(); err != nil {
			return nil, fmt.Errorf("[[host]] number %d: %w", i+1, err)
		}
	}
	return &rules, nil
}

func (r *suffixRule) normalize() error {
	if len(r.Names) == 0 {
		return errors.New("names is missing")
	}
	for i, name := range r.Names {
		if r.Names[i] = strings.ToLower(strings.Trim(name, ". ")); !isASCIISuffix(r.Names[i]) {
			return fmt.Errorf("names value %q is not an ASCII suffix; write an IDN in its xn-- form", name)
		}
	}
	if err := r.validateScripts(); err != nil {
		return err
	}
	return r.normalizeService(r.Names[0])
}

// listSuffixes returns the suffixes to which r applies.
func (r *suffixRule) listSuffixes(root map[string]rootRow) []string {
	suffixes := slices.Clip(r.Names)
	for _, prefix := range r.RDAPPrefixes {
		for name, row := range root {
			if strings.HasPrefix(row.rdap, prefix) {
				suffixes = append(suffixes, name)
			}
		}
	}
	return suffixes
}

// applyRules applies each rule to those of its suffixes for which matches returns true.
func (s *snapshot) applyRules(rules *Rules, matches func(suffix string) bool) {
	for _, rule := range rules.Suffixes {
		for _, suffix := range rule.listSuffixes(s.root) {
			if !matches(suffix) {
				continue
			}
			var entry Entry
			if inherited := s.findEntry(suffix); inherited != nil {
				entry = *inherited
			} else if !rule.setsServer() {
				continue // only a rule with a server can add a TLD that is not in the root zone
			}
			entry.Suffix = suffix
			rule.applyService(&entry.Service, suffix)
			rule.applyPolicy(&entry.Policy)
			s.entries[suffix] = &entry
		}
	}
}

// overrideField sets *field to *value, unless value is nil.
func overrideField[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}
