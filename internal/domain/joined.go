package domain

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/publicsuffix"
)

// commonHostLabels are subdomains, so the label after one is not a TLD, as in "shop.net-a-porter.com".
var commonHostLabels = []string{
	"admin", "api", "app", "blog", "cdn", "dev", "docs", "en", "ftp", "help", "login", "m", "mail", "my", "news",
	"secure", "shop", "smtp", "static", "store", "support", "uk", "us", "web", "www",
}

// hyphenJoinedTLDs seldom start a hyphenated label, unlike "de" or "my".
var hyphenJoinedTLDs = []string{"com", "io", "net", "org", "xyz"}

// separateJoinedNames returns "a.de b.de" for "a.de_b.de" or "a.de-b.de", whose last two
// labels would otherwise form a third name. input is one host, URL or address.
func separateJoinedNames(input string) string {
	if strings.Count(input, ".") < 2 || !strings.ContainsFunc(input, isJoiner) {
		return input
	}
	host := strings.TrimRight(extractHost(input), ".")
	isBareHost := strings.HasPrefix(input, host)
	labels := strings.Split(host, ".")
	lastLabel := strings.ToLower(labels[len(labels)-1])
	previous := strings.ToLower(labels[0])
	for i := 1; i < len(labels)-1; i++ {
		left, joiner, right := cutAtJoiner(labels[i])
		tld := strings.ToLower(left)
		isSeparator := right != "" && !slices.Contains(commonHostLabels, previous) && isListedTLD(tld)
		// A hyphen is valid in a host, so it needs more evidence than a character that cleaning changes.
		if isHyphen := joiner == "-" || joiner == "\u2010" || joiner == "\u2011"; isHyphen {
			isSeparator = isSeparator && isBareHost && (tld == lastLabel || strings.EqualFold(right, previous) || slices.Contains(hyphenJoinedTLDs, tld))
		}
		if previous = strings.ToLower(labels[i]); isSeparator {
			labels[i], previous = left+" "+right, strings.ToLower(right)
		}
	}
	return strings.Replace(input, host, strings.Join(labels, "."), 1)
}

// cutAtJoiner splits label around its first run of joiners. right is empty if there is none.
func cutAtJoiner(label string) (left, joiner, right string) {
	start := strings.IndexFunc(label, isJoiner)
	if start < 0 {
		return label, "", ""
	}
	right = strings.TrimLeftFunc(label[start:], isJoiner)
	return label[:start], label[start : len(label)-len(right)], right
}

// isJoiner reports whether r can be inside a word, but also between two names.
func isJoiner(r rune) bool {
	return strings.ContainsRune("_'’\u00ad\u200c\u200d"+wordPunctuation, r) || unicode.In(r, unicode.Dash, unicode.So, unicode.Variation_Selector)
}

func isListedTLD(label string) bool {
	tld, err := ParseSuffix(label)
	_, isICANN := publicsuffix.PublicSuffix(probeLabel + "." + tld)
	return err == nil && isICANN
}
