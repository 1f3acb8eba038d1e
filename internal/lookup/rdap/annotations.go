package rdap

import (
	"encoding/json/jsontext"
	"slices"
	"strings"

	"namebeta-mcp/internal/lookup"
)

// annotations are the members by which either a domain object or an error response can say that a name is withheld.
type annotations struct {
	Status   textList      `json:"status"`
	Notices  list[notice]  `json:"notices"`
	Remarks  list[notice]  `json:"remarks"`
	Variants list[variant] `json:"variants"`
}

// A notice is a notice or a remark (RFC 9083, section 4.3).
type notice struct {
	Title       textList `json:"title"`
	Type        textList `json:"type"`
	Description textList `json:"description"`
}

// UnmarshalJSON reads a value that is not an object as the description.
func (n *notice) UnmarshalJSON(data []byte) error {
	if jsontext.Value(data).Kind() != '{' {
		return n.Description.UnmarshalJSON(data)
	}
	type members notice // without this method
	decodeJSON(data, (*members)(n))
	return nil
}

// A variant is an IDN variant of the name (RFC 9083, section 5.3).
type variant struct {
	Relation  textList `json:"relation"`
	Relations textList `json:"relations"` // nonstandard
}

// legalTitleWords identify a notice that a server attaches to every response.
var legalTitleWords = []string{
	"terms", "conditions", "tos", "use", "usage", "legal", "disclaimer", "copyright", "policy", "policies", "privacy",
	"redacted", "status codes", "complaint", "help", "about",
}

// withheldWords occur in a status or a variant relation of a withheld name.
var withheldWords = []string{"reserved", "blocked", "restricted", "withheld", "excluded"}

// splitNotices returns the sentences of the notices and remarks that are terms of service, and those of the others.
func (a *annotations) splitNotices() (legal, other []lookup.Sentence) {
	for _, n := range slices.Concat(a.Notices, a.Remarks) {
		title := lookup.SplitSentences(n.Title...)
		sentences := slices.Concat(title, lookup.SplitSentences(slices.Concat(n.Type, n.Description)...))
		if slices.ContainsFunc(title, isLegalTitle) {
			legal = append(legal, sentences...)
		} else {
			other = append(other, sentences...)
		}
	}
	return legal, other
}

// isLegalTitle excludes a title that reports an error, such as "Usage limit exceeded".
func isLegalTitle(title lookup.Sentence) bool {
	return title.ContainsAny(legalTitleWords...) && lookup.ParseServerError([]lookup.Sentence{title}) == nil
}

// indicatesReserved reports whether a status, a variant, a notice or a remark says that the name is withheld.
func (a *annotations) indicatesReserved() bool {
	codes := a.Status
	for _, variant := range a.Variants {
		codes = slices.Concat(codes, variant.Relation, variant.Relations)
	}
	legal, other := a.splitNotices()
	return slices.ContainsFunc(codes, isWithheldCode) ||
		slices.ContainsFunc(legal, func(s lookup.Sentence) bool {
			return s.IndicatesReserved() && s.IsAboutQueriedName() || s.IsReservationLabel()
		}) ||
		slices.ContainsFunc(other, func(s lookup.Sentence) bool {
			return s.IndicatesReserved() && (s.IsAboutQueriedName() || !s.IsAboutClient())
		})
}

// isWithheldCode excludes the locks of a registered name, such as "client transfer prohibited".
func isWithheldCode(code string) bool {
	key := lookup.NormalizeKey(code)
	return key == "prohibited" || slices.ContainsFunc(withheldWords, func(word string) bool { return strings.Contains(key, word) })
}
