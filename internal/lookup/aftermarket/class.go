// Package aftermarket determines whether a registered name is for sale, parked or expired,
// from its name servers (class.go) and its _for-sale records (record.go).
package aftermarket

import "strings"

// A Class is what a name's servers indicate about it. Caches and indexes store the numbers,
// so a number is never changed or reused. Every class fits in [ClassBits] bits.
type Class uint8

// The classes. Each class from Afternic on means "for sale at this marketplace".
const (
	None          Class = 0
	Parked        Class = 1
	Expired       Class = 2
	Afternic      Class = 3
	Atom          Class = 4
	HugeDomains   Class = 5
	BuyDomains    Class = 6
	DomainMarket  Class = 7
	Sedo          Class = 8
	Efty          Class = 9
	BrandBucket   Class = 10
	Nameshift     Class = 11
	PerfectDomain Class = 12
)

// ClassBits is the number of bits that hold any [Class].
const ClassBits = 4

// An operator runs the name servers of one class.
type operator struct {
	marketplace string   // empty unless the class means "for sale"
	website     string   // the marketplace's registrable name
	urlTemplate string   // of a listing, with {domain} or {label}; empty if unknown
	nameServers []string // each also matches the hosts under it
}

// operators omits registrars' default servers, which indicate nothing about a name.
var operators = map[Class]operator{
	Parked: {nameServers: []string{
		"sedoparking.com", "bodis.com", "parkingcrew.net", "parklogic.com", "above.com", "abovedomains.com",
		"smartname.com", "cashparking.com", "voodoo.com", "ztomy.com",
	}},
	Expired: {nameServers: []string{
		"pendingrenewaldeletion.com", "renewyourname.net", "expired1.namebrightdns.com", "expired2.namebrightdns.com",
		"expirationwarning.net", "onamae-expired.com", "dns-expired.com", "expired.reg.ru", "domainhasexpired.com",
	}},
	Afternic: {"Afternic", "afternic.com", "https://www.afternic.com/domain/{domain}",
		[]string{"afternic.com", "dan.com", "undeveloped.com", "park.do", "namefind.com"}},
	Atom: {"Atom", "atom.com", "https://www.atom.com/name/{label}",
		[]string{"atom.com", "squadhelp.com"}},
	HugeDomains: {"HugeDomains", "hugedomains.com", "https://www.hugedomains.com/domain_profile.cfm?d={domain}",
		[]string{"nsg1.namebrightdns.com", "nsg2.namebrightdns.com", "hugedomainsdns.com"}},
	BuyDomains: {"BuyDomains", "buydomains.com", "https://www.buydomains.com/{domain}",
		[]string{"ns.buydomains.com", "this-domain-for-sale.com"}},
	DomainMarket: {"DomainMarket", "domainmarket.com", "https://www.domainmarket.com/{domain}",
		[]string{"domainmarket.com", "domain-is-4-sale-at-domainmarket.com"}},
	Sedo: {"Sedo", "sedo.com", "https://sedo.com/search/details/?domain={domain}",
		[]string{"sl1.sedo.com", "sl2.sedo.com"}},
	Efty:          {"Efty", "efty.com", "", []string{"eftydns.com"}},
	BrandBucket:   {"BrandBucket", "brandbucket.com", "", []string{"brandbucket.com"}},
	Nameshift:     {"Nameshift", "nameshift.com", "", []string{"nameshift.com"}},
	PerfectDomain: {"PerfectDomain", "perfectdomain.com", "", []string{"perfectdomain.com"}},
}

var classByNameServer, classByWebsite = indexOperators()

func indexOperators() (byNameServer, byWebsite map[string]Class) {
	byNameServer, byWebsite = map[string]Class{}, map[string]Class{}
	for class, operator := range operators {
		for _, host := range operator.nameServers {
			byNameServer[host] = class
		}
		if operator.website != "" {
			byWebsite[operator.website] = class
		}
	}
	return byNameServer, byWebsite
}

// Classify returns the class of the registered name asciiName. Both arguments are in lower case,
// with no trailing dot. If the servers' classes differ, the result is that of [Merge].
func Classify(asciiName string, nameServers ...string) Class {
	class := None
	for _, host := range nameServers {
		if hostClass := matchHost(classByNameServer, host); hostClass != None && !isOperatorName(asciiName, host) {
			class = Merge(class, hostClass)
		}
	}
	return class
}

// Merge returns the class of a name that has servers of both classes: [Expired] overrides
// a marketplace, which overrides [Parked]. It is commutative and associative.
func Merge(a, b Class) Class {
	if a == Expired || b == Expired {
		return Expired
	}
	return max(a, b)
}

// isOperatorName reports whether asciiName belongs to an operator, as afternic.com does.
func isOperatorName(asciiName, nameServer string) bool {
	return classByNameServer[asciiName] != None || classByWebsite[asciiName] != None || strings.HasSuffix(nameServer, "."+asciiName)
}

// matchHost returns the class of host or of its closest parent. It matches whole labels.
func matchHost(classes map[string]Class, host string) Class {
	for ; host != ""; _, host, _ = strings.Cut(host, ".") {
		if class, ok := classes[host]; ok {
			return class
		}
	}
	return None
}
