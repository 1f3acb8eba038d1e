package aftermarket

import (
	"strings"
	"testing"

	"namebeta-mcp/internal/domain/domaintest"
)

func TestClassify(t *testing.T) {
	for _, c := range []struct{ name, nameServers, expected string }{
		{"kettle.com", "ns1.afternic.com ns2.afternic.com", "for sale at Afternic: https://www.afternic.com/domain/kettle.com"},
		{"küche.de", "ns1.dan.com verification.example.net", "for sale at Afternic: https://www.afternic.com/domain/xn--kche-0ra.de"},
		{"kettle.com", "ns1.atom.com", "for sale at Atom: https://www.atom.com/name/kettle"},
		{"kettle.io", "ns1.atom.com", "for sale at Atom: https://www.atom.com/name/kettle.io"},
		{"kettle.com", "nsg1.namebrightdns.com", "for sale at HugeDomains: https://www.hugedomains.com/domain_profile.cfm?d=kettle.com"},
		{"kettle.com", "ns1.eftydns.com ns1.bodis.com", "for sale at Efty"},
		{"kettle.com", "ns1.sedoparking.com", "parked"},
		{"kettle.com", "ns1.afternic.com expired1.namebrightdns.com", "expired, and its holder may still renew it"},
		{"kettle.com", "ns1.domaincontrol.com ns1.namebrightdns.com ns1.atomregistrar.com ns1.name.com", ""},
		{"kettle.com", "ns1.jordan.com afternic.com.example.net ns1.sedo.com", ""},
		{"afternic.com", "ns1.afternic.com", ""},
		{"squadhelp.com", "ns1.atom.com", ""},
		{"namebrightdns.com", "nsg1.namebrightdns.com", ""},
		{"kettle.com", "", ""},
	} {
		name := domaintest.MustParse(t, c.name)
		if actual := Classify(name.ASCII(), strings.Fields(c.nameServers)...).BuildListing(name).FormatNote(); actual != c.expected {
			t.Errorf("Classify(%s, %s) = %q, expected %q", c.name, c.nameServers, actual, c.expected)
		}
	}
}

func TestStoredClassNumbersAreStable(t *testing.T) {
	expected := []string{"", "parked", "expired", "Afternic", "Atom", "HugeDomains", "BuyDomains", "DomainMarket", "Sedo", "Efty", "BrandBucket", "Nameshift", "PerfectDomain"}
	if len(operators) != len(expected)-1 || len(expected) > 1<<ClassBits {
		t.Fatalf("%d operators, expected %d that fit in %d bits", len(operators), len(expected)-1, ClassBits)
	}
	for number, text := range expected {
		if note := Class(number).BuildListing(domaintest.MustParse(t, "kettle.com")).FormatNote(); !strings.Contains(note, text) || (note == "") != (text == "") {
			t.Errorf("class %d = %q, expected %q", number, note, text)
		}
	}
}
