package namelist

import (
	"slices"
	"strings"
	"unicode"
)

const dots = ".。．｡" // each may separate labels (UTS 46)

// Known headings and labels, in lower case and with only their letters. A plural s is allowed.
var (
	domainHeadings = []string{
		"domain", "domainname", "fqdn", "domäne", "domänen", "domainnamen", "domaine", "nomdedomaine", "dominio", "domínio",
		"nombrededominio", "domein", "domeinnaam", "domena", "domän", "домен", "домены", "域名", "網域", "ドメイン", "ドメイン名", "도메인",
	}
	nameHeadings = slices.Concat(domainHeadings, []string{
		"name", "host", "hostname", "site", "website", "url", "address", "candidate", "idea", "brand", "brandname", "keyword",
		"suggestion", "input", "list", "shortlist", "wishlist", "watchlist", "portfolio", "namen", "nom", "nombre", "nome", "naam", "名称", "名前",
	})
	suffixHeadings = []string{
		"tld", "topleveldomain", "extension", "domainextension", "suffix", "domainsuffix", "ending", "domainending", "zone",
		"endung", "domainendung", "extensión", "extensão", "estensione", "зона", "后缀",
	}
	totalLabels = []string{"total", "subtotal", "grandtotal", "sum", "summe", "gesamt", "totale", "totaal", "итого", "合计", "合計"}
)

func matchesTerm(terms []string, text string) bool {
	isIgnored := func(r rune) bool { return r != '.' && !unicode.In(r, unicode.L, unicode.N) } // "doma.in" is a name
	key := strings.ToLower(strings.Join(strings.FieldsFunc(strings.TrimSuffix(text, "."), isIgnored), ""))
	return slices.Contains(terms, key) || slices.Contains(terms, strings.TrimSuffix(key, "s"))
}

// isNameHeading ignores a qualifier, as in "Domain (ACE)".
func isNameHeading(text string) bool { return matchesTerm(nameHeadings, strings.Split(text, "(")[0]) }

// A kind is a bit set of the classes of a cell. Punctuation alone has no class.
type kind uint8

const (
	kindName   kind = 1 << iota // starts with a name under an existing TLD
	kindLink                    // a URL or an e-mail address
	kindSuffix                  // such as ".io"
	kindNumber                  // a number, a price or a date
	kindWord                    // may be a name: "kettlory", or a mistyped "kettlory.comm"
	kindPhrase                  // any other text
	kindText   = kindWord | kindPhrase
)

func (r *reader) classifyCell(cell string) kind {
	tokens := splitTokens(cell)
	if len(tokens) == 0 {
		return 0
	}
	first := tokens[0]
	_, err := r.Parse(first)
	hasLetter := strings.ContainsFunc(first, unicode.IsLetter)
	isName := err == nil && hasLetter && strings.ContainsAny(first, dots)
	isWord := hasLetter && !strings.ContainsFunc(first, isPunctuation)
	switch {
	case strings.HasPrefix(first, ".") && r.isSuffix(first[1:]):
		return kindSuffix
	case isName && strings.ContainsAny(first, "@/"):
		return kindLink
	case isName:
		return kindName
	case isWord && len(tokens) == 1:
		return kindWord
	case !isWord && strings.ContainsFunc(first, unicode.IsDigit):
		return kindNumber
	case strings.ContainsFunc(cell, unicode.IsLetter):
		return kindPhrase
	}
	return 0
}

func (r *reader) countKind(cells []string, kinds kind) int {
	return len(filter(cells, func(cell string) bool { return r.classifyCell(cell)&kinds != 0 }))
}

func (r *reader) isSuffix(text string) bool {
	name, err := r.Parse("example." + text)
	return err == nil && name.Label() == "example" && !strings.ContainsFunc(text, isPunctuation)
}

// isSameName reports whether a and b spell one name, as in Unicode and in Punycode.
func (r *reader) isSameName(a, b string) bool {
	first, err := r.Parse(a)
	second, _ := r.Parse(b)
	return err == nil && first == second
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func splitTokens(text string) []string { return strings.FieldsFunc(text, isDelimiter) }

func isDelimiter(r rune) bool {
	return (r < 'a' || r > 'z') && (unicode.IsSpace(r) || strings.ContainsRune(separators+"，；、", r))
}

func isPunctuation(r rune) bool {
	return r != '-' && r != '.' && unicode.In(r, unicode.P, unicode.Sc, unicode.Sm)
}
