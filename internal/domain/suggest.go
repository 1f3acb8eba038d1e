package domain

import (
	"slices"
	"strings"
)

// An UnknownSuffixError reports a name under a suffix that does not exist, such as "shop.com.uk".
type UnknownSuffixError struct {
	Suggestion Name // the name that the user probably means
}

func (*UnknownSuffixError) Error() string { return "the suffix does not exist" }

// suffixAlternatives maps each label that is usually meant as part of a suffix to the labels
// that registries use for the same purpose, most likely first.
var suffixAlternatives = map[string][]string{
	"com": {"co"}, "co": {"com"},
	"org": {"or"}, "or": {"org"},
	"net": {"ne"}, "ne": {"net"},
	"edu": {"ac"}, "ac": {"edu"},
	"gov": {"go", "gob", "gouv", "govt", "gv"}, "gob": {"gov"},
	"biz": {"co", "com"}, "info": {"co", "com"}, "ltd": {"co", "com"}, "nom": {"co", "com"}, "plc": {"co", "com"},
}

// otherSuffixLabels start many suffixes, and have no alternative.
var otherSuffixLabels = []string{"asn", "asso", "firm", "gen", "gouv", "govt", "gub", "ind", "int", "mil", "sch", "web"}

// suffixTypos maps common typing errors to the keys of suffixAlternatives.
var suffixTypos = map[string]string{
	"cim": "com", "cmo": "com", "cm": "com", "comm": "com", "con": "com", "coom": "com", "cpm": "com",
	"ocm": "com", "om": "com", "vom": "com", "xom": "com",
	"coo": "co", "oc": "co", "nte": "net", "ogr": "org",
}

// wildcardLabels are the labels that exist under the TLDs for which the public suffix list has
// only a wildcard rule, such as "*.pg". Model-labelled.
var wildcardLabels = map[string][]string{
	"ck": {"co", "biz", "edu", "gen", "gov", "info", "net", "org"},
	"er": {"com", "edu", "gov", "ind", "mil", "net", "org"},
	"fk": {"co", "ac", "gov", "net", "nom", "org"},
	"jm": {"com", "edu", "gov", "mil", "net", "org"},
	"kh": {"com", "edu", "gov", "mil", "net", "org", "per"},
	"mm": {"com", "biz", "edu", "gov", "net", "org", "per"},
	"np": {"com", "coop", "edu", "gov", "info", "mil", "name", "net", "org"},
	"pg": {"com", "ac", "gov", "mil", "net", "org"},
}

// probeLabel is in no rule of the public suffix list, so it matches only a wildcard.
const probeLabel = "wildcard-probe"

// HasUnknownSuffix reports whether only a wildcard rule makes the name's suffix a suffix,
// as with "www.shop.pg". Nothing shows that names are registered under it.
func (n Name) HasUnknownSuffix() bool {
	return strings.Contains(n.Suffix(), ".") && !suffixExists(n.Suffix())
}

// HasSuffixLabel reports whether the label is one that starts suffixes elsewhere, as in "ltd.de".
// Such a name is usually the remainder of a mistaken input such as "shop.ltd.de".
func (n Name) HasSuffixLabel() bool {
	return suffixAlternatives[n.Label()] != nil || slices.Contains(otherSuffixLabels, n.Label())
}

// SuggestName returns the name that the user probably means if names cannot be registered
// under n's suffix, such as "shop.com.pg" for "shop.pg". It returns false if there is none.
func (n Name) SuggestName() (Name, bool) {
	label := n.Label()
	suffixLabel, parent, isMultiLabel := strings.Cut(n.Suffix(), ".")
	switch _, isSuffixLabel := normalizeSuffixLabel(suffixLabel); {
	case !isMultiLabel:
		suffixLabel, parent = "com", n.Suffix()
	case !isSuffixLabel: // label is a host, as in "www.shop.pg"
		label, suffixLabel = suffixLabel, "com"
	}
	suffix, ok := findAlternativeSuffix(suffixLabel, parent)
	if !ok || n.IsSuffix() && suffixExists(n.ascii) {
		return Name{}, false
	}
	return Name{label + "." + suffix, len(label)}, true
}

// checkMistypedSuffix returns an [UnknownSuffixError] if name is probably meant as a suffix of
// subdomain, which holds the labels to the left of name.
func checkMistypedSuffix(subdomain string, name Name) error {
	label := subdomain[strings.LastIndexByte(subdomain, '.')+1:]
	if label == "" || label == "www" {
		return nil
	}
	suffixLabel, ok := normalizeSuffixLabel(name.Label())
	if !ok {
		return nil
	}
	suffix, ok := findAlternativeSuffix(suffixLabel, name.Suffix())
	if !ok {
		// Without a similar suffix, only the best-known labels are evidence of a mistake.
		if !slices.Contains([]string{"com", "co", "net", "org", "edu", "gov"}, name.Label()) {
			return nil
		}
		suffix = name.Suffix()
	}
	return &UnknownSuffixError{Name{label + "." + suffix, len(label)}}
}

// normalizeSuffixLabel corrects a typing error in label, and reports whether the result is
// a key of suffixAlternatives.
func normalizeSuffixLabel(label string) (string, bool) {
	if corrected, ok := suffixTypos[label]; ok {
		return corrected, true
	}
	return label, suffixAlternatives[label] != nil
}

// findAlternativeSuffix returns the suffix under parent that has the purpose of label.
func findAlternativeSuffix(label, parent string) (string, bool) {
	label, _ = normalizeSuffixLabel(label)
	for _, candidate := range append([]string{label}, suffixAlternatives[label]...) {
		// A suffix in SubdomainRegistries is a poor guess: "shop.com.com" does not mean "shop.co.com".
		if suffix := candidate + "." + parent; suffixExists(suffix) && !slices.Contains(SubdomainRegistries, suffix) {
			return suffix, true
		}
	}
	return "", false
}

// suffixExists reports whether a suffix of two or more labels is known by name, not through a wildcard.
func suffixExists(suffix string) bool {
	label, parent, _ := strings.Cut(suffix, ".")
	if probe := probeLabel + "." + parent; findPublicSuffix(probe) == probe {
		return slices.Contains(wildcardLabels[parent], label)
	}
	return findPublicSuffix(suffix) == suffix
}
