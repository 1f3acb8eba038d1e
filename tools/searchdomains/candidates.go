package searchdomains

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/price"
)

var (
	defaultLabelPrefixes = []string{"get", "try", "use", "my", "go"}
	defaultLabelSuffixes = []string{"hq", "app", "labs", "hub"}
)

// minHackLabelLength excludes domain hacks whose label is short enough to be reserved.
const minHackLabelLength = 3

// A candidate is a name to look up.
type candidate struct {
	name   domain.Name
	result availability.Result // the zero value until it is screened
}

// A plan holds the candidates of a search in rank order, and what was left out.
type plan struct {
	candidates     []candidate
	overPriceCount int
	overflowCount  int // requested candidates beyond maxCandidates
	skipped        []Skipped
	invalidInputs  []string
	parseErrs      []error
	hasValidName   bool
}

// A suffixList holds suffixes that are open to registration.
type suffixList struct {
	suffixes       []string // within the price limits, or with no known price
	overPriceCount int
}

// A labelGroup stands for one label under each of some suffixes.
type labelGroup struct {
	label string
	suffixList
}

// A planner builds a plan. Its groups are in three ranks.
type planner struct {
	searcher
	plan
	in    Input
	query price.Query

	exactGroups      []labelGroup // each name as typed, and its ASCII spelling
	ownAffixGroups   []labelGroup // with the caller's affixes
	suggestionGroups []labelGroup // domain hacks, hyphens and the default affixes

	seenLabels map[string]bool // by label and first suffix
	seenNames  map[domain.Name]bool
}

// planCandidates returns at most maxCandidates names for in. It makes no lookup.
func (s searcher) planCandidates(in Input, query price.Query) plan {
	p := planner{searcher: s, in: in, query: query, seenLabels: map[string]bool{}, seenNames: map[domain.Name]bool{}}
	requested := in.TLDs
	if len(requested) == 0 {
		requested = []string{tld.PresetPopular}
	}
	p.in.LabelPrefixes, p.in.LabelSuffixes = p.filterAffixes(in.LabelPrefixes), p.filterAffixes(in.LabelSuffixes)
	suffixes := p.parseSuffixes(requested)
	if in.Name != "" {
		p.addPhrase(in.Name, suffixes)
	}
	for _, phrase := range in.Names {
		p.addPhrase(phrase, suffixes)
	}
	p.overflowCount = p.expandGroups(p.exactGroups) + p.expandGroups(p.ownAffixGroups)
	p.expandGroups(p.suggestionGroups)
	return p.plan
}

// filterAffixes returns the affixes that can be part of a label. It returns nil only for nil.
func (p *planner) filterAffixes(affixes []string) []string {
	return slices.DeleteFunc(slices.Clone(affixes), func(affix string) bool {
		// ParseSuffix, unlike Parse, drops no characters.
		host, err := domain.ParseSuffix("a" + strings.TrimSpace(affix) + "a")
		if err != nil || strings.Contains(host, ".") {
			p.addInvalidInput(affix)
			return true
		}
		return strings.TrimSpace(affix) == ""
	})
}

func (p *planner) addInvalidInput(input string) {
	p.invalidInputs = append(p.invalidInputs, fmt.Sprintf("%.40s", input))
}

// parseSuffixes expands the presets in inputs, and filters the suffixes by policy and price.
func (p *planner) parseSuffixes(inputs []string) (list suffixList) {
	seen := map[string]bool{}
	for _, input := range p.tlds.ExpandPresets(inputs) {
		suffix, reason := p.parseSuffix(input)
		isExplicit := slices.Contains(inputs, input)
		switch {
		case reason == "", reason == availability.NotOnSale && isExplicit:
			if !seen[suffix] {
				seen[suffix] = true
				p.addSuffix(&list, suffix)
			}
		case isExplicit && !slices.Contains(p.skipped, Skipped{input, reason}):
			p.skipped = append(p.skipped, Skipped{input, reason})
		}
	}
	return list
}

// parseSuffix returns input as an ASCII suffix, and the reason if no name under it can be available.
func (p *planner) parseSuffix(input string) (string, availability.Reason) {
	suffix, err := domain.ParseSuffix(input)
	if err != nil {
		return "", availability.UnknownTLD
	}
	if name, err := domain.Parse("example." + suffix); err != nil || name.Suffix() != suffix {
		return "", availability.UnknownTLD
	}
	return suffix, p.checker.ClassifySuffix(suffix)
}

func (p *planner) addSuffix(list *suffixList, suffix string) {
	if _, match := p.prices.FindBestOffer(suffix, p.query); match == price.OverLimit {
		list.overPriceCount++
	} else {
		list.suffixes = append(list.suffixes, suffix)
	}
}

// addPhrase adds the groups of one name or phrase.
func (p *planner) addPhrase(phrase string, list suffixList) {
	label, ownSuffix, err := p.parsePhrase(phrase)
	if err != nil {
		p.addInvalidInput(phrase)
		p.parseErrs = append(p.parseErrs, err)
		return
	}
	p.hasValidName = true
	if len(p.in.TLDs) == 0 && ownSuffix != "com" { // as in "kettle.co.uk", which ranks first
		own := p.parseSuffixes([]string{ownSuffix})
		others := slices.DeleteFunc(slices.Clone(list.suffixes), func(suffix string) bool { return suffix == ownSuffix })
		list.suffixes = slices.Concat(own.suffixes, others)
	}
	for _, spelling := range listSpellings(label) {
		p.exactGroups = append(p.exactGroups, labelGroup{spelling, list})
		p.ownAffixGroups = appendAffixed(p.ownAffixGroups, labelGroup{spelling, list}, p.in.LabelPrefixes, p.in.LabelSuffixes)
	}
	if len(list.suffixes) > 0 {
		p.addSuggestions(phrase, label, list.suffixes)
	}
}

// addSuggestions adds the domain hacks of label, then its variations under the first of suffixes.
func (p *planner) addSuggestions(phrase, label string, suffixes []string) {
	runes := []rune(label)
	for splitIndex := len(runes) - 2; splitIndex >= minHackLabelLength; splitIndex-- {
		if suffix, reason := p.parseSuffix(string(runes[splitIndex:])); reason == "" && (len(p.in.TLDs) == 0 || slices.Contains(suffixes, suffix)) {
			hack := labelGroup{label: string(runes[:splitIndex])}
			p.addSuffix(&hack.suffixList, suffix)
			p.suggestionGroups = append(p.suggestionGroups, hack)
		}
	}
	group := labelGroup{label, suffixList{suffixes: suffixes[:1]}}
	if words := strings.Fields(phrase); len(words) > 1 {
		if hyphenated, _, err := p.parsePhrase(strings.Join(words, "-")); err == nil {
			p.suggestionGroups = append(p.suggestionGroups, labelGroup{hyphenated, group.suffixList})
		}
	}
	if p.in.LabelPrefixes == nil {
		p.suggestionGroups = appendAffixed(p.suggestionGroups, group, defaultLabelPrefixes, nil)
	}
	if p.in.LabelSuffixes == nil {
		p.suggestionGroups = appendAffixed(p.suggestionGroups, group, nil, defaultLabelSuffixes)
	}
}

// appendAffixed appends a copy of base for each affix.
func appendAffixed(groups []labelGroup, base labelGroup, labelPrefixes, labelSuffixes []string) []labelGroup {
	for _, affix := range labelPrefixes {
		groups = append(groups, labelGroup{strings.TrimSpace(affix) + base.label, base.suffixList})
	}
	for _, affix := range labelSuffixes {
		groups = append(groups, labelGroup{base.label + strings.TrimSpace(affix), base.suffixList})
	}
	return groups
}

// expandGroups appends the names of groups, ordered by group and then by suffix, and returns how
// many exceeded maxCandidates. Those are the last suffixes, so that every label is tried.
func (p *planner) expandGroups(groups []labelGroup) (overflowCount int) {
	groups = slices.DeleteFunc(groups, func(group labelGroup) bool { return !p.admitGroup(group) })
	maxSuffixCount := 0
	for _, group := range groups {
		overflowCount += len(group.suffixes)
		maxSuffixCount = max(maxSuffixCount, len(group.suffixes))
	}
	namesByGroup := make([][]candidate, len(groups))
	for suffixIndex := 0; suffixIndex < maxSuffixCount && len(p.seenNames) < maxCandidates; suffixIndex++ {
		for i, group := range groups {
			if suffixIndex >= len(group.suffixes) || len(p.seenNames) == maxCandidates {
				continue
			}
			overflowCount--
			// A label may form a public suffix, as "co" does with "uk".
			suffix := group.suffixes[suffixIndex]
			if name, err := domain.Parse(group.label + "." + suffix); err == nil && name.Suffix() == suffix && !p.seenNames[name] {
				p.seenNames[name] = true
				namesByGroup[i] = append(namesByGroup[i], candidate{name: name})
			}
		}
	}
	p.candidates = append(p.candidates, slices.Concat(namesByGroup...)...)
	return overflowCount
}

// admitGroup reports whether group is new and its label is valid, and if so counts its names that cost too much.
func (p *planner) admitGroup(group labelGroup) bool {
	key := group.label + "." + cmp.Or(group.suffixes...)
	if _, err := domain.Parse(group.label); err != nil || p.seenLabels[key] { // an affix may make the label too long
		return false
	}
	p.seenLabels[key] = true
	p.overPriceCount += group.overPriceCount
	return true
}
