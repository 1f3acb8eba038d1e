package availability

import (
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/tld"
)

const (
	// maxShortLabelLength is the longest label that any registry may reserve without reporting it.
	maxShortLabelLength = 2
	// maxHiddenShortLabelLength replaces it at a registry that reports no reservation.
	maxHiddenShortLabelLength = 3
)

// Sellers reports whether a loaded price list contains an ASCII suffix. It must not block.
type Sellers interface {
	SellsSuffix(suffix string) bool
}

// ClassifyUnregistered returns the result that name would have if its registry reported it as
// not found: [Available], [Reserved] or [Unconfirmed]. It makes no lookup.
func (c *Checker) ClassifyUnregistered(name domain.Name) Result {
	entry, ok := c.lookupEntry(name.Suffix())
	if !ok {
		return NewInvalidResult(ErrUnknownTLD)
	}
	result := classifyNotFound(name, entry)
	result.Source = Rules
	return result
}

// ClassifySuffix returns the reason why no name under an ASCII suffix can be [Available], or ""
// if its policy allows some. It makes no lookup.
func (c *Checker) ClassifySuffix(suffix string) Reason {
	switch entry, ok := c.lookupEntry(suffix); {
	case !ok:
		return UnknownTLD
	case entry.Closed || entry.ThirdLevelOnly:
		return ClosedSuffix
	case entry.NeedsSeller:
		return NotOnSale
	}
	return ""
}

// lookupEntry returns the entry of suffix, with NeedsSeller cleared if a price list sells it.
func (c *Checker) lookupEntry(suffix string) (*tld.Entry, bool) {
	entry, ok := c.tlds.Lookup(suffix)
	if ok && entry.NeedsSeller && c.options.Sellers != nil && c.options.Sellers.SellsSuffix(suffix) {
		entry = new(*entry)
		entry.NeedsSeller = false
	}
	return entry, ok
}

// classifyNotFound applies the TLD's registration policy to an unregistered name.
func classifyNotFound(name domain.Name, entry *tld.Entry) Result {
	var result Result
	switch {
	case entry.Closed || entry.ThirdLevelOnly:
		result = Result{Status: Reserved, Reason: ClosedSuffix}
	case name.IsSuffix() || entry.ReservesLabel(name.Label()):
		result = Result{Status: Reserved, Reason: ReservedName}
	default:
		result = Result{Status: Available, Reason: findUnconfirmedReason(name, entry), Restriction: entry.Restriction}
		if result.Reason != "" {
			result.Status = Unconfirmed
		}
	}
	if entry.ThirdLevelOnly || result.Reason == UnlistedSuffix {
		if suggestion, ok := name.SuggestName(); ok {
			result.Suggestion = suggestion.Unicode()
		}
	}
	return result
}

// findUnconfirmedReason returns the first rule by which the registry may reject an unregistered
// name without reporting it, or "" if none applies.
func findUnconfirmedReason(name domain.Name, entry *tld.Entry) Reason {
	switch {
	case name.HasUnknownSuffix():
		return UnlistedSuffix
	case entry.NeedsSeller:
		return NotOnSale
	case name.HasSymbol():
		return Symbol
	case name.HasMixedScripts():
		return MixedScripts
	case !entry.AcceptsCharacters(name):
		return UnsupportedScript
	case entry.MayReserveLabel(name.Label()):
		return ProtectedName
	case isShortLabel(name, entry):
		return ShortLabel
	case entry.HidesReservations && tld.IsCommonWord(name.Label()):
		return CommonWord
	case name.HasSuffixLabel() || name.Label() == "www":
		return TechnicalLabel
	}
	return ""
}

func isShortLabel(name domain.Name, entry *tld.Entry) bool {
	maxLength := maxShortLabelLength
	if entry.HidesReservations {
		maxLength = maxHiddenShortLabelLength
	}
	return name.LabelLength() <= maxLength && !name.IsCJKWord()
}

// IsLikelyPremium reports whether a name that is [Unconfirmed] for reason r may be on sale at
// a premium, so that its suffix's list price is a lower bound.
func (r Reason) IsLikelyPremium() bool { return r == ShortLabel || r == CommonWord }

// requiresCanary reports whether a "not found" would make name [Available].
func requiresCanary(name domain.Name, entry *tld.Entry) bool {
	return classifyNotFound(name, entry).Status == Available
}
