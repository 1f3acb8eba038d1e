package searchdomains

import (
	"errors"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"namebeta-mcp/internal/domain"
)

// parsePhrase returns the Unicode label and the suffix of the name that phrase denotes.
func (s searcher) parsePhrase(phrase string) (label, suffix string, err error) {
	name, err := s.checker.Parse(phrase)
	if _, hasUnknownSuffix := errors.AsType[*domain.UnknownSuffixError](err); hasUnknownSuffix || errors.Is(err, domain.ErrMultipleNames) {
		return "", "", err
	}
	if err != nil || strings.Contains(phrase, ". ") {
		// The dots of "node.js" and "Dr. Who" do not start a suffix.
		if name, err = s.checker.Parse(strings.ReplaceAll(phrase, ".", "")); err != nil {
			return "", "", err
		}
	}
	if suggestion, ok := name.SuggestName(); ok && name.HasUnknownSuffix() {
		name = suggestion // the label of "www.shop.pg" is a host
	}
	return name.UnicodeLabel(), name.Suffix(), nil
}

// transliterator replaces the Latin letters whose conventional ASCII spelling is not their base letter.
var transliterator = strings.NewReplacer(
	"ä", "ae", "ö", "oe", "ü", "ue", "ß", "ss", "æ", "ae", "ø", "oe", "å", "aa", "œ", "oe", "þ", "th", "ð", "d", "đ", "d", "ł", "l", "ı", "i",
)

// listSpellings returns label and, if it is an IDN label in the Latin script, its ASCII spelling.
func listSpellings(label string) []string {
	spelling := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFD.String(transliterator.Replace(label)))
	if spelling == label || strings.ContainsFunc(spelling, func(r rune) bool { return r > unicode.MaxASCII }) {
		return []string{label}
	}
	return []string{label, spelling}
}
