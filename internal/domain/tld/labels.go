package tld

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

var (
	//go:embed generated/protected.txt
	protectedText string
	//go:embed generated/acronyms.txt
	acronymsText string
	//go:embed generated/countries.txt
	countriesText string
	//go:embed generated/words.txt
	wordsText string
)

// The generated label lists. The first three are those of the ICANN registry agreement, specification 5.
var (
	protectedLabels = newLabelSet(protectedText)
	acronymLabels   = newLabelSet(acronymsText)
	countryLabels   = newLabelSet(countriesText)
	commonWords     = newLabelSet(wordsText)
)

// A labelSet returns sorted ASCII labels. It parses its text on first use, not at startup.
type labelSet func() []string

func newLabelSet(text string) labelSet {
	return sync.OnceValue(func() []string { return splitDataLines(text) })
}

func (s labelSet) contains(label string) bool {
	_, found := slices.BinarySearch(s(), label)
	return found
}

// ReservesLabel reports whether the registry must reserve the ASCII label: for its own use or,
// in a gTLD, for the Olympic movement, the Red Cross or an intergovernmental organization.
func (p *Policy) ReservesLabel(label string) bool {
	return slices.Contains(p.Reserved, label) || p.Generic && protectedLabels.contains(label)
}

// MayReserveLabel reports whether ICANN reserves the ASCII label unless it was released: the
// name of a country, or the acronym of an intergovernmental organization.
func (p *Policy) MayReserveLabel(label string) bool {
	return p.Generic && (acronymLabels.contains(label) || p.ReservesCountryNames && countryLabels.contains(label))
}

// IsCommonWord reports whether label is one of about 11,000 common English words.
func IsCommonWord(label string) bool { return commonWords.contains(label) }

// splitDataLines returns the lines of a generated file, without its comments.
func splitDataLines(text string) []string {
	lines := make([]string, 0, strings.Count(text, "\n"))
	for line := range strings.Lines(text) {
		if line[0] != '#' {
			lines = append(lines, strings.TrimRight(line, "\r\n"))
		}
	}
	return lines
}
