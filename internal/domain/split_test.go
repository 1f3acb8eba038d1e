package domain

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var splitCases = map[string][]string{
	"google.com, bing.com":                  {"google.com", "bing.com"},
	"a.com b.io\tc.co.uk\r\nd.de":           {"a.com", "b.io", "c.co.uk", "d.de"},
	"a.com and b.com, or c.com":             {"a.com", "b.com", "c.com"},
	"a.com; kettlory; b.com":                {"a.com", "kettlory", "b.com"},
	"a.com b.com kettlory":                  {"a.com", "b.com", "kettlory"},
	"my shop.com, your shop.com":            {"my shop.com", "your shop.com"},
	"例え。jp、ｂ．ｃｏｍ":                           {"例え.jp", "b.com"},
	"https://a.com/x?y=1,2 https://b.com/":  {"https://a.com/x?y=1,2", "https://b.com/"},
	"https://a.com/,https://b.com/":         {"https://a.com/", "https://b.com/"},
	"first.last@a.com;B <b@b.com>":          {"first.last@a.com", "B <b@b.com>"},
	"a.com_b.com":                           {"a.com", "b.com"},
	"a.de_b.de":                             {"a.de", "b.de"},
	"a.co.uk–b.shop–c.fr":                   {"a.co.uk", "b.shop", "c.fr"},
	"google.com-bing.de":                    {"google.com", "bing.de"},
	"A.DE-my-b.de":                          {"A.DE", "my-b.de"},
	"kettle.dev-kettle.app":                 {"kettle.dev", "kettle.app"},
	"a.de\ufe0fb.io":                        {"a.de", "b.io"},
	"a.xyz--b.com":                          {"a.xyz", "b.com"},
	"例え.jp・b.com":                           {"例え.jp", "b.com"},
	"пример.рф_b.ru":                        {"пример.рф", "b.ru"},
	"www.de-vries.de":                       {"www.de-vries.de"},
	"jan.de-vries.nl":                       {"jan.de-vries.nl"},
	"shop.net-a-porter.com":                 {"shop.net-a-porter.com"},
	"www.my_shop.com":                       {"www.my_shop.com"},
	"a.xn--bcher-kva.de":                    {"a.xn--bcher-kva.de"},
	"https://bank.com-login.net":            {"https://bank.com-login.net"},
	"https://a.com/b.com_c.html":            {"https://a.com/b.com_c.html"},
	"jan.de_vries@a.com":                    {"jan.de_vries@a.com"},
	"a. com, b. com":                        {"a. com", "b. com"},
	"a[.]com b[.]com":                       {"a[.]com", "b[.]com"},
	"my shop.com":                           {"my shop.com"},
	"Smith, Jones & Co.co.uk":               {"Smith, Jones & Co.co.uk"},
	"https://a.com/go?to=b.com,c.com;d.com": {"https://a.com/go?to=b.com,c.com;d.com"},
}

func TestSplitNames(t *testing.T) {
	for input, expected := range splitCases {
		if actual := SplitNames(input); !slices.Equal(actual, expected) {
			t.Errorf("SplitNames(%q) = %q, expected %q", input, actual, expected)
		}
		if _, err := Parse(input); errors.Is(err, ErrMultipleNames) != (len(expected) > 1) {
			t.Errorf("Parse(%q) returned error %v for %d names", input, err, len(expected))
		}
	}
}

func TestTwoDottedNamesAreNeverJoined(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	forms := []string{"%.com", "www.%.io", "%.co.uk", "%é.fr", "https://%.dev", "%。中国", "\"%.net\""}
	separators := []string{" ", ",", ", ", ";", "|", " / ", "\n", "\t", "\u00a0", "\u200b", "\x00", "，", "、", "+", " & ", "—", " - ", " and ", ". ", "•", "!", "_", "–", "·", "→"}
	for range 2000 {
		input := strings.Replace(forms[rng.IntN(len(forms))], "%", "left", 1) + separators[rng.IntN(len(separators))] +
			strings.Replace(forms[rng.IntN(len(forms))], "%", "right", 1)
		if name, err := Parse(input); !errors.Is(err, ErrMultipleNames) {
			t.Fatalf("Parse(%q) = %q, %v; expected ErrMultipleNames", input, name, err)
		}
	}
}

func FuzzSplitNames(f *testing.F) {
	for input := range splitCases {
		f.Add(input)
	}
	f.Fuzz(func(t *testing.T, input string) {
		if len(SplitNames(input)) == 0 {
			t.Errorf("SplitNames(%q) returned no name", input)
		}
	})
}

func TestParseHostKeepsJoinersOfDNSName(t *testing.T) {
	for _, input := range []string{"s1.app_key._domainkey.example.com", "bank.com-login.net"} {
		if host, err := ParseHost(input); host != input {
			t.Errorf("ParseHost(%q) = %q, %v; expected the input", input, host, err)
		}
	}
}
