package tld

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
)

// A Service describes the RDAP and WHOIS servers of one registry.
type Service struct {
	Registry      string        // the suffix that the servers are authoritative for
	Operator      string        // identifies the servers' operator, if it has several host names
	RDAP          string        // base URL with a trailing slash; empty means no RDAP server
	RDAPQuirks    []Quirk       // deviations of the RDAP server
	WHOIS         string        // host or host:port; empty means no WHOIS server
	WHOISQuery    string        // query template containing {name}; empty means "{name}"
	WHOISCharset  string        // IANA name of the response encoding; empty means UTF-8
	OmitsExpiry   bool          // neither server publishes expiry dates
	DropTimeline  *DropTimeline // read it with [Entry.GetDropTimeline]
	WHOISDecides  bool          // only WHOIS reports reservations, so RDAP's 404 is inconclusive
	OmitsNotFound bool          // the WHOIS response for an unregistered name has no recognizable statement
	CanaryNames   []string      // overrides the defaults of [Service.ListCanaryNames]
}

// A Quirk is a deviation of an RDAP server from standard behaviour.
type Quirk string

// The supported quirks.
const (
	TakenOn401 Quirk = "taken-on-401" // responds with 401 for a registered name
	Bare404    Quirk = "bare-404"     // its 404 has no RDAP body or content type
	HTTP1      Quirk = "http1"        // needs one connection per concurrent query
)

var knownQuirks = []Quirk{TakenOn401, Bare404, HTTP1}

// HasQuirk reports whether the RDAP server has quirk.
func (s *Service) HasQuirk(quirk Quirk) bool { return slices.Contains(s.RDAPQuirks, quirk) }

// ListCanaryNames returns names that are expected to be registered in the registry of suffix,
// most likely first. Querying one shows whether a server returns "not found" for every name.
func (s *Service) ListCanaryNames(suffix string) []string {
	if len(s.CanaryNames) > 0 {
		return s.CanaryNames
	}
	return slices.Compact([]string{"nic." + s.Registry, "google." + suffix, "google." + s.Registry})
}

// serviceRule holds the [[suffix]] keys that override a [Service]. Nil fields are inherited.
type serviceRule struct {
	Operator      *string       `toml:"operator"`
	RDAP          *string       `toml:"rdap"` // may contain {suffix}
	RDAPQuirks    *[]Quirk      `toml:"rdap_quirks"`
	WHOIS         *string       `toml:"whois"`
	WHOISQuery    *string       `toml:"whois_query"`
	WHOISCharset  *string       `toml:"whois_charset"`
	OmitsExpiry   *bool         `toml:"omits_expiry"`
	DropTimeline  *DropTimeline `toml:"drop_timeline"`
	WHOISDecides  *bool         `toml:"whois_decides"`
	OmitsNotFound *bool         `toml:"omits_not_found"`
	CanaryNames   *[]string     `toml:"controls"`
}

// normalizeService validates the rule as applied to suffix, and adds a trailing slash to RDAP.
func (r *serviceRule) normalizeService(suffix string) error {
	if r.RDAP != nil && *r.RDAP != "" {
		if _, err := parseBaseURL(strings.ReplaceAll(*r.RDAP, "{suffix}", suffix)); err != nil {
			return err
		}
		*r.RDAP = strings.TrimSuffix(*r.RDAP, "/") + "/"
	}
	if operator := r.Operator; operator != nil && *operator != "" && !isASCIISuffix(*operator) {
		return fmt.Errorf("operator %q must consist of lower-case letters, digits, hyphens and dots", *operator)
	}
	if query := r.WHOISQuery; query != nil && *query != "" && (!strings.Contains(*query, "{name}") || strings.ContainsAny(*query, "\r\n")) {
		return fmt.Errorf("whois_query %q must be a single line containing {name}", *query)
	}
	if charset := r.WHOISCharset; charset != nil && *charset != "" {
		if _, err := htmlindex.Get(*charset); err != nil {
			return fmt.Errorf("whois_charset %q is not a known charset", *charset)
		}
	}
	if r.RDAPQuirks != nil {
		for _, quirk := range *r.RDAPQuirks {
			if !slices.Contains(knownQuirks, quirk) {
				return fmt.Errorf("rdap_quirks value %q is not one of %q", quirk, knownQuirks)
			}
		}
	}
	return nil
}

func (r *serviceRule) setsServer() bool { return r.RDAP != nil || r.WHOIS != nil }

func (r *serviceRule) applyService(service *Service, suffix string) {
	if r.setsServer() {
		service.Registry, service.Operator = suffix, ""
	}
	overrideField(&service.Operator, r.Operator)
	overrideField(&service.RDAP, r.RDAP)
	overrideField(&service.RDAPQuirks, r.RDAPQuirks)
	overrideField(&service.WHOIS, r.WHOIS)
	overrideField(&service.WHOISQuery, r.WHOISQuery)
	overrideField(&service.WHOISCharset, r.WHOISCharset)
	overrideField(&service.OmitsExpiry, r.OmitsExpiry)
	service.DropTimeline = cmp.Or(r.DropTimeline, service.DropTimeline)
	overrideField(&service.WHOISDecides, r.WHOISDecides)
	overrideField(&service.OmitsNotFound, r.OmitsNotFound)
	overrideField(&service.CanaryNames, r.CanaryNames)
	service.RDAP = strings.ReplaceAll(service.RDAP, "{suffix}", suffix)
}
