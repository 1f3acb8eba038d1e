package whois

import (
	"slices"
	"strings"
	"sync"

	"namebeta-mcp/internal/lookup"
)

// A fieldKey identifies a field, independently of its label.
type fieldKey int

const (
	noKey fieldKey = iota
	domainKey
	createdKey
	expiresKey
	updatedKey
	releasedKey
	registrarKey
	statusKey
	nameServerKey
	dnssecKey
	dsKey     // a delegation signer record, which implies DNSSEC
	holderKey // a field that only a registered name has; its value is not stored
	hostKey   // starts a host record, which some servers return with the domain's
)

// loadKeysByLabel returns the field key for the [lookup.NormalizeKey] form of each label.
var loadKeysByLabel = sync.OnceValue(func() map[string]fieldKey {
	index := map[string]fieldKey{}
	for key, labels := range map[fieldKey]string{
		domainKey: `domain domainname completedomainname query dominio nombrededominio domaine nomdedomaine ace ドメイン名 도메인이름`,
		createdKey: `created createdon createdat createddate createdate creationdate creationtime datecreated originalcreated
			registered registeredon registereddate registration registrationdate registrationtime dateregistered firstregistrationdate
			domaincreated domaincreatedate domaincreationdate domainregistered domainregistrationdate domaindateregistered
			domainrecordactivated domainnamecommencementdate recordcreated recordcreatedon entrycreated
			activated acivated activatedon activation activationdate assigned dateapproved approvaldate
			fechadecreacion fechadecreación fechaderegistro datedecréation datedecreation 登録年月日 등록일`,
		expiresKey: `expires expireson expiresat expire expired expiredate expiry expirydate expdate expiration expirationdate
			expirationtime registryexpirydate registryexpirationdate registrarregistrationexpirationdate
			domainexpires domainexpirationdate domainexpirydate domaincurrentlyexpires domaindatebilleduntil
			recordexpires recordexpireson recordexpired recordwillexpireon renewal renewaldate daterenewal
			paidtill validity validuntil validdate fechadevencimiento fechadeexpiración datedexpiration 有効期限 사용종료일`,
		updatedKey: `changed modified modifieddate modificationdate lastmodified domaindatelastmodified dernieremodification dernièremodification
			updated updatedon updateddate updatedate lastupdate lastupdatetime lastupdated lastupdatedon lastupdateddate entryupdated
			domainlastupdated domainlastupdateddate domainrecordlastupdated recordlastupdated recordlastupdatedon informationlastupdated 最終更新`,
		releasedKey: `freedate available datetorelease dateoutofquarantine tbrreleasedate`,
		registrarKey: `registrar registrarname sponsoringregistrar sponsoringregistrarorganization currentregistar currentregistrar
			registrarhandle registrarcompagniename registrationserviceprovider authorizedagency registeredby`,
		statusKey: `status state domainstatus domainstate domaintype eppstatus querystatus registrationstatus renstatus renewalstatus
			flags etat statut estado estatusdeldominio 状態`,
		nameServerKey: `nameserver nameservers nserver ns nsname nshostname dns dnsname dnsservers servers hostname domainserver domainservers domainnameservers
			currentnameservers nameserverinformation nameserversinformation domainserversinlistedorder nameserversinthelistedorder
			primaryserver secondaryserver primaryns secondaryns primarynameserver secondarynameserver primaryserverhostname
			secondaryserverhostname thirdserverhostname fourthserverhostname servidoresdenombre servidordenombresdedominio
			domainnameserverslistedinorder serveur serveurdenoms serveursdenoms tonicwhoisd ネームサーバ`,
		dnssecKey: `dnssec dnssecsigned signed domainsigned`,
		dsKey:     `ds dsrdata dsrecord dsdata dnssecdsdata dnskey dslist keytag keyset signingkey`,
		holderKey: `registrant registrantname registrantorganization holder holderc owner ownername titular adminc techc
			administrativecontact admincontact technicalcontact domainmanagers domainid registrydomainid roid mntby mntnr`,
		hostKey: `servername`,
	} {
		for label := range strings.FieldsSeq(labels) {
			index[label] = key
		}
	}
	return index
})

// These bounds limit the work spent on lines of prose.
const (
	maxLabelBytes = 64
	maxLabelWords = 4
)

// splitLabel parses "Label: value", "[Label] value" and "Label value", each with an optional
// item number. It returns the [lookup.NormalizeKey] form of the label, and the value.
func splitLabel(line string) (label, value string) {
	if item, rest, ok := strings.Cut(line, " "); ok && len(item) <= 3 && (strings.HasSuffix(item, ".") || strings.HasPrefix(rest, "[")) {
		line = strings.TrimSpace(rest)
	}
	if end := findLabelEnd(line); end >= 0 {
		label, value = normalizeLabel(line[:end]), strings.TrimLeft(line[end+1:], " \t.:")
		if loadKeysByLabel()[label] != noKey {
			return label, value
		}
	}
	if spaced, rest := splitAtSpace(line); spaced != "" {
		return spaced, rest
	}
	return label, value
}

// findLabelEnd returns the index of the delimiter after the label, or -1. The colons in a URL
// or a time of day are not delimiters.
func findLabelEnd(line string) int {
	delimiters := ":#"
	if strings.HasPrefix(line, "[") {
		delimiters = "]"
	}
	end := strings.IndexAny(line[:min(len(line), maxLabelBytes)], delimiters)
	if end < 0 || strings.HasPrefix(line[end:], "://") || end > 0 && end+1 < len(line) && isDigit(line[end-1]) && isDigit(line[end+1]) {
		return -1
	}
	return end
}

const digits = "0123456789"

func isDigit(b byte) bool { return strings.IndexByte(digits, b) >= 0 }

// normalizeLabel removes a parenthesized remark and the first half of a bilingual label.
func normalizeLabel(label string) string {
	if before, rest, ok := strings.Cut(label, "("); ok {
		_, after, _ := strings.Cut(rest, ")")
		label = before + after
	}
	if _, second, ok := strings.Cut(label, " / "); ok {
		label = second
	}
	return lookup.NormalizeKey(label)
}

// splitAtSpace finds the longest known label among a line's first words.
func splitAtSpace(line string) (label, value string) {
	rest := line
	for range maxLabelWords {
		end := strings.IndexAny(rest, " \t")
		if end < 0 {
			end = len(rest)
		}
		word, gap := rest[:end], rest[end:]
		if word == "" || len(word) > maxLabelBytes || strings.ContainsAny(word, ".,:"+digits) {
			break
		}
		normalized := lookup.NormalizeKey(line[:len(line)-len(gap)])
		rest = strings.TrimLeft(gap, " \t")
		// Dates and hosts are validated by their syntax. Other values must be column-aligned, or any
		// sentence starting with "Registrar" would be parsed as a field.
		isColumnAligned := rest == "" || strings.HasPrefix(gap, "\t") || strings.HasPrefix(gap, "  ")
		if key := loadKeysByLabel()[normalized]; key != noKey && (isColumnAligned || slices.Contains([]fieldKey{domainKey, createdKey, expiresKey, nameServerKey}, key)) {
			label, value = normalized, rest
		}
	}
	return label, value
}
