package lookup

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"namebeta-mcp/internal/domain"
)

// These values reach a language model, so they are bounded to limit prompt injection.
const (
	maxRegistrarLength = 100 // characters
	maxNameServerCount = 20
)

// registrarPlaceholders are the [NormalizeKey] forms of values that mean "no registrar".
var registrarPlaceholders = []string{"", "na", "none", "null", "unknown", "notapplicable", "notavailable", "notdisclosed", "redacted", "redactedforprivacy"}

// SetRegistrar sets r.Registrar to text, unless it is already set or text is not a plausible
// company name: short, printable and without an e-mail address.
func (r *Record) SetRegistrar(text string) {
	if r.Registrar != "" {
		return
	}
	for _, trailer := range []string{"[Tag =", "(http", "( http", "http://", "https://"} {
		text, _, _ = strings.Cut(text, trailer)
	}
	text = strings.Join(strings.Fields(text), " ")
	isDisallowed := func(c rune) bool { return !unicode.IsPrint(c) || strings.ContainsRune("@<>`\uFFFD", c) }
	if utf8.RuneCountInString(text) > maxRegistrarLength || strings.ContainsFunc(text, isDisallowed) ||
		slices.Contains(registrarPlaceholders, NormalizeKey(text)) || strings.HasPrefix(text, "No registrar") {
		return
	}
	r.Registrar = text
}

// AddNameServer adds host in lower case, unless it is a duplicate or the list is full. It
// reports whether host is a valid host name.
func (r *Record) AddNameServer(host string) bool {
	host = strings.ToLower(strings.TrimSuffix(host, "."))
	if _, tld, _ := strings.CutLast(host, "."); NormalizeKey(tld) == "" { // a single label or an IP address
		return false
	}
	// A value that ParseHost modifies, such as an e-mail address, is not a host name.
	if parsed, err := domain.ParseHost(host); err != nil || parsed != host {
		return false
	}
	if len(r.NameServers) < maxNameServerCount && !slices.Contains(r.NameServers, host) {
		r.NameServers = append(r.NameServers, host)
	}
	return true
}

// FillFrom sets the dates and the registrar that r lacks to those of other.
func (r *Record) FillFrom(other Record) {
	r.Registrar = cmp.Or(r.Registrar, other.Registrar)
	r.Created, r.Updated = cmp.Or(r.Created, other.Created), cmp.Or(r.Updated, other.Updated)
	r.Expires, r.Released = cmp.Or(r.Expires, other.Expires), cmp.Or(r.Released, other.Released)
}

// IsValidRegistrationDate reports whether t is a plausible registration or expiry date.
// Registries use year 1 or 1970 for "none", and RFC 3339 forbids offsets of 24 hours or more.
func IsValidRegistrationDate(t time.Time) bool {
	const minRegistrationYear = 1985
	_, offset := t.Zone()
	return t.Year() >= minRegistrationYear && (time.Duration(offset)*time.Second).Abs() < 24*time.Hour
}
