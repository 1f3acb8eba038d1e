package domain

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

// The limits of RFC 1035, section 2.3.4, in text form.
const (
	maxLabelLength = 63
	maxHostLength  = 253
)

const acePrefix = "xn--"

// encodeLabel validates one cleaned label and returns its ASCII form.
func encodeLabel(label string) (string, error) {
	switch {
	case label == "":
		return "", ErrEmpty
	case utf8.RuneCountInString(label) > maxLabelLength:
		return "", ErrTooLong
	case isASCII(label) && !strings.Contains(label, "--"):
		if label[0] == '-' || label[len(label)-1] == '-' {
			return "", ErrBadLabel
		}
		return label, nil
	}
	ascii, err := idna.Lookup.ToASCII(label)
	switch {
	// An "xn--" label that decodes to plain ASCII would be an alias of another name.
	case err != nil, isASCII(label) && ascii != label:
		return "", ErrBadLabel
	case len(ascii) > maxLabelLength:
		return "", ErrTooLong
	}
	return ascii, nil
}

// encodeValidSuffix encodes the labels of a cleaned host from right to left. At an invalid
// label, it returns the labels to the right of it and the error.
func encodeValidSuffix(host string) (string, error) {
	for end := len(host); end >= 0; {
		start := strings.LastIndexByte(host[:end], '.') + 1
		label, err := encodeLabel(host[start:end])
		if err != nil {
			return strings.TrimPrefix(host[end:], "."), err
		}
		if label != host[start:end] {
			host = host[:start] + label + host[end:]
		}
		end = start - 1
	}
	return host, nil
}

// encodeHost validates and encodes every label of a cleaned host name.
func encodeHost(host string) (string, error) {
	labels := strings.Split(host, ".")
	for i, label := range labels {
		// Host labels such as "r3---sn1" exist, although they are not registrable.
		if isASCII(label) && label != "" && len(label) <= maxLabelLength {
			continue
		}
		var err error
		if labels[i], err = encodeLabel(label); err != nil {
			return "", err
		}
	}
	if host = strings.Join(labels, "."); len(host) > maxHostLength {
		return "", ErrTooLong
	}
	return host, nil
}

func toUnicode(ascii string) string {
	if !strings.Contains(ascii, acePrefix) {
		return ascii
	}
	// Parse has validated every label, so decoding can't fail.
	text, _ := idna.Punycode.ToUnicode(ascii)
	return text
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}
