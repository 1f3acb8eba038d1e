package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestPriceFileAppliesToEveryCommand(t *testing.T) {
	env, path := newEnvironment(t), filepath.Join(t.TempDir(), "prices.csv")
	writePrices := func(rows string) {
		if err := os.WriteFile(path, []byte("registrar,tld,register,renew,currency\n"+rows), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	writePrices("Promo,com,1,30,EUR\nFlat,com,12,12,EUR\nFlat,io,20,50,EUR\n")
	for command, expected := range map[string]string{
		"check kettlory.com":                             `available +rdap +12.00 +12.00 +Flat`,
		"prices kettlory.com":                            `Cheapest to keep: Flat, 36.00 EUR for 3 years`,
		"prices taken-kettlory.com --years 1":            `Cheapest to keep: Flat, 12.00 EUR for 1 year of renewals`,
		"tlds --sort register":                           `(?s)\.com +1.00 +30.00 +61.00 +Promo.*\.io `,
		"search kettlory --tlds com,io --max-renewal 20": `(?s)kettlory.com +available +rdap +12.00.*Left out for their price`,
	} {
		actual := env.runCommand(t, append(strings.Fields(command), "--currency", "EUR", "--price-file", path)...)
		if !regexp.MustCompile(expected).MatchString(actual) {
			t.Errorf("%s printed\n%s\nexpected a match of %s", command, actual, expected)
		}
	}

	writePrices("Flat,com,12,twelve,EUR\n")
	for _, command := range []string{"tlds", "stdio"} {
		if code, stderr := env.runFailingCommand(t, command, "--price-file", path); code != 2 || !strings.Contains(stderr, `line 2: renew "twelve"`) {
			t.Errorf("%s exited %d with %q, expected 2 and the invalid value", command, code, stderr)
		}
	}
}
