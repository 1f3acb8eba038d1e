package whois

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"namebeta-mcp/internal/lookup"
)

// parseResponse classifies a complete response for a name under tld. The order of the checks
// matters: "not found" is accepted only if no other rule matches.
func parseResponse(text, tld string) (lookup.Response, error) {
	fields := parseFields(text)
	record := fields.toRecord(tld)
	registered := lookup.Response{State: lookup.Registered, Record: record}
	if slices.Contains(record.Statuses, lookup.StatusReserved) {
		return lookup.Response{State: lookup.Reserved}, nil
	}
	// Registrants control parts of a record, so its text is not searched for phrases.
	if fields.hasRegistrationData() || record.Phase == lookup.PendingDelete {
		return registered, nil
	}

	sentences := splitSentences(text)
	if serverErr := lookup.ParseServerError(sentences); serverErr != nil {
		return lookup.Response{}, serverErr
	}
	switch {
	case strings.Contains(text, quotaExhaustedMarker):
		return lookup.Response{}, &lookup.Error{Kind: lookup.Throttled}
	case slices.ContainsFunc(sentences, lookup.Sentence.IndicatesReserved):
		return lookup.Response{State: lookup.Reserved}, nil
	case len(record.Statuses) > 0, fields.hasRegistrationField && fields.domain != "":
		return registered, nil
	case fields.hasRegistrationField, fields.hasUnknownStatus, isWebPage(text), slices.ContainsFunc(sentences, lookup.Sentence.IndicatesAmbiguity):
		// Conflicting evidence: a "not found" phrase is not accepted.
	case slices.ContainsFunc(sentences, lookup.Sentence.IndicatesNotFound), startsWithAvailableLine(text):
		return lookup.Response{State: lookup.NotFound}, nil
	}
	return lookup.Response{}, lookup.NewUnreadableError("response is empty, ambiguous or unrecognized")
}

// quotaExhaustedMarker is an empty progress bar that indicates an exhausted client quota.
// Servers that send it also return "No entries found" for every name.
const quotaExhaustedMarker = "[..........]"

// startsWithAvailableLine reports whether the complete first line is "Available". Elsewhere
// the word may be a fragment of "not available" or "Available: No".
func startsWithAvailableLine(text string) bool {
	first, _, isComplete := strings.Cut(strings.TrimLeft(text, linePrefixChars), "\n")
	return isComplete && strings.TrimSpace(first) == "Available"
}

func isWebPage(text string) bool {
	text = strings.ToLower(text)
	return strings.HasPrefix(text, "http/") || strings.Contains(text, "<html") || strings.Contains(text, "404 not found")
}

// linePrefixChars are the characters that servers put before comments and notices.
const linePrefixChars = " \t\r\n%#;*>-["

// minWrappedLineBytes is the minimum length of a line that is treated as word-wrapped.
const minWrappedLineBytes = 45

// splitSentences returns the sentences in text. It joins wrapped lines, whose fragments
// ("available.", "reserved.") would otherwise match phrases.
func splitSentences(text string) []lookup.Sentence {
	var sentences []lookup.Sentence
	var paragraph strings.Builder
	wrapped := false
	for raw := range strings.Lines(text) {
		line := strings.TrimSpace(strings.TrimLeft(raw, linePrefixChars))
		label, value := splitLabel(line)
		key := loadKeysByLabel()[label]
		first, _ := utf8.DecodeRuneInString(line)
		if !wrapped || !unicode.IsLower(first) || key == statusKey {
			sentences = append(sentences, lookup.SplitSentences(paragraph.String())...)
			paragraph.Reset()
		}
		// Skip an echoed bare label, as in "Domain: reserved".
		if key != domainKey || strings.Contains(value, " ") || findLabelEnd(line) < 0 {
			paragraph.WriteString(line)
			paragraph.WriteByte(' ')
		}
		last, _ := utf8.DecodeLastRuneInString(line)
		wrapped = len(line) >= minWrappedLineBytes && (unicode.IsLetter(last) || last == ',')
	}
	return append(sentences, lookup.SplitSentences(paragraph.String())...)
}
