package domain

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

// scriptCombinations are the scripts that one writing system uses together: Japanese, Chinese and
// Korean. They are those of the "highly restrictive" level of UTS 39, section 5.2.
var scriptCombinations = [][]*unicode.RangeTable{
	{unicode.Latin, unicode.Han, unicode.Hiragana, unicode.Katakana},
	{unicode.Latin, unicode.Han, unicode.Bopomofo},
	{unicode.Latin, unicode.Han, unicode.Hangul},
}

// FindScript returns the script of r. It returns nil for a character that scripts share,
// such as a digit or a combining mark.
func FindScript(r rune) *unicode.RangeTable {
	if unicode.In(r, unicode.Common, unicode.Inherited) {
		return nil
	}
	for _, script := range unicode.Scripts {
		if unicode.Is(script, r) {
			return script
		}
	}
	return nil
}

// IsIDN reports whether the label has a character outside ASCII.
func (n Name) IsIDN() bool { return n.UnicodeLabel() != n.Label() }

// HasMixedScripts reports whether the label combines scripts that no writing system does,
// such as Latin and Cyrillic.
func (n Name) HasMixedScripts() bool {
	if !n.IsIDN() {
		return false
	}
	var scripts []*unicode.RangeTable
	for _, r := range n.UnicodeLabel() {
		if script := FindScript(r); script != nil && !slices.Contains(scripts, script) {
			scripts = append(scripts, script)
		}
	}
	return len(scripts) > 1 && !slices.ContainsFunc(scriptCombinations, func(combination []*unicode.RangeTable) bool {
		return !slices.ContainsFunc(scripts, func(script *unicode.RangeTable) bool { return !slices.Contains(combination, script) })
	})
}

// IsCJKWord reports whether the label has two or more characters, all of them Han, kana or
// Hangul. Two such characters are an ordinary word, not an abbreviation.
func (n Name) IsCJKWord() bool {
	label := n.UnicodeLabel()
	for _, r := range label {
		// The prolonged sound mark is shared by the two kana scripts, so it belongs to neither.
		if r != 'ー' && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul) {
			return false
		}
	}
	return utf8.RuneCountInString(label) >= 2
}
