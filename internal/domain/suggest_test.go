package domain

import (
	"errors"
	"testing"
)

func TestParseSuggestsNameForMistypedSuffix(t *testing.T) {
	for input, expected := range map[string]string{
		"kettlorix.com.uk":     "kettlorix.co.uk",
		"www.kettlorix.com.nz": "kettlorix.co.nz",
		"kettlorix.co.au":      "kettlorix.com.au",
		"kettlorix.biz.uk":     "kettlorix.co.uk",
		"kettlorix.con.au":     "kettlorix.com.au",
		"kettlorix.org.jp":     "kettlorix.or.jp",
		"kettlorix.edu.uk":     "kettlorix.ac.uk",
		"kettlorix.com.com":    "kettlorix.com",
		"kettlorix.com.shop":   "kettlorix.shop",
	} {
		_, err := Parse(input)
		if suffixErr, ok := errors.AsType[*UnknownSuffixError](err); !ok || suffixErr.Suggestion.ASCII() != expected {
			t.Errorf("Parse(%q) returned error %#v, expected the suggestion %s", input, err, expected)
		}
	}
}

func TestSuggestNameUnderWildcardRule(t *testing.T) {
	for input, expected := range map[string]string{
		"www.kettlory.pg": "kettlory.com.pg",
		"kettlory.co.np":  "kettlory.com.np",
		"kettlory.com.ck": "kettlory.co.ck",
		"kettlory.pg":     "kettlory.com.pg",
		"kettlory.za":     "kettlory.co.za",
		"com.pg":          "",
		"a.b.kawasaki.jp": "",
	} {
		name, _ := Parse(input)
		if actual, _ := name.SuggestName(); actual.ASCII() != expected {
			t.Errorf("SuggestName of %s = %q, expected %q", input, actual, expected)
		}
	}
}
