package rdap

import (
	"encoding/json/jsontext"
	"slices"
	"strings"
	"time"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/lookup"
)

// A domainObject holds the non-personal members of an RDAP domain (RFC 9083, section 5.3).
type domainObject struct {
	annotations
	Class       string `json:"objectClassName"`
	LDHName     string `json:"ldhName"`
	UnicodeName string `json:"unicodeName"`
	Events      []struct {
		Action string `json:"eventAction"`
		Date   string `json:"eventDate"`
	} `json:"events"`
	Entities    []entity `json:"entities"`
	NameServers []struct {
		LDHName string `json:"ldhName"`
	} `json:"nameservers"`
	SecureDNS struct {
		Signed textList   `json:"delegationSigned"`
		DS     []struct{} `json:"dsData"`
	} `json:"secureDNS"`
}

type entity struct {
	Handle string           `json:"handle"`
	Roles  textList         `json:"roles"`
	VCard  []jsontext.Value `json:"vcardArray"`
}

func (d *domainObject) matchesName(name domain.Name) bool {
	matches := func(candidate string) bool {
		candidate = strings.TrimSuffix(candidate, ".")
		return strings.EqualFold(candidate, name.ASCII()) || strings.EqualFold(candidate, name.Unicode())
	}
	return strings.EqualFold(d.Class, "domain") && (matches(d.LDHName) || matches(d.UnicodeName))
}

func (d *domainObject) toRecord(tld string) lookup.Record {
	r := lookup.Record{
		Created: d.findEventDate(createdActions, tld),
		Updated: d.findEventDate(updatedActions, tld),
		Expires: d.findEventDate(expiresActions, tld),
	}
	for _, status := range d.Status {
		r.AddStatuses(status)
	}
	for _, server := range d.NameServers {
		r.AddNameServer(server.LDHName)
	}
	for _, e := range d.Entities {
		if slices.Contains(e.Roles, "registrar") {
			// If a jCard has both org and fn, fn may be an employee's name.
			r.SetRegistrar(e.getVCardProperty("org"))
			r.SetRegistrar(e.getVCardProperty("fn"))
			r.SetRegistrar(e.Handle)
		}
	}
	switch signed := d.SecureDNS.Signed; {
	case slices.Contains(signed, "false"):
		r.DNSSEC = new(false)
	case slices.Contains(signed, "true"), len(d.SecureDNS.DS) > 0:
		r.DNSSEC = new(true)
	}
	return r
}

// The event actions of each date, in order of preference. Only the first of each is in IANA's registry for that purpose.
var (
	createdActions = []string{"registration", "record created"}
	updatedActions = []string{"last changed", "last updated", "last modified", "record last updated"}
	expiresActions = []string{"expiration", "soft expiration", "record expires", "expiry", "expires", "registrar expiration"}
)

// findEventDate returns the date of the first of actions that has a valid one, or the zero time.
func (d *domainObject) findEventDate(actions []string, tld string) time.Time {
	for _, action := range actions {
		for _, event := range d.Events {
			if lookup.NormalizeKey(event.Action) != lookup.NormalizeKey(action) {
				continue
			}
			if t := parseDate(event.Date, tld); lookup.IsValidRegistrationDate(t) {
				return t
			}
		}
	}
	return time.Time{}
}

// parseDate parses RFC 3339 and the nonconforming formats that servers send. It returns the zero time for any other.
func parseDate(text, tld string) time.Time {
	text = strings.Replace(text, " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return t
		}
	}
	t, _ := time.ParseInLocation("2006-01-02T15:04:05", text, lookup.LoadRegistryTimeZone(tld))
	return t
}

// getVCardProperty returns the text of a jCard property (RFC 7095, section 3.3), or "".
func (e entity) getVCardProperty(key string) string {
	var properties [][]textList
	if len(e.VCard) < 2 || !decodeJSON(e.VCard[1], &properties) {
		return ""
	}
	for _, property := range properties {
		if len(property) >= 4 && slices.Contains(property[0], key) && len(property[3]) > 0 {
			return property[3][0]
		}
	}
	return ""
}
