package domain

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/width"
)

// The grammar of a list of names, as people type or paste one.
const (
	// labelPattern includes the characters that cleaning folds or drops inside a single word.
	labelPattern = `[\pL\pM\pN\p{So}_'’\-\x{2010}-\x{2013}\x{2212}\x{AD}\x{200C}\x{200D}` + wordPunctuation + `]+`
	// hostPattern allows an obfuscated dot, as in "a[.]com". An em dash ends a host, except after "www.".
	hostPattern = `(?:www\.(?:` + labelPattern + `[—―])+)?` + labelPattern + `(?:[ \[(]?\.+[\])]?` + labelPattern + `)+\.?`

	markdownLinkPattern = `\[[^\[\]]*\]\([^()]*\)`
	namedAddressPattern = `[^<>@,;|\n]*<[^<>@]*@[^<>@]*>`
	// urlPattern also matches an address, and a host alone.
	urlPattern  = `(?:[a-zA-Z]+://)?(?:[^\s,;|、<>@/]*@)?` + hostPattern + `(?::\d+)?(?:[/\\?#]\S*)?`
	namePattern = markdownLinkPattern + `|` + namedAddressPattern + `|` + urlPattern

	// adjacentURLPattern matches a boundary between URLs that namePattern would read as part of a path.
	adjacentURLPattern = `(?i)[,;|](https?://)`
)

// listExpressions are the compiled forms of the grammar.
type listExpressions struct {
	adjacentURL *regexp.Regexp
	name        *regexp.Regexp
	item        *regexp.Regexp // the text between list separators, which do not count inside a URL
	word        *regexp.Regexp // a name, or a word without a dot
}

var getListExpressions = sync.OnceValue(func() listExpressions {
	return listExpressions{
		adjacentURL: regexp.MustCompile(adjacentURLPattern),
		name:        regexp.MustCompile(namePattern),
		item:        regexp.MustCompile(`(?:` + namePattern + `|[^,;|、\n\t])+`),
		word:        regexp.MustCompile(namePattern + `|[\pL\pN][\pL\pM\pN-]*`),
	}
})

// conjunctions join the names of a list, and are not names themselves.
var conjunctions = []string{"and", "or", "vs"}

// SplitNames returns the items of an input that lists two or more dotted names, such as
// "a.com, b.io". For any other input, or one over [MaxInputBytes], it returns the input alone.
func SplitNames(input string) []string {
	if len(input) > MaxInputBytes || !hasMultipleNames(input) {
		return []string{input}
	}
	expressions := getListExpressions()
	var names []string
	for _, item := range expressions.item.FindAllString(separateAdjacentNames(input), -1) {
		// With at most one dotted name, the words of an item form one name, as in "my shop.com".
		words, isList := strings.Fields(item), len(expressions.name.FindAllString(item, 2)) == 2
		if isList {
			words = expressions.word.FindAllString(item, -1)
		}
		if len(words) > 1 && isConjunction(words[0]) {
			words = words[1:]
		}
		if isList {
			names = append(names, slices.DeleteFunc(words, isConjunction)...)
		} else if len(words) > 0 {
			names = append(names, strings.Join(words, " "))
		}
	}
	return names
}

// hasMultipleNames reports whether input has two or more dotted hosts, URLs or addresses.
func hasMultipleNames(input string) bool {
	dotCount := 0
	for _, dot := range [...]string{".", "。", "．", "｡"} {
		dotCount += strings.Count(input, dot)
	}
	if dotCount < 2 {
		return false
	}
	expressions, input := getListExpressions(), separateAdjacentNames(input)
	if len(expressions.name.FindAllString(input, 2)) == 2 {
		return true
	}
	// A list separator also divides names that namePattern misses, such as "a. com".
	isUndotted := func(item string) bool { return !hasInnerDot(strings.TrimSpace(item)) }
	return len(slices.DeleteFunc(expressions.item.FindAllString(input, -1), isUndotted)) >= 2
}

// separateAdjacentNames folds full-width forms, and inserts a space between names that namePattern would read as one.
func separateAdjacentNames(input string) string {
	expressions := getListExpressions()
	input = expressions.adjacentURL.ReplaceAllString(strings.ReplaceAll(width.Fold.String(input), "。", "."), " $1")
	return expressions.name.ReplaceAllStringFunc(input, separateJoinedNames)
}

func isConjunction(word string) bool { return slices.Contains(conjunctions, strings.ToLower(word)) }
