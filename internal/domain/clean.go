package domain

import (
	"net/netip"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"
	"golang.org/x/text/width"
)

// characterMapping applies the UTS 46 mapping table without validating labels.
var characterMapping = idna.New(idna.MapForLookup(), idna.ValidateLabels(false))

// wordPunctuation is part of spelling in Catalan, Hebrew, Tibetan and Japanese (RFC 5892).
const wordPunctuation = "·׳״་・"

// cleanHost extracts the host from input, folds it, and drops disallowed characters.
func cleanHost(input string, keepUnderscores bool) (string, error) {
	if len(input) > MaxInputBytes {
		return "", ErrTooLong
	}
	host := input
	if strings.ContainsFunc(input, func(r rune) bool { return !isHostRune(r) }) {
		// Dropping the characters between two names would form a third.
		if (!keepUnderscores || !isDNSName(input)) && hasMultipleNames(input) {
			return "", ErrMultipleNames
		}
		host = extractHost(strings.TrimSpace(width.Fold.String(input)))
		if _, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
			return "", ErrBadLabel
		}
		host = foldCharacters(host, keepUnderscores)
	} else if !keepUnderscores && separateJoinedNames(host) != host {
		return "", ErrMultipleNames
	}
	if host = strings.TrimRight(host, "."); host == "" {
		return "", ErrEmpty
	}
	return host, nil
}

// extractHost returns the host part of a URL or e-mail address. It accepts pasted input that
// net/url rejects.
func extractHost(s string) string {
	s, isURL := cutScheme(s)
	// Before the first dot, as in "what?.io", these are disallowed characters, not delimiters.
	for i, r := range s {
		if strings.ContainsRune(`/\?#]`, r) && (isURL || hasInnerDot(s[:i])) {
			s = s[:i]
			break
		}
	}
	s = s[strings.LastIndexByte(s, '@')+1:]
	if host, _, ok := strings.Cut(s, ":"); ok && hasInnerDot(host) || isURL && strings.Count(s, ":") == 1 {
		s = host
	}
	if decoded, err := url.PathUnescape(s); isURL && err == nil {
		return decoded
	}
	return s
}

// cutScheme returns what follows the scheme of a URL, or else all of s.
func cutScheme(s string) (rest string, isURL bool) {
	// As in browsers, any number of slashes may follow http: or https:.
	if scheme, rest, ok := strings.Cut(s, ":"); ok && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https")) {
		return strings.TrimLeft(rest, `/\`), true
	}
	if scheme, rest, ok := strings.Cut(s, "//"); ok && !strings.ContainsAny(scheme, "/?#") && !hasInnerDot(scheme) {
		return rest, true
	}
	return s, false
}

func hasInnerDot(s string) bool { return strings.ContainsAny(strings.Trim(s, "."), ".。") }

// foldCharacters maps each character according to UTS 46, maps dashes to hyphens, and drops the disallowed ones.
func foldCharacters(host string, keepUnderscores bool) string {
	var folded []byte
	for _, r := range host {
		switch {
		case r < utf8.RuneSelf:
			if r = unicode.ToLower(r); isHostRune(r) || keepUnderscores && r == '_' {
				folded = append(folded, byte(r))
			}
		case unicode.Is(unicode.Dash, r):
			folded = append(folded, '-')
		case unicode.Is(unicode.Join_Control, r):
			// Persian and Indic spelling needs joiners, but none is valid after an ASCII character.
			if len(folded) > 0 && folded[len(folded)-1] >= utf8.RuneSelf {
				folded = utf8.AppendRune(folded, r)
			}
		default:
			// The digit is a base character, so that a combining mark is accepted.
			if mapped, err := characterMapping.ToUnicode("0" + string(r)); err == nil && !strings.ContainsFunc(mapped, isDisallowedRune) {
				folded = append(folded, mapped[1:]...)
			}
		}
	}
	return string(folded)
}

func isHostRune(r rune) bool {
	return 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || r == '-' || r == '.'
}

// isDNSName reports whether s is a name from which [ParseHost] drops nothing.
func isDNSName(s string) bool {
	return !strings.ContainsFunc(strings.ToLower(s), func(r rune) bool { return !isHostRune(r) && r != '_' })
}

// isDisallowedRune reports whether r is punctuation or a symbol, such as a curly quote or ®,
// that UTS 46 allows but no registry accepts.
func isDisallowedRune(r rune) bool {
	isPunctuationOrSymbol := unicode.In(r, unicode.P, unicode.Sc, unicode.Sm) || r <= unicode.MaxLatin1 && unicode.IsSymbol(r)
	return isPunctuationOrSymbol && !isHostRune(r) && !strings.ContainsRune(wordPunctuation, r)
}
