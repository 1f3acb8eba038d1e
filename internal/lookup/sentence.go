package lookup

import (
	"slices"
	"strings"
	"unicode"
)

// A Sentence is normalized registry text: lower-case words, each delimited by spaces. Dotted
// names are replaced by a placeholder, so that an echoed name such as reserved.com matches no
// phrase.
type Sentence string

// namePlaceholder replaces a domain, an address or an identifier.
const namePlaceholder = "@"

// SplitSentences splits each of texts at its full stops.
func SplitSentences(texts ...string) []Sentence {
	var sentences []Sentence
	var words []string
	flushSentence := func() {
		// Some registries echo the bare label, which may be any word.
		if n := len(words); n > 2 && words[n-3] == "match" && words[n-2] == "for" {
			words[n-1] = namePlaceholder
		}
		if len(words) > 0 {
			sentences = append(sentences, Sentence(" "+strings.Join(words, " ")+" "))
		}
		words = words[:0]
	}
	for _, text := range texts {
		for token := range strings.FieldsFuncSeq(strings.ToLower(text), isWordSeparator) {
			switch word := strings.Trim(token, ".-'/"); {
			case word == "":
			case token == "."+word: // a TLD
				words = append(words, namePlaceholder)
			case isNumber(word) || !strings.ContainsAny(word, "./@0123456789"):
				words = append(words, word)
			default:
				words = append(words, namePlaceholder)
			}
			if strings.HasSuffix(token, ".") || token == "/" {
				flushSentence()
			}
		}
		flushSentence()
	}
	return sentences
}

// isWordSeparator excludes the hyphen, so that the label not-found matches no phrase.
func isWordSeparator(r rune) bool {
	return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !strings.ContainsRune(".-'/@\uFFFD", r)
}

func isNumber(word string) bool {
	return strings.Trim(word, "0123456789.") == "" && strings.Count(word, ".") <= 1
}

func (s Sentence) splitWords() []string { return strings.Fields(string(s)) }

func (s Sentence) countWords() int { return strings.Count(string(s), " ") - 1 }

// cutPhrase returns the words before and after the first occurrence of phrase. Searching for
// " "+phrase+" " would halve the parser's speed, because every word starts with a space.
func (s Sentence) cutPhrase(phrase string) (before, after Sentence, found bool) {
	for offset := 1; offset < len(s); {
		i := strings.Index(string(s[offset:]), phrase)
		if i < 0 {
			break
		}
		start, end := offset+i, offset+i+len(phrase)
		if s[start-1] == ' ' && end < len(s) && s[end] == ' ' {
			return s[:start], s[end:], true
		}
		offset = start + 1
	}
	return "", "", false
}

// ContainsAny reports whether s contains any of phrases, as whole words.
func (s Sentence) ContainsAny(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool {
		_, _, found := s.cutPhrase(phrase)
		return found
	})
}

// ContainsOnly reports whether s contains only names, numbers and allowedWords.
func (s Sentence) ContainsOnly(allowedWords ...string) bool {
	return !slices.ContainsFunc(s.splitWords(), func(word string) bool { return !isAllowedWord(word, allowedWords) })
}

func isAllowedWord(word string, allowedWords []string) bool {
	return word == namePlaceholder || isNumber(word) || slices.Contains(allowedWords, word)
}

// NormalizeKey returns the letters of s in lower case, so that "Name Server 1", "name-server"
// and "NameServer" map to the same key.
func NormalizeKey(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, s)
}
