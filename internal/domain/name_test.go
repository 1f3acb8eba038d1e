package domain

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var parseCases = []struct{ input, ascii, suffix string }{
	{"example.com", "example.com", "com"},
	{"kettlory", "kettlory.com", "com"},
	{"kettlory.", "kettlory.com", "com"},
	{"  EXAMPLE.Org.\r\n", "example.org", "org"},
	{"\ufeffexample.org", "example.org", "org"},
	{"ｅｘａｍｐｌｅ．ｃｏｍ", "example.com", "com"},
	{"ｈｔｔｐｓ：／／example。net／x", "example.net", "net"},
	{"www.shop.example.co.uk", "example.co.uk", "co.uk"},
	{"https://user:pw@Pasted.com:8443/about?x=a@b.org#top", "pasted.com", "com"},
	{"//cdn.example.io/a.js", "example.io", "io"},
	{"https://b%C3%BCcher.de/%zz", "xn--bcher-kva.de", "de"},
	{"http:/example.io/x", "example.io", "io"},
	{"HTTPS:example.io", "example.io", "io"},
	{"example.io/go?to=https://other.com", "example.io", "io"},
	{"example.io//twice.html", "example.io", "io"},
	{"medium.com/@someone", "medium.com", "com"},
	{"example.io:8080", "example.io", "io"},
	{"mailto:first.last@mail.example.de?subject=hi", "example.de", "de"},
	{"Some One <some.one@example.de>", "example.de", "de"},
	{"[example.io](https://example.io/x)", "example.io", "io"},
	{"*.example.dev", "example.dev", "dev"},
	{"_dmarc.example.dev", "example.dev", "dev"},
	{"r3---sn1.-odd-..example.dev", "example.dev", "dev"},
	{"my shop!.com", "myshop.com", "com"},
	{"my_shop.com", "myshop.com", "com"},
	{"what?.io", "what.io", "io"},
	{"#launch.io", "launch.io", "io"},
	{"“joe’s®.cafe”", "joes.cafe", "cafe"},
	{"soft\u00adhyphen\u200b\u200d.com", "softhyphen.com", "com"},
	{"foo.github.io", "github.io", "io"},
	{"a.blogspot.co.uk", "blogspot.co.uk", "co.uk"},
	{"a.dualstack.us-east-1.amazonaws.com", "amazonaws.com", "com"},
	{"www.shop.uk.com", "shop.uk.com", "uk.com"},
	{"shop.com.np", "shop.com.np", "com.np"},
	{"Bücher.co.uk", "xn--bcher-kva.co.uk", "co.uk"},
	{"bu\u0308cher.de", "xn--bcher-kva.de", "de"},
	{"XN--BCHER-KVA.de", "xn--bcher-kva.de", "de"},
	{"faß.de", "xn--fa-hia.de", "de"},
	{"例え.中国", "xn--r8jz45g.xn--fiqs8s", "xn--fiqs8s"},
	{"商店.公司.cn", "xn--czrs0t.xn--55qx5d.cn", "xn--55qx5d.cn"},
	{"col·legi.cat", "xn--collegi-xma.cat", "cat"},
	{"i❤.ws", "xn--i-7iq.ws", "ws"},
	{"my–brand.com", "my-brand.com", "com"},
	{"www.my‑own—big−brand.com", "my-own-big-brand.com", "com"},
	{"J.Smith <j.smith@example.de>", "example.de", "de"},
	{"https://example.io/map/@1.5,2.5?to=a.com,b.com", "example.io", "io"},
	{"example[.]io", "example.io", "io"},
	{"www.joe's_shop.com", "joesshop.com", "com"},
	{"www.shop.nov.ru", "shop.nov.ru", "nov.ru"},
	{"shop.sochi.su", "shop.sochi.su", "sochi.su"},
	{"www.com.uk", "com.uk", "uk"},
	{"pkg.go.dev", "go.dev", "dev"},
	{"mail.con.de", "con.de", "de"},
	{"anything.notatld", "anything.notatld", "notatld"},
}

func TestParse(t *testing.T) {
	for _, c := range parseCases {
		n, err := Parse(c.input)
		if err != nil {
			t.Errorf("Parse(%q): %v", c.input, err)
		} else if n.ASCII() != c.ascii || n.Suffix() != c.suffix || n.IsSuffix() {
			t.Errorf("Parse(%q) = %q under %q, expected %q under %q", c.input, n, n.Suffix(), c.ascii, c.suffix)
		}
	}
}

func TestParseRejectsInvalidInput(t *testing.T) {
	for input, expected := range map[string]error{
		"":                                  ErrEmpty,
		"!!!":                               ErrEmpty,
		"...":                               ErrEmpty,
		".com":                              ErrEmpty,
		"!!!.co.uk":                         ErrEmpty,
		"shop..com":                         ErrEmpty,
		"https://":                          ErrEmpty,
		"-shop.com":                         ErrBadLabel,
		"shop-.com":                         ErrBadLabel,
		"ab--cd.com":                        ErrBadLabel,
		"xn--.com":                          ErrBadLabel,
		"xn--shop-.com":                     ErrBadLabel,
		"xn--0.com":                         ErrBadLabel,
		"aשלום.com":                         ErrBadLabel,
		"shop.-com":                         ErrBadLabel,
		"http://[::1]:80/":                  ErrBadLabel,
		strings.Repeat("a", 64) + ".com":    ErrTooLong,
		strings.Repeat("ü", 60) + ".com":    ErrTooLong,
		strings.Repeat("a.", MaxInputBytes): ErrTooLong,
	} {
		if n, err := Parse(input); !errors.Is(err, expected) {
			t.Errorf("Parse(%.70q) = %q, %v; expected %v", input, n, err, expected)
		}
	}
}

func TestParseMarksPublicSuffix(t *testing.T) {
	for _, input := range []string{"co.uk", "com.au", "uk.com", "anything.ck"} {
		n, err := Parse(input)
		if err != nil || n.ASCII() != input || !n.IsSuffix() || n.Suffix() != n.TLD() {
			t.Errorf("Parse(%q) = %#v, %v; expected itself, marked as a suffix", input, n, err)
		}
	}
}

func TestUnicodeLabelProperties(t *testing.T) {
	n, _ := Parse("öl.de")
	if n.Unicode() != "öl.de" || n.LabelLength() != 2 || n.HasSymbol() {
		t.Errorf("öl.de has Unicode form %q, length %d, symbol %t", n.Unicode(), n.LabelLength(), n.HasSymbol())
	}
	if n, _ := Parse("i❤you.com"); !n.HasSymbol() {
		t.Error("i❤you.com has no symbol")
	}
}

func TestParseHostAndSuffix(t *testing.T) {
	for _, c := range []struct {
		parse           func(string) (string, error)
		input, expected string
	}{
		{ParseHost, "https://WWW.Bücher.de/x", "www.xn--bcher-kva.de"},
		{ParseHost, "_dmarc.example.com.", "_dmarc.example.com"},
		{ParseHost, "r3---sn1.example.com", "r3---sn1.example.com"},
		{ParseHost, "a..example.com", ""},
		{ParseHost, strings.Repeat("abcdefgh.", 30) + "com", ""},
		{ParseSuffix, " .CO.UK", "co.uk"},
		{ParseSuffix, "中国", "xn--fiqs8s"},
		{ParseSuffix, "c om", ""},
		{ParseSuffix, ".", ""},
	} {
		if got, err := c.parse(c.input); got != c.expected || (err != nil) != (c.expected == "") {
			t.Errorf("parsing %q = %q, %v; expected %q", c.input, got, err, c.expected)
		}
	}
}

func TestSubdomainRegistriesAreSorted(t *testing.T) {
	if !slices.IsSorted(SubdomainRegistries) {
		t.Error("SubdomainRegistries must be sorted for binary search")
	}
}

// assertParseInvariants checks the properties of every name that Parse returns.
func assertParseInvariants(t *testing.T, input string) {
	n, err := Parse(input)
	if err != nil {
		return
	}
	if strings.ContainsFunc(n.ASCII(), func(r rune) bool { return !isHostRune(r) }) {
		t.Fatalf("Parse(%q) = %q, which is unsafe in a query", input, n)
	}
	if n.Label() == "" || len(n.Label()) > maxLabelLength || n.Label()+"."+n.Suffix() != n.ASCII() {
		t.Fatalf("Parse(%q) = %#v", input, n)
	}
	if again, err := Parse(n.ASCII()); again != n {
		t.Fatalf("Parse(%q) = %q, but parsing that gives %q, %v", input, n, again, err)
	}
}

func TestParseProperties(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	parts := []string{"a", "shop", "Ü", "ß", "-", "xn--", ".", ".", "。", "com", "co.uk", "ck", "uk.com", "@", "/", "://", ":", " ", "\r\n", "\x00", "\xff", "❤", "א", "\u200d"}
	for range 20000 {
		var input strings.Builder
		for range rng.IntN(8) {
			input.WriteString(parts[rng.IntN(len(parts))])
		}
		assertParseInvariants(t, input.String())
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range parseCases {
		f.Add(c.input)
	}
	f.Fuzz(assertParseInvariants)
}
