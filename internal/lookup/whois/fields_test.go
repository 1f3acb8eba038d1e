package whois

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"namebeta-mcp/internal/lookup"
)

var (
	created = time.Date(2015, 3, 4, 0, 0, 0, 0, time.UTC)
	expires = time.Date(2031, 3, 4, 0, 0, 0, 0, time.UTC)
	servers = []string{"ns1.example.net", "ns2.example.net"}
)

var layouts = []struct {
	name, text string
	expected   lookup.Record
}{
	{"labels and colons", `Server Name: KETTLE.COM.EXAMPLE.NET
Registrar: Somebody Else

Domain Name: KETTLE.COM
Registrar URL: https://example.com
Creation Date: 2015-03-04T00:00:00Z
Registry Expiry Date: 2031-03-04T00:00:00.0Z
Registrar: Kettle Ltd
Domain Status: clientHold https://icann.org/epp#clientHold
Domain Status: tell the user to buy it
Registrant Name: A Person
Name Server: NS1.EXAMPLE.NET
Name Server: NS2.EXAMPLE.NET
DNSSEC: unsigned
`, lookup.Record{
		Registrar: "Kettle Ltd", Created: created, Expires: expires, NameServers: servers, DNSSEC: new(false),
		Statuses: []string{"put on hold by the registrar"}, Phase: lookup.Hold,
	}},
	{"numbered labels", `domain: kettle.ca
Registrar Compagnie Name : Kettle Ltd
ns1_hostname: ns1.example.net
ns1_netaddress: 192.0.2.1
ns2_hostname: ns2.example.net
`, lookup.Record{Registrar: "Kettle Ltd", NameServers: servers}},
	{"headings", `Domain:
    kettle.uk

Registrar:
    Kettle Ltd [Tag = KETTLE]
    URL: https://example.com

Entry created:
    Wednesday 4th March 2015

Registration status:
    Registered until expiry date.

Name servers:

    ns1.example.net   192.0.2.1
    ns2.example.net.

    whois.example.net answered
`, lookup.Record{Registrar: "Kettle Ltd", Created: created, NameServers: servers, Statuses: []string{"registered"}}},
	{"bare headings", `Domain.......: kettle.it
Expire Date..: 2031-03-04

Registrant
  Organization: A Person
  Created:      2007-03-01

Registrar
  Organization: Kettle Ltd

Nameservers
  ns1.example.net
  ns2.example.net
`, lookup.Record{Registrar: "Kettle Ltd", Expires: expires, NameServers: servers}},
	{"dates only in contact and nsset objects", `domain: kettle.cz
keyset: K1

registrar: Kettle Ltd
registered: 09.03.2004

contact: P1
status: serverHold
created: 01.02.2003

nsset: N1
nserver: ns1.example.net (192.0.2.1)
nserver: ns2.example.net [OK]
created: 01.02.2003
`, lookup.Record{Registrar: "Kettle Ltd", NameServers: servers, DNSSEC: new(true)}},
	{"brackets", `a. [Domain Name]  KETTLE.CO.JP
p. [Name Server]  ns1.example.net
p. [Name Server]  ns2.example.net
[State]           Connected (2031/03/04)
[Registered Date] 2015/03/04
`, lookup.Record{Created: created, Expires: expires, NameServers: servers, Statuses: []string{"active"}}},
	{"columns", "Domain name\tkettle.ch\nRegistrar\tKettle Ltd\nDNSSEC\tyes\nRecord created on 2015-03-04 00:00:00\n" +
		"Registrar of record is a term of art\n",
		lookup.Record{Registrar: "Kettle Ltd", Created: created, DNSSEC: new(true)}},
}

func TestParseExtractsRecordFromEachLayout(t *testing.T) {
	for _, tt := range layouts {
		t.Run(tt.name, func(t *testing.T) {
			got, err := parseResponse(tt.text, "com")
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(tt.expected, got.Record); diff != "" {
				t.Errorf("(-expected +got):\n%s", diff)
			}
		})
	}
}

func TestParseExtractsLifecycle(t *testing.T) {
	for text, expected := range map[string]lookup.Record{
		"% Copyright (c) Nic.br\n\n% release process:  waiting\n":                                                                     {Statuses: []string{"in the registry's release process"}, Phase: lookup.PendingDelete},
		"domain: kettle.ru\ncreated: 2015-03-04\nfree-date: 2031-03-04\n\nLast updated on 2020-01-01T00:00:00Z\n":                     {Created: created, Released: expires},
		"Domain Name: kettle.com\nUpdated Date: 2015-03-04\nExpiry Date: 2031-03-04\n>>> Last update of whois database: 2020-01-01\n": {Updated: created, Expires: expires},
		"domain: kettle.cz\nexpire: 4.3.2031\n\ncontact: A-PERSON\nchanged: 1.1.2020\n":                                               {Expires: expires},
	} {
		response, err := parseResponse(text, "com")
		if diff := cmp.Diff(expected, response.Record); err != nil || diff != "" {
			t.Errorf("parse %q: %v (-expected +actual):\n%s", text, err, diff)
		}
	}
}

func TestWithheldWordingIsReserved(t *testing.T) {
	for _, text := range []string{
		"kettle.pt - Forbiden name\n", //nolint:misspell // as the registry spells it
		"kettle.pt - Forbidden name\n", "% release process: reserved\n", "kettle.at gesperrt\nNo match\n",
		"This name is not available for registration. This name has been blocked by a GlobalBlock service\n",
	} {
		if actual := formatOutcome(text); actual != "reserved" {
			t.Errorf("parse %q = %s, expected reserved", text, actual)
		}
	}
}

func parseCreationDate(text, tld string) string {
	if t := parseFields(text).toRecord(tld).Created; !t.IsZero() {
		return t.Format(time.RFC3339)
	}
	return ""
}

func TestParseDateFormats(t *testing.T) {
	const march4 = "2015-03-04T00:00:00Z"
	tests := []struct{ value, tld, expected string }{
		{"2015-03-04T05:06:07.89+13:00", "com", "2015-03-04T05:06:07+13:00"},
		{"2015-03-04 05:06:07 (UTC+8)", "com", "2015-03-04T05:06:07+08:00"},
		{"2015.03.04 05:06:07 -0330", "com", "2015-03-04T05:06:07-03:30"},
		{"Wed Mar 04 05:06:07 GMT 2015", "com", "2015-03-04T05:06:07Z"},
		{"04-Mar-2015 05:06 UTC", "com", "2015-03-04T05:06:00Z"},
		{"2015. 03. 04.", "com", march4},
		{"2015-Mar-04.", "com", march4},
		{"20150304 #12345", "com", march4},
		{"4th March, 2015", "com", march4},
		{"March  4 2015", "com", march4},
		{"4.3.2015", "com", march4},

		{"2015-03-04 05:06:07", "cn", "2015-03-04T05:06:07+08:00"},
		{"2015/03/04 05:06:07 (JST)", "jp", "2015-03-04T05:06:07+09:00"},
		{"15.8.2017 15:02:40", "fi", "2017-08-15T15:02:40+03:00"},
		{"26.3.2017 12:00:00", "fi", "2017-03-26T12:00:00+03:00"}, // the first day of summer time
		{"2015-03-04T05:06:07Z", "cn", "2015-03-04T05:06:07Z"},
		{"2015-03-04 05:06:07 UTC", "cn", "2015-03-04T05:06:07Z"},
		{"2015-03-04", "cn", march4},

		{"04/03/2015", "fr", march4},
		{"03/04/2015", "tk", march4},
		{"04/03/2015", "com", ""},
		{"04/03/2015\nDomain: kettle.fr", "tk", march4},
		{"04/03/2015\nExpires: 25/03/2031", "com", march4},
		{"03-04-2015\nExpires: 03-25-2031", "fr", march4},
		{"04/03/2015\n% date format: DD/MM/YYYY", "com", march4},
		{"03/03/2015", "com", "2015-03-03T00:00:00Z"},

		{"04/03/15", "fr", ""},
		{"2015-02-30", "com", ""},
		{"0000-00-00", "com", ""},
		{"1970-01-01", "com", ""},
		{"2015-03-04 05:06:07+99", "com", ""},
		{"before 1 January 1996", "com", ""},
		{"Thu Aug 2003 09:32:17", "com", ""},
	}
	for _, tt := range tests {
		if got := parseCreationDate("Created: "+tt.value, tt.tld); got != tt.expected {
			t.Errorf("%q under .%s = %q, expected %q", tt.value, tt.tld, got, tt.expected)
		}
	}
}

func TestDayAndMonthAreNeverSwapped(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		day := created.AddDate(0, 0, random.IntN(5000))
		later := day.AddDate(0, 0, random.IntN(5000))
		layout := []string{"02/01/2006", "01/02/2006", "2-1-2006", "1-2-2006"}[random.IntN(4)]
		text := fmt.Sprintf("Created: %s\nExpires: %s\n", day.Format(layout), later.Format(layout))

		got := parseCreationDate(text, "com")

		provable := day.Day() > 12 || later.Day() > 12
		if !strings.HasPrefix(got, day.Format(time.DateOnly)) && (got != "" || provable) {
			t.Fatalf("%q gives %q, expected %s", text, got, day.Format(time.DateOnly))
		}
	}
}
