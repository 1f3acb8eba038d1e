// Package domain parses user input into registrable domain names.
package domain

import (
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

// MaxInputBytes is the maximum length of one input, which allows for a long URL.
const MaxInputBytes = 4096

// defaultSuffix completes a name that has no dot.
const defaultSuffix = "com"

// Errors returned by the parse functions.
var (
	ErrEmpty    = errors.New("no name is left after cleaning")
	ErrTooLong  = errors.New("the name is too long")
	ErrBadLabel = errors.New("a label breaks the DNS rules")

	ErrMultipleNames = errors.New("the input contains more than one name")
)

// A Name is a registrable domain name: one label and a public suffix.
// Names are comparable, and the zero Name is not valid.
type Name struct {
	ascii    string
	dotIndex int // index of the dot after the label
}

// Parse returns the registrable name in a name, host, URL or e-mail address.
// It does not check that the TLD exists. For a name under a mistyped suffix, such
// as "shop.com.uk", it returns an [UnknownSuffixError].
func Parse(input string) (Name, error) {
	host, err := cleanHost(input, false)
	if err != nil {
		return Name{}, err
	}
	if !strings.Contains(host, ".") {
		host += "." + defaultSuffix
	}
	// Labels left of the registrable name are dropped, so they need not be valid.
	host, err = encodeValidSuffix(host)
	dotIndex := strings.IndexByte(host, '.')
	if err == nil && dotIndex == strings.LastIndexByte(host, '.') {
		return Name{host, dotIndex}, nil // fast path: two labels need no public suffix lookup
	}
	suffix := findPublicSuffix(host)
	if suffix == host && err != nil {
		return Name{}, err
	}
	if suffix == host {
		return Name{host, dotIndex}, nil
	}
	end := len(host) - len(suffix) - 1
	start := strings.LastIndexByte(host[:end], '.') + 1
	name := Name{host[start:], end - start}
	if err := checkMistypedSuffix(strings.TrimSuffix(host[:start], "."), name); err != nil {
		return Name{}, err
	}
	return name, nil
}

// ParseHost returns the ASCII form of the whole host name in input. Unlike
// [Parse] it keeps subdomains and underscores, and adds no suffix.
func ParseHost(input string) (string, error) {
	host, err := cleanHost(input, true)
	if err != nil {
		return "", err
	}
	return encodeHost(strings.TrimLeft(host, "."))
}

// ParseSuffix returns the ASCII form of a suffix such as ".CO.UK" or "中国".
// It drops no characters: a mistyped suffix is an error.
func ParseSuffix(input string) (string, error) {
	suffix, err := idna.Lookup.ToASCII(strings.Trim(strings.TrimSpace(input), "."))
	if err != nil {
		return "", ErrBadLabel
	}
	return encodeHost(suffix)
}

// ASCII returns the name in its DNS form, such as "xn--bcher-kva.co.uk".
func (n Name) ASCII() string { return n.ascii }

// Unicode returns the name in its display form, such as "bücher.co.uk".
func (n Name) Unicode() string { return toUnicode(n.ascii) }

// Label returns the ASCII label left of the suffix.
func (n Name) Label() string { return n.ascii[:n.dotIndex] }

// Suffix returns the public suffix, such as "co.uk".
func (n Name) Suffix() string { return n.ascii[n.dotIndex+1:] }

// TLD returns the last label, such as "uk".
func (n Name) TLD() string { return n.ascii[strings.LastIndexByte(n.ascii, '.')+1:] }

// IsSuffix reports whether the name is itself a public suffix, as "com.au" is.
func (n Name) IsSuffix() bool { return findPublicSuffix(n.ascii) == n.ascii }

// UnicodeLabel returns the display form of the label.
func (n Name) UnicodeLabel() string { return toUnicode(n.Label()) }

// LabelLength returns the number of characters in the label's Unicode form.
func (n Name) LabelLength() int { return utf8.RuneCountInString(n.UnicodeLabel()) }

// HasSymbol reports whether the label contains a symbol such as an emoji, which UTS 46 allows
// and nearly every registry rejects.
func (n Name) HasSymbol() bool { return strings.ContainsFunc(n.UnicodeLabel(), unicode.IsSymbol) }

func (n Name) String() string { return n.ascii }
