package price

import (
	"slices"
	"strings"
	"unicode"
)

// A precedence decides between two offers of one registrar. The higher one is kept.
type precedence int

const (
	precedenceIndirect precedence = iota // a third party's copy of the registrar's prices
	precedenceList                       // the registrar's own list
	precedenceQuote                      // the registrar's own quote
	precedenceOperator                   // the operator's price file
)

// supersedes reports whether o replaces other, an offer of the same registrar. Of two
// indirect offers the dearer is kept: a mirror has served an outdated price under a
// current date, and prices seldom fall.
func (o *Offer) supersedes(other *Offer) bool {
	if o.precedence != other.precedence {
		return o.precedence > other.precedence
	}
	return new(Query).CompareAmounts(o, other) > 0
}

// NormalizeRegistrar returns the letters and digits of a registrar's name or ID in
// lower case, so that "Name.com" and "name-com" are equal.
func NormalizeRegistrar(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// matchesAny reports whether any of names, each an ID or a display name, denotes the
// registrar of r. A registrar can have several sites, such as inwx.de and inwx.com.
func (r *RegistrarRow) matchesAny(names ...string) bool {
	label, _, _ := strings.Cut(r.ID, ".")
	aliases := []string{NormalizeRegistrar(r.ID), NormalizeRegistrar(label), NormalizeRegistrar(r.Registrar)}
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(aliases, NormalizeRegistrar(name)) })
}

// findOwnSource returns the source that is dedicated to the registrar of row, or nil.
func (c *Catalog) findOwnSource(row *RegistrarRow) *sourceState {
	for _, source := range c.sources {
		if !source.hasManyRegistrars() && row.matchesAny(source.ID, source.Registrar) {
			return source
		}
	}
	return nil
}
