package availability

import "slices"

// A Reason explains a status other than [Available] or [Taken], or a missing Record.
type Reason string

// The reasons. [Reasons] explains each.
const (
	RegistryReserved Reason = "registry_reserved"
	ReservedName     Reason = "reserved_name"
	ClosedSuffix     Reason = "closed_suffix"

	DNSOnly           Reason = "dns_only"
	NoLookup          Reason = "no_lookup"
	RegistrarRefused  Reason = "registrar_refused"
	ShortLabel        Reason = "short_label"
	Symbol            Reason = "symbol_in_label"
	CommonWord        Reason = "common_word"
	ProtectedName     Reason = "protected_name"
	TechnicalLabel    Reason = "technical_label"
	MixedScripts      Reason = "mixed_scripts"
	UnsupportedScript Reason = "unsupported_script"
	NotOnSale         Reason = "not_on_sale"
	UnlistedSuffix    Reason = "unlisted_suffix"

	NoWHOIS          Reason = "no_whois"
	UntestedRegistry Reason = "untested_registry"

	RegistryTimeout     Reason = "registry_timeout"
	RegistryUnreachable Reason = "registry_unreachable"
	RegistryThrottled   Reason = "registry_throttled"
	RegistryRefused     Reason = "registry_refused"
	RegistryUnreadable  Reason = "registry_unreadable"
	RegistryUnreliable  Reason = "registry_unreliable"
	RegistryBusy        Reason = "registry_busy"
	RegistryPaused      Reason = "registry_paused"
	DNSFailed           Reason = "dns_failed"

	Empty         Reason = "empty"
	TooLong       Reason = "too_long"
	BadLabel      Reason = "bad_label"
	UnknownTLD    Reason = "unknown_tld"
	UnknownSuffix Reason = "unknown_suffix"
	MultipleNames Reason = "multiple_names"
)

// An Explanation gives the status and the user-facing text of a reason.
type Explanation struct {
	Reason Reason
	Status Status
	Text   string
}

// Reasons explains every reason.
var Reasons = []Explanation{
	{RegistryReserved, Reserved, "the registry withholds this name"},
	{ReservedName, Reserved, "this name is kept for the registry's own use, or protected by ICANN"},
	{ClosedSuffix, Reserved, "the public can't register under this suffix"},
	{DNSOnly, Unconfirmed, "not in DNS; the registry was not asked"},
	{NoLookup, Unconfirmed, "not in DNS, but the registry offers no lookup; ask a registrar"},
	{RegistrarRefused, Unconfirmed, "no registration was found, but a registrar will not sell the name, so it may be withheld"},
	{ShortLabel, Unconfirmed, "not registered, but names this short are likely reserved or premium; ask a registrar"},
	{Symbol, Unconfirmed, "not registered, but few registries accept emoji or symbols; ask a registrar"},
	{CommonWord, Unconfirmed, "not registered, but a common word is likely reserved or premium at this registry; ask a registrar"},
	{ProtectedName, Unconfirmed, "not registered, but ICANN may reserve it as the name of a country or an organization; ask a registrar"},
	{TechnicalLabel, Unconfirmed, "not registered, but registries reserve labels such as www, ltd or gov; as a suffix, this name is not known to exist"},
	{MixedScripts, Unconfirmed, "not registered, but registries refuse a label that mixes scripts, such as Latin and Cyrillic"},
	{UnsupportedScript, Unconfirmed, "not registered, but the registry is not known to accept these characters; ask a registrar"},
	{NotOnSale, Unconfirmed, "not registered, but no registrar is known to sell this suffix"},
	{UnlistedSuffix, Unconfirmed, "no registration was found, but this suffix is not known to exist"},
	{NoWHOIS, Unconfirmed, "not registered, but only WHOIS reports this registry's reservations, and this network can't reach it; ask a registrar"},
	{UntestedRegistry, Unconfirmed, `the registry says "not found", but no registered name is known to test it with; ask a registrar`},
	{RegistryTimeout, Unknown, "the registry did not respond in time"},
	{RegistryUnreachable, Unknown, "the registry is down or can't be reached"},
	{RegistryThrottled, Unknown, "the registry is rate limiting our queries"},
	{RegistryRefused, Unknown, "the registry rejected the query"},
	{RegistryUnreadable, Unknown, "the registry's response was empty or unrecognized"},
	{RegistryUnreliable, Unknown, `the registry says "not found" even for registered names`},
	{RegistryBusy, Unknown, "not asked yet, to stay within this registry's rate limit"},
	{RegistryPaused, Unknown, "not asked yet, because this registry throttled, rejected or failed recent queries"},
	{DNSFailed, Unknown, "DNS failed, and no registry could be asked instead"},
	{Empty, Invalid, "no name is left after cleaning"},
	{TooLong, Invalid, "a label has over 63 characters, or the input over 4,096"},
	{BadLabel, Invalid, "a label breaks the DNS rules, as a hyphen at either end does"},
	{UnknownTLD, Invalid, "no such top-level domain"},
	{UnknownSuffix, Invalid, "no such suffix"},
	{MultipleNames, Invalid, "the input holds several names; give each one separately"},
}

// Explain returns the user-facing text of r, or "" if r is empty.
func (r Reason) Explain() string {
	if i := slices.IndexFunc(Reasons, func(e Explanation) bool { return e.Reason == r }); i >= 0 {
		return Reasons[i].Text
	}
	return ""
}
