package auth

import (
	"strings"
	"unicode"
)

// MaxLabelRunes is the maximum length of a key's label, a user's display name and a client's name.
const MaxLabelRunes = 80

// SanitizeLabel returns one line of at most [MaxLabelRunes], without invisible or bidirectional
// control characters.
func SanitizeLabel(label string) string {
	visible := strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) || unicode.IsSpace(r) {
			return r
		}
		return -1
	}, label)
	runes := []rune(strings.Join(strings.Fields(visible), " "))
	if len(runes) > MaxLabelRunes {
		runes = append(runes[:MaxLabelRunes-1], '…')
	}
	return string(runes)
}
