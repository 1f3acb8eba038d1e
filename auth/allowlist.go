package auth

import (
	"slices"
	"strings"
)

// An Allowlist holds e-mail addresses, e-mail domains, or "*" for every user of the provider. A
// domain does not include its subdomains.
type Allowlist []string

// Allows reports whether a user with this verified address is listed. An empty address matches only "*".
func (l Allowlist) Allows(email string) bool {
	at := strings.LastIndexByte(email, '@')
	return slices.ContainsFunc(l, func(entry string) bool {
		return entry == "*" || at > 0 && (equalFoldASCII(entry, email) || equalFoldASCII(entry, email[at+1:]))
	})
}

// equalFoldASCII ignores case, but does not equate an ASCII letter with a longer character that
// folds to it, such as the Kelvin sign.
func equalFoldASCII(a, b string) bool { return len(a) == len(b) && strings.EqualFold(a, b) }
