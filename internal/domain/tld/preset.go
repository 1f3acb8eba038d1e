package tld

import (
	"slices"
	"strings"
)

// The presets, which stand for lists of suffixes wherever a user may list suffixes.
const (
	PresetPopular   = "@popular"
	PresetTech      = "@tech"
	PresetCountries = "@countries"
	PresetAll       = "@all" // every TLD that is open to the public, and the suffixes of the other presets
)

// Presets lists every preset.
var Presets = []string{PresetPopular, PresetTech, PresetCountries, PresetAll}

// Each list is in rank order.
var (
	// popularSuffixes are unrestricted, and spread over registries so that a search queues at none.
	popularSuffixes = []string{"com", "net", "org", "io", "ai", "co", "app", "dev", "me", "xyz", "tech", "site", "online", "shop", "cloud"}
	techSuffixes    = []string{"io", "ai", "dev", "app", "tech", "cloud", "sh", "so", "software", "systems", "tools", "codes", "digital", "network", "run", "build"}
	countrySuffixes = []string{
		"us", "co.uk", "de", "fr", "nl", "eu", "ca", "com.au", "es", "it", "ch", "at", "be", "se", "no", "dk", "fi", "pl", "cz",
		"pt", "ie", "in", "jp", "cn", "kr", "sg", "co.nz", "com.br", "mx", "co.za",
	}
)

// ExpandPresets returns inputs in order, with each preset replaced by its suffixes. Any other
// input, including an unknown preset, is returned unchanged for the caller to parse.
// The result may contain duplicates, but a repeated preset is expanded once.
func (t *Table) ExpandPresets(inputs []string) []string {
	var expanded, seenPresets []string
	for _, input := range inputs {
		switch preset := strings.ToLower(strings.TrimSpace(input)); {
		case !slices.Contains(Presets, preset):
			expanded = append(expanded, input)
		case !slices.Contains(seenPresets, preset):
			expanded, seenPresets = append(expanded, t.listPresetSuffixes(preset)...), append(seenPresets, preset)
		}
	}
	return expanded
}

func (t *Table) listPresetSuffixes(preset string) []string {
	switch preset {
	case PresetPopular:
		return popularSuffixes
	case PresetTech:
		return techSuffixes
	case PresetCountries:
		return countrySuffixes
	}
	var suffixes []string
	for _, suffix := range slices.Concat(popularSuffixes, techSuffixes, countrySuffixes) {
		if !slices.Contains(suffixes, suffix) {
			suffixes = append(suffixes, suffix)
		}
	}
	rankedCount := len(suffixes)
	for entry := range t.All() {
		if isSingleLabel(entry.Suffix) && !entry.Closed && !entry.ThirdLevelOnly && !slices.Contains(suffixes[:rankedCount], entry.Suffix) {
			suffixes = append(suffixes, entry.Suffix)
		}
	}
	return suffixes
}
