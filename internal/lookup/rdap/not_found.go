package rdap

import (
	"bytes"
	"mime"
	"slices"
	"strings"

	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/lookup"
)

// parseNotFound classifies a 404. Web servers, proxies and redirectors also send 404, and
// registries send it for reserved names.
func (r httpResponse) parseNotFound(entry *tld.Entry) (lookup.Response, error) {
	if r.crossHostRedirect {
		return lookup.Response{}, lookup.NewUnreadableError("HTTP 404 is from a host other than the registry's")
	}
	if body := bytes.TrimSpace(r.body); len(body) == 0 || bytes.EqualFold(body, []byte("404 Not found")) {
		if contentType, _, _ := mime.ParseMediaType(r.header.Get("Content-Type")); contentType != mediaType && !entry.HasQuirk(tld.Bare404) {
			return lookup.Response{}, lookup.NewUnreadableError("HTTP 404 has no RDAP body or trusted content type")
		}
		return lookup.Response{State: lookup.NotFound}, nil
	}
	var body errorResponse
	if !decodeJSON(r.body, &body) || !body.isNotFound() {
		return lookup.Response{}, lookup.NewUnreadableError("HTTP 404 body is not an RDAP error response")
	}
	return body.classify()
}

// An errorResponse is the body of an RDAP error (RFC 9083, section 6).
type errorResponse struct {
	annotations
	Conformance textList            `json:"rdapConformance"`
	Code        textList            `json:"errorCode"`
	Title       textList            `json:"title"`
	Description textList            `json:"description"`
	Others      map[string]textList `json:",embed"` // such as a gateway's "message"
}

// ignoredMembers are the [lookup.NormalizeKey] forms of the members of an error that carry no state.
var ignoredMembers = []string{
	"lang", "links", "port", "objectclassname", "ldhname", "unicodename", "handle", "events", "redacted",
	"timestamp", "path", "instance", "requestid", "traceid",
}

// isNotFound reports whether e is an RDAP error consistent with HTTP status 404.
func (e *errorResponse) isNotFound() bool {
	if len(e.Code) == 0 {
		return len(e.Conformance) > 0 && len(e.Title)+len(e.Description) > 0
	}
	// The code is sometimes a phrase, such as NOT_FOUND_DOMAIN_NAME_WITH_NAME.
	return e.Code[0] == "404" || slices.ContainsFunc(lookup.SplitSentences(e.Code[0]), lookup.Sentence.IndicatesNotFound)
}

// classify accepts "not found" only if no part of e says anything else.
func (e *errorResponse) classify() (lookup.Response, error) {
	var otherTexts []string
	for member, values := range e.Others {
		if !slices.Contains(ignoredMembers, lookup.NormalizeKey(member)) {
			otherTexts = append(otherTexts, values...)
		}
	}
	otherSentences := lookup.SplitSentences(otherTexts...)
	sentences := slices.Concat(lookup.SplitSentences(slices.Concat(e.Title, e.Description)...), otherSentences)
	_, noticeSentences := e.splitNotices()
	if serverErr := lookup.ParseServerError(slices.Concat(sentences, noticeSentences)); serverErr != nil {
		if slices.ContainsFunc(otherSentences, isUnrecognized) {
			serverErr.Cause = lookup.ErrDisputed
		}
		return lookup.Response{}, serverErr
	}
	var record lookup.Record
	record.AddStatuses(strings.Join(e.Status, ","))
	switch {
	case slices.ContainsFunc(sentences, lookup.Sentence.IndicatesReserved), e.indicatesReserved():
		return lookup.Response{State: lookup.Reserved}, nil
	case record.Phase != "":
		return lookup.Response{State: lookup.Registered, Record: record}, nil
	case len(record.Statuses) > 0: // such as "inactive": the registry has the name, but no registration
		return lookup.Response{State: lookup.Reserved}, nil
	case slices.ContainsFunc(otherSentences, isUnrecognized), slices.ContainsFunc(e.Status, isUnrecognizedStatus),
		slices.ContainsFunc(noticeSentences, lookup.Sentence.IndicatesAmbiguity), e.hasRegisteredVariant(),
		slices.ContainsFunc(slices.Concat(sentences, noticeSentences), isUnrecognizedClaim):
		return lookup.Response{}, &lookup.Error{Kind: lookup.Unreadable, Cause: lookup.ErrDisputed}
	// This may be the server's usual wording, so WHOIS can still decide.
	case slices.ContainsFunc(sentences, isUnrecognized), len(sentences) > 0 && !slices.ContainsFunc(sentences, lookup.Sentence.IndicatesNotFound):
		return lookup.Response{}, lookup.NewUnreadableError("HTTP 404 has an unrecognized title or description")
	}
	return lookup.Response{State: lookup.NotFound}, nil
}

// hasRegisteredVariant reports whether an IDN variant is registered, which usually blocks the name.
func (e *errorResponse) hasRegisteredVariant() bool {
	for _, variant := range e.Variants {
		for _, relation := range slices.Concat(variant.Relation, variant.Relations) {
			if key := lookup.NormalizeKey(relation); key != "unregistered" && key != "openregistration" {
				return true
			}
		}
	}
	return false
}

// ignoredWords occur in the parts of a 404 that carry no state: the echoed name, a generic
// title, or a link to a registrar list.
var ignoredWords = []string{
	"domain", "name", "error", "in", "processing", "request", "rdap",
	"please", "visit", "http", "https", "see", "for", "a", "list", "of", "accredited", "registrars", "more", "information",
}

func isUnrecognized(s lookup.Sentence) bool {
	return !s.IndicatesNotFound() && !s.ContainsOnly(ignoredWords...)
}

// isUnrecognizedClaim matches a sentence such as "This name is awaiting allocation".
func isUnrecognizedClaim(s lookup.Sentence) bool {
	return s.HasQueriedNameAsSubject() && isUnrecognized(s)
}

func isUnrecognizedStatus(status string) bool {
	return slices.ContainsFunc(lookup.SplitSentences("status "+status), func(s lookup.Sentence) bool {
		return !s.IndicatesNotFound() && !s.ContainsOnly("status", "error")
	})
}
