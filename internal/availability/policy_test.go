package availability

import (
	"strings"
	"testing"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/domaintest"
)

func TestClassifyUnregistered(t *testing.T) {
	checker := NewChecker(tlds, Sources{}, Options{})
	for expected, inputs := range map[Reason]string{
		"": "kettlory.dev test.com kqz.com test.io kqz.ai germany.com germany.de red-cross.de kettlory.co.za kettlory.bd " +
			"kettlory.com.pg kettlory.nov.ru bücherkessel.de château.fr ação.com.br кофейня.рф кофейня.com 献立.jp 한글.kr " +
			"コーヒー店abc.jp 献立.app kettlory.中国 网店.中国 καφές.eu kettlory.tokyo.jp żółwik.de",
		ShortLabel:        "ab.com 猫.jp kqz.app kqz.xyz kqz.live kqz.co kqz.uk.com",
		CommonWord:        "test.dev computer.xyz colour.studio",
		TechnicalLabel:    "kettlory.ltd.de kettlory.gouv.uk kettlory.gen.uk kettlory.mil.de www.io",
		MixedScripts:      "pаypal-login.com αλφαabc.com 한글かな.com",
		UnsupportedScript: "bücherwurm.uk bücherwurm.io кофейня.de żółw.com.br żółw.ch kettlorix.рф 咖啡店.kr bücher.uk.com bəkon.de żółw.be",
		Symbol:            "i❤you.com",
		ProtectedName:     "germany.site united-kingdom.shop allemagne.top unesco.com",
		NotOnSale:         "kettlory.web kettlory.pay kettlory.fly",
		UnlistedSuffix:    "www.kettlory.pg kettlory.co.np",
		ReservedName:      "red-cross.tech olympic.com olímpico.shop african-union.org nic.xyz",
		ClosedSuffix: "kettlory.wed kettlory.jus.br kettlory.pol.tr kettlory.idf.il kettlory.net.uk kettlory.政务 kettlory.gov.ru " +
			"kettlory.chiyoda.tokyo.jp www.kettlory.kawasaki.jp",
	} {
		for input := range strings.FieldsSeq(inputs) {
			result := checker.ClassifyUnregistered(domaintest.MustParse(t, input))
			if result.Reason != expected || (result.Status == Available) != (expected == "") {
				t.Errorf("ClassifyUnregistered(%s) = %s, expected reason %q", input, formatResult(result), expected)
			}
		}
	}
}

func TestRestrictionOfSecondLevelIsNotInherited(t *testing.T) {
	checker := NewChecker(tlds, Sources{}, Options{})
	for input, expected := range map[string]bool{"kettlory.ua": true, "kettlory.com.ua": false, "kettlory.bank.in": true, "kettlory.co.in": false} {
		if result := checker.ClassifyUnregistered(domaintest.MustParse(t, input)); (result.Restriction != "") != expected {
			t.Errorf("restriction of %s = %q, expected one: %t", input, result.Restriction, expected)
		}
	}
}

type fakeSellers map[string]bool

func (s fakeSellers) SellsSuffix(suffix string) bool { return s[suffix] }

func TestPriceListPutsSuffixOnSale(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, upstreams *fakeUpstreams) {
		checker := upstreams.newChecker(Options{Sellers: fakeSellers{"pay": true, "wed": true}})

		assertResult(t, checker, "free-shop.pay", CheckOptions{}, "available rdap")
		assertResult(t, checker, "free-shop.web", CheckOptions{}, "unconfirmed rdap not_on_sale")
		assertResult(t, checker, "held-shop.web", CheckOptions{}, "taken rdap hold")
		for suffix, expected := range map[string]Reason{"pay": "", "web": NotOnSale, "wed": ClosedSuffix, "notatld": UnknownTLD} {
			if actual := checker.ClassifySuffix(suffix); actual != expected {
				t.Errorf("ClassifySuffix(%s) = %q, expected %q", suffix, actual, expected)
			}
		}
	})
}

func TestInvalidInputErrorStatesCause(t *testing.T) {
	checker := NewChecker(tlds, Sources{}, Options{})
	for input, expected := range map[string]string{
		"!!!":                  "Invalid domain format",
		"shop.com.notatld":     "Invalid domain format",
		"google.com, bing.com": "Invalid domain format: the input holds several names; give each one separately",
		"kettlorix.com.uk":     "Invalid domain format: no such suffix; did you mean kettlorix.co.uk?",
	} {
		name, err := checker.Parse(input)
		if actual := NewInvalidInputError(err).Error(); actual != expected || name != (domain.Name{}) {
			t.Errorf("Parse(%q) = %q with error text %q, expected %q", input, name, actual, expected)
		}
	}
}
