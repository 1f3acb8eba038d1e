package whois

import (
	"cmp"
	"slices"
	"strings"

	"namebeta-mcp/internal/lookup"
)

// A fieldParser collects the labelled values of a response. If a label repeats, the first
// value is used, because the domain's record precedes those of its contacts.
type fieldParser struct {
	record               lookup.Record
	domain               string // as echoed by the server
	created, expires     date
	updated, released    date
	declaredOrder        dateOrder // as declared by the response
	hasRegistrationField bool      // a holder, a registry ID or any date is present
	hasUnknownStatus     bool      // a status is neither known nor a "not found" phrase

	section         section  // of the current paragraph
	openHeading     fieldKey // a label whose values follow on later lines
	headingHasValue bool     // openHeading has received a value
}

// A section is the kind of object that a paragraph describes.
type section int

const (
	unknownSection section = iota // no line of the paragraph has been parsed
	domainSection
	contactSection
	hostSection
)

// contactWords occur in the first label of a paragraph about a contact or a related object.
var contactWords = []string{
	"contact", "registrant", "registrar", "holder", "owner", "admin", "tech", "billing",
	"person", "role", "organi", "nichdl", "nsset", "keyset",
}

// sharedLabels occur in both domain records and contact records.
var sharedLabels = []string{"created", "createdon", "registered", "status", "state", "eppstatus"}

func parseFields(text string) *fieldParser {
	p := &fieldParser{}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		p.declaredOrder = cmp.Or(p.declaredOrder, parseDeclaredOrder(line))
		switch trimmed := strings.TrimLeft(line, "*-= \t"); {
		case line == "":
			p.section = unknownSection
			// Only a name server list may be separated from its heading by a blank line.
			if p.openHeading != nameServerKey || p.headingHasValue {
				p.openHeading = noKey
			}
		case trimmed != "" && !strings.ContainsAny(trimmed[:1], "%#;>"):
			p.parseLine(trimmed)
		case strings.HasPrefix(strings.TrimLeft(line, "% "), "release process:"): // Registro.br's only line for a lapsed name
			p.record.AddStatuses(strings.TrimLeft(line, "% "))
		}
	}
	return p
}

func (p *fieldParser) parseLine(line string) {
	label, value := splitLabel(line)
	// Some servers respond only with "example.nl is in quarantine".
	if domain, status, ok := strings.Cut(line, " is "); ok && strings.Contains(domain, ".") && !strings.Contains(domain, " ") {
		p.record.AddStatuses(status)
	}
	// Under a heading, "Registered until expiry" and "Domain Traders Ltd" are values.
	if (p.openHeading == statusKey || p.openHeading == registrarKey && !p.headingHasValue) && value != "" && findLabelEnd(line) < 0 {
		label, value = "", ""
	}
	key := loadKeysByLabel()[label]
	p.updateSection(key, cmp.Or(label, lookup.NormalizeKey(line[:min(len(line), maxLabelBytes)])), strings.HasSuffix(line, ":"))
	p.hasRegistrationField = p.hasRegistrationField || label == "changed" // unlike its synonyms, never the database's own date
	switch {
	case p.section == hostSection, p.section == contactSection && (key == updatedKey || slices.Contains(sharedLabels, label)):
	case key == noKey:
		p.parseLineUnderHeading(line, label, value)
	case value == "" && key == registrarKey && !strings.HasSuffix(line, ":"):
		// Without a colon the word may be the end of a sentence, so only a labelled name can follow.
		p.openHeading, p.headingHasValue = key, true
	case value == "":
		p.hasRegistrationField = p.hasRegistrationField || key == holderKey
		p.openHeading, p.headingHasValue = key, false
	default:
		p.openHeading, p.headingHasValue = noKey, true
		if key == nameServerKey {
			p.openHeading = key
		}
		p.setField(key, value)
	}
}

// updateSection determines the section of the current paragraph from one line's label.
func (p *fieldParser) updateSection(key fieldKey, label string, isHeading bool) {
	isContact := func() bool {
		return slices.ContainsFunc(contactWords, func(word string) bool { return strings.Contains(label, word) })
	}
	switch {
	case key == hostKey:
		p.section = hostSection
	case key == domainKey:
		p.section = domainSection
	case p.section == unknownSection && isContact(), key == holderKey && isHeading, label == "nichdl":
		p.section = contactSection
	case p.section == unknownSection:
		p.section = domainSection
	}
}

// parseLineUnderHeading parses a line without a known label as a value of openHeading.
func (p *fieldParser) parseLineUnderHeading(line, label, value string) {
	isNameLabel := slices.Contains([]string{"name", "organization", "organizationname"}, label)
	switch p.openHeading {
	case noKey:
	case nameServerKey:
		if isNameLabel {
			line = value
		}
		// Some lists put the domain's label before each host.
		words := strings.Fields(line)
		p.headingHasValue = p.addNameServer(line) || len(words) == 2 && label == "" && p.addNameServer(words[1])
		if !p.headingHasValue {
			p.openHeading = noKey
		}
	case registrarKey:
		if isNameLabel {
			p.setField(registrarKey, value)
		} else if label == "" && !p.headingHasValue {
			p.setField(registrarKey, line)
		}
		p.headingHasValue = true
	case statusKey:
		p.record.AddStatuses(line)
	case domainKey, createdKey, expiresKey, updatedKey:
		if label == "" {
			p.setField(p.openHeading, line)
		}
		p.openHeading = noKey
	}
}

func (p *fieldParser) setField(key fieldKey, value string) {
	// An unparsable date, such as "before 1996", is still evidence of registration.
	p.hasRegistrationField = p.hasRegistrationField || key == holderKey || (key == createdKey || key == expiresKey) && hasDigit(value)
	switch key {
	case domainKey:
		if first, _, _ := strings.Cut(value, " "); strings.Contains(first, ".") {
			p.domain = cmp.Or(p.domain, first)
		}
	case createdKey:
		p.created = cmp.Or(p.created, parseDate(value))
	case expiresKey:
		p.expires = cmp.Or(p.expires, parseDate(value))
	case updatedKey:
		p.updated = cmp.Or(p.updated, parseDate(value))
	case releasedKey:
		p.released = cmp.Or(p.released, parseDate(value))
	case registrarKey:
		p.record.SetRegistrar(value)
	case statusKey:
		p.setStatus(value)
	case nameServerKey:
		p.addNameServer(value)
	case dnssecKey:
		if signed, ok := dnssecValues[lookup.NormalizeKey(value)]; ok && p.record.DNSSEC == nil {
			p.record.DNSSEC = &signed
		}
	case dsKey:
		if p.record.DNSSEC == nil && hasDigit(value) {
			p.record.DNSSEC = new(true)
		}
	}
}

func hasDigit(s string) bool { return strings.ContainsAny(s, digits) }

var dnssecValues = map[string]bool{
	"yes": true, "y": true, "true": true, "signed": true, "signeddelegation": true, "active": true,
	"no": false, "n": false, "false": false, "unsigned": false, "unsigneddelegation": false, "inactive": false,
}

// datedStatuses are followed by the date of expiry, as in "Connected (2018/03/31)".
var datedStatuses = []string{"connected", "registered", "okuntil"}

func (p *fieldParser) setStatus(value string) {
	if slices.Contains(datedStatuses, lookup.NormalizeKey(value)) {
		_, until, _ := strings.Cut(value, " ")
		p.setField(expiresKey, strings.TrimLeft(until, " ("))
	}
	if !p.record.AddStatuses(value) && !p.hasUnknownStatus {
		status, _, _ := strings.Cut(value, ",")
		p.hasUnknownStatus = !slices.ContainsFunc(lookup.SplitSentences("status "+status), lookup.Sentence.IndicatesNotFound)
	}
}

// addNameServer adds the host at the start of value, ignoring addresses and remarks after it.
func (p *fieldParser) addNameServer(value string) bool {
	if end := strings.IndexAny(value, " \t,(["); end >= 0 {
		value = value[:end]
	}
	return p.record.AddNameServer(value)
}

// hasRegistrationData reports whether a date, a registrar or a name server was parsed.
func (p *fieldParser) hasRegistrationData() bool {
	return p.created != date{} || p.expires != date{} || p.record.Registrar != "" || len(p.record.NameServers) > 0
}

// toRecord returns the record, omitting dates whose day and month order is unknown.
func (p *fieldParser) toRecord(tld string) lookup.Record {
	zone := lookup.LoadRegistryTimeZone(tld)
	if _, echoedTLD, ok := strings.CutLast(strings.TrimSuffix(p.domain, "."), "."); ok {
		tld = strings.ToLower(echoedTLD)
	}
	order := cmp.Or(p.created.inferDateOrder(), p.expires.inferDateOrder(), p.declaredOrder, dateOrderByTLD[tld])
	p.record.Created, p.record.Expires = p.created.toTime(order, zone), p.expires.toTime(order, zone)
	p.record.Updated, p.record.Released = p.updated.toTime(order, zone), p.released.toTime(order, zone)
	return p.record
}
