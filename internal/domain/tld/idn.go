package tld

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"namebeta-mcp/internal/domain"
)

//go:embed generated/idn.tsv
var idnTSV string

// An idnRule states which labels outside ASCII a registry accepts. Nil fields are inherited.
type idnRule struct {
	Scripts     *[]string `toml:"scripts"`      // keys of [unicode.Scripts]
	Letters     *string   `toml:"letters"`      // accepted in addition to Scripts
	ASCIILabels *bool     `toml:"ascii_labels"` // whether a label may be entirely ASCII
}

// loadIDNTable returns the rule of each TLD that publishes IDN tables.
var loadIDNTable = sync.OnceValue(func() map[string]idnRule {
	table := map[string]idnRule{}
	for _, line := range splitDataLines(idnTSV) {
		cells := strings.Split(line, "\t")
		rule := idnRule{Scripts: new(strings.Fields(cells[0])), Letters: &cells[1]}
		for name := range strings.FieldsSeq(cells[2]) {
			table[name] = rule
		}
	}
	return table
})

// mergeOver returns r with its nil fields taken from base.
func (r idnRule) mergeOver(base idnRule) idnRule {
	return idnRule{cmp.Or(r.Scripts, base.Scripts), cmp.Or(r.Letters, base.Letters), cmp.Or(r.ASCIILabels, base.ASCIILabels)}
}

func (r idnRule) validateScripts() error {
	if r.Scripts == nil {
		return nil
	}
	for _, script := range *r.Scripts {
		if unicode.Scripts[script] == nil {
			return fmt.Errorf("scripts value %q is not the name of a Unicode script, such as Latin or Han", script)
		}
	}
	return nil
}

// AcceptsCharacters reports whether the registry is known to accept the characters of name's
// label. The data is incomplete, so false does not prove that the label is invalid.
func (p *Policy) AcceptsCharacters(name domain.Name) bool {
	isIDNTLD := strings.HasPrefix(name.TLD(), "xn--")
	if !name.IsIDN() && !isIDNTLD {
		return true
	}
	rule := p.idn.mergeOver(loadIDNTable()[name.TLD()]).mergeOver(idnRule{Scripts: new([]string), Letters: new("")})
	var scripts []*unicode.RangeTable
	for _, script := range *rule.Scripts {
		scripts = append(scripts, unicode.Scripts[script])
	}
	acceptsLatin := slices.Contains(scripts, unicode.Latin) || *rule.Letters != ""
	acceptsASCII := *cmp.Or(rule.ASCIILabels, new(!isIDNTLD || acceptsLatin))
	if !name.IsIDN() {
		return acceptsASCII
	}
	if isIDNTLD { // an internationalized TLD accepts its own script
		lastRune, _ := utf8.DecodeLastRuneInString(name.Unicode())
		if script := domain.FindScript(lastRune); script != nil {
			scripts = append(scripts, script)
		}
	}
	return containsOnly(name.UnicodeLabel(), scripts, *rule.Letters)
}

// containsOnly reports whether each character of label is ASCII, in letters or in one of scripts.
// A character that scripts share, such as a combining mark, must follow one in scripts.
func containsOnly(label string, scripts []*unicode.RangeTable, letters string) bool {
	followsScript := false
	for _, r := range label {
		followsScript = unicode.In(r, scripts...) || followsScript && unicode.In(r, unicode.Common, unicode.Inherited)
		if r >= utf8.RuneSelf && !followsScript && !strings.ContainsRune(letters, r) {
			return false
		}
	}
	return true
}
