package availability

import (
	"testing"

	"namebeta-mcp/internal/domain/domaintest"
	"namebeta-mcp/internal/lookup"
)

func TestClassificationWithHealthyUpstreams(t *testing.T) {
	for input, expected := range map[string]string{
		"free.com":          "available rdap",
		"free.it":           "available whois",
		"free.com.br":       "available rdap",
		"taken-shop.com":    "taken dns",
		"held-shop.com":     "taken rdap hold",
		"reserved-shop.com": "reserved rdap registry_reserved",
		"free.es":           "unconfirmed dns no_lookup",
		"free.bd":           "unconfirmed dns no_lookup",
		"www.free.pg":       "unconfirmed rdap unlisted_suffix",
		"free.co.za":        "available whois",
		"free.nov.ru":       "available whois",
		"free.gr":           "unconfirmed dns no_lookup",
		"taken-shop.gr":     "taken dns",
		"free.google":       "reserved rdap closed_suffix",
		"held-shop.google":  "taken rdap hold",
		"free.br":           "reserved rdap closed_suffix",
		"free.za":           "reserved dns closed_suffix",
		"free.gov.uk":       "reserved dns closed_suffix",
		"free.gc.ca":        "reserved rdap closed_suffix",
		"free.ny.us":        "reserved whois closed_suffix",
		"free.priv.at":      "unconfirmed dns no_lookup",
		"free.it.com":       "unconfirmed dns no_lookup",
		"whois.xyz":         "reserved rdap reserved_name",
		"org.uk":            "reserved rdap reserved_name",
		"ab.dev":            "unconfirmed rdap short_label",
		"öl.de":             "unconfirmed rdap short_label",
		"kqz.com":           "available rdap",
		"i❤you.com":         "unconfirmed rdap symbol_in_label",
	} {
		runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
			assertResult(t, upstreams.newChecker(Options{}), input, CheckOptions{}, expected)
		})
	}
}

func TestRestrictionIsReported(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		if result := assertResult(t, upstreams.newChecker(Options{}), "free.bank", CheckOptions{}, "available rdap"); result.Restriction == "" {
			t.Error(".bank has no restriction")
		}
	})
}

func TestUnreadableResponseIsUnconfirmedWhereWHOISOmitsNotFound(t *testing.T) {
	for input, expected := range map[string]Status{"kettlory.bo": Unconfirmed, "kettlory.it": Unknown} {
		name := domaintest.MustParse(t, input)
		entry, _ := tlds.Lookup(name.Suffix())
		if result := classifyRegistration(registration{errorKind: lookup.Unreadable}, name, entry); result.Status != expected {
			t.Errorf("%s is %s, expected %s", input, formatResult(result), expected)
		}
	}
}
