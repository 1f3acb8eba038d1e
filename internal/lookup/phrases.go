package lookup

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// The phrase tables are not specific to any registry, so they also apply to registries without
// recordings. Matching is deliberately asymmetric: containing a phrase is enough to indicate
// an error or a reservation, but "not found" also restricts the other words.

// Maximum word counts by kind of sentence. Longer sentences are treated as legal text.
const (
	maxStatementWords = 32
	maxHintWords      = 14 // for a match in reservedHints
	maxLabelWords     = 6  // for a reservation among terms of use
	maxDenialWords    = 6  // for a match in both clientNouns and denialWords
)

// conditionalPhrases mark a sentence as terms of use, not a statement about this query.
var conditionalPhrases = []string{
	"if", "unless", "agree", "agrees", "acknowledge", "right to", "may be", "may not", "may result",
	"might", "could be", "you'll", "in case", "in the event", "guarantee", "subject to", "under no circumstances",
	"discretion", "without limitation",
}

func (s Sentence) isStatement() bool {
	return s.countWords() <= maxStatementWords && !s.ContainsAny(conditionalPhrases...)
}

// A main clause contains one of these verbs and none of these pronouns.
var (
	mainClauseVerbs  = []string{"is", "has", "have", "exceeded", "reached", "you"}
	relativePronouns = []string{"who", "that", "which", "when", "where"}
)

// extractAssertion returns the unconditional part of s, which may be empty. That includes a
// short main clause before a condition, as in "This name is reserved and may not be
// registered".
func (s Sentence) extractAssertion() Sentence {
	if s.countWords() > maxStatementWords {
		return ""
	}
	clause := s
	for _, condition := range conditionalPhrases {
		if before, _, found := clause.cutPhrase(condition); found {
			clause = before
		}
	}
	if clause != s && (clause.countWords() > maxHintWords || !clause.ContainsAny(mainClauseVerbs...) || clause.ContainsAny(relativePronouns...)) {
		return ""
	}
	return clause
}

var (
	throttlingPhrases = []string{
		"too many", "too may", "too fast", "too frequent", "too frequently", "too quickly", "slow down", "go away",
		"excessive querying", "grace period", "please wait", "please maintain", "per second allowed",
		"been throttled", "being throttled", "you are throttled",
		"request denied", "query denied", "exceeded",
		"address blocked", "ip blocked", "address is blocked", "address has been blocked",
		"ip has been blocked", "you are blocked", "you have been blocked", "temporarily blocked", "temporarily denied",
		"been banned", "been blacklisted", "is blacklisted", "are blacklisted", "server is busy", "server busy",
		"being rate limited", "been rate limited", "are rate limited", "over quota", "over the limit",
		"interval is too short", "ratelimit", "limite excedido", "limite de consultas", "taxa máxima",
	}
	limitNouns         = []string{"limit", "limits", "rate-limit", "quota", "rate", "maximum", "max", "allowed", "allowance"}
	limitExceededWords = []string{"exceeds", "reached", "exhausted", "hit"}

	refusalPhrases = []string{
		"is not supported", "tld not supported", "unsupported", "not served", "not authoritative", "unknown tld",
		"for that zone", "for this zone", "for this tld", "no whois server",
		"access denied", "permission denied", "connection refused", "query refused", "are not permitted",
		"client are not", "is not authorized", "unauthorized client",
		"status invalid", "status not allowed", "invalid pattern", "invalid characters", "invalid domain",
		"invalid name", "invalid input", "invalid request", "invalid query", "invalid parameter", "syntax error",
		"malformed", "is not valid", "not a valid", "is invalid", "incorrect domain", "wrong top level domain",
		"naming rules", "error for", "403 forbidden",
	}
	// A short sentence with a word from each list is about the connection, not the name.
	clientNouns = []string{"ip", "client", "connection", "access", "query", "queries", "lookup", "service", "server"}
	denialWords = []string{"blocked", "blacklisted", "banned", "restricted", "refused", "denied", "forbidden", "unavailable"}

	outagePhrases = []string{
		"try again", "try later", "temporarily", "service unavailable", "service is unavailable",
		"service is not available", "service not available", "database unavailable", "database is unavailable",
		"under maintenance", "for maintenance", "internal error", "server error", "database error", "system error",
		"error occurred", "error has occurred", "can't process", "cannot process", "unable to", "could not be performed",
		"could not connect", "failed", "timed out", "timeout",
	}
)

// invalidOrUnknownPhrase means "not found", because only valid names are queried.
const invalidOrUnknownPhrase = "invalid query or domain name not known"

// ParseServerError returns the error that sentences report, or nil. Throttled takes
// precedence, because throttling messages often match the other kinds too.
func ParseServerError(sentences []Sentence) *Error {
	var kind ErrorKind
	for _, s := range sentences {
		if s.ContainsAny("is not authorised") { // continues "or has exceeded the limit", but is permanent
			return &Error{Kind: Refused}
		}
		switch s = s.extractAssertion(); {
		case s.ContainsAny(invalidOrUnknownPhrase):
		case s.ContainsAny(throttlingPhrases...), s.ContainsAny(limitNouns...) && s.ContainsAny(limitExceededWords...):
			return &Error{Kind: Throttled, RetryAfter: parseRetryDelay(sentences)}
		case kind == "" && s.ContainsAny(refusalPhrases...):
			kind = Refused
		case kind == "" && s.ContainsAny(outagePhrases...):
			kind = Unreachable
		case kind == "" && s.countWords() <= maxDenialWords && s.ContainsAny(clientNouns...) && s.ContainsAny(denialWords...) && !s.ContainsAny("status"):
			kind = Refused
		}
	}
	if kind == "" {
		return nil
	}
	return &Error{Kind: kind}
}

// MaxRetryAfter caps the retry delay that an upstream can request.
const MaxRetryAfter = 7 * 24 * time.Hour

var durationUnits = map[string]time.Duration{
	"second": time.Second, "seconds": time.Second, "sec": time.Second, "secs": time.Second,
	"minute": time.Minute, "minutes": time.Minute, "hour": time.Hour, "hours": time.Hour,
}

// parseRetryDelay returns a delay such as "in 50 seconds", or zero. It ignores rates such as
// "100 queries per 24 hours".
func parseRetryDelay(sentences []Sentence) time.Duration {
	for _, s := range sentences {
		if !s.isStatement() || !s.ContainsAny("wait", "again", "away", "retry", "replenished", "grace period", "at least") {
			continue
		}
		words := s.splitWords()
		for i := 1; i < len(words); i++ {
			count, err := strconv.ParseFloat(words[i-1], 64)
			if unit := durationUnits[words[i]]; unit != 0 && err == nil && isNumber(words[i-1]) {
				return time.Duration(min(count*float64(unit), float64(MaxRetryAfter)))
			}
		}
	}
	return 0
}

var (
	reservedPhrases = []string{
		"is reserved", "been reserved", "reserved by", "reserved name", "reserved domain", "reserved list", "reserved word",
		"reserved for registry", "reserved for the registry", "registry reservation", "reserved names list",
		"registry reserved", "name is restricted", "domain is restricted", "usage restrictions", "01044",
		"name is blocked", "domain is blocked", "been blocked", "blocked by", "dpml", "globalblock", "adultblock", "dropzone",
		"not available for registration", "not available for second level", "unavailable for registration",
		"cannot be registered", "can not be registered", "can't be registered", "not registrable", "not open for registration",
		"name is not allowed", "prohibited string", "release process", "name collision",
		"domain is not allowed", "name is forbidden", "domain is forbidden", "forbidden name", "forbidden domain",
		"name is prohibited", "domain is prohibited", "name is withheld", "domain is withheld", "been withheld",
		"name is banned", "domain is banned", "registration is not allowed", "registration not allowed",
		"premium domain is available for purchase", "platinum domain", "or reserved",
	}
	// These also occur in terms of use and in the locks of a registered name.
	reservedHints = []string{
		"reserved", "restricted", "prohibited", "blocked", "withheld", "excluded", "unavailable",
		"unassignable", "stop-list", "auction", "domain not available", "domain is not available", "name is not available", "reservado", "réservé",
		"forbiden", //nolint:misspell // as .pt spells it
		"forbidden", "proibido", "prohibido", "bloqueado", "interdit", "riservato", "reserviert", "gesperrt", "gereserveerd",
	}
	nonDomainSubjects = []string{
		"right", "rights", "copyright", "access", "use", "uses", "using", "data", "information", "database", "purpose", "purposes",
		"expressly", "strictly", "explicitly", "it is", "activities", "advertising", "queries", "whois",
		"transfer", "update", "delete", "renew", "change", "derechos", "droits",
	}
)

// IndicatesReserved reports whether s says that the name is reserved, blocked or prohibited.
func (s Sentence) IndicatesReserved() bool {
	return s.extractAssertion().ContainsAny(reservedPhrases...) && !s.ContainsAny("rights reserved", "right is reserved") ||
		s.countWords() <= maxHintWords && s.isStatement() && s.ContainsAny(reservedHints...) && !s.ContainsAny(nonDomainSubjects...)
}

// IsReservationLabel reports whether s is a short phrase such as "Reserved by the registry",
// which is about the queried name even among terms of use.
func (s Sentence) IsReservationLabel() bool {
	return s.countWords() <= maxLabelWords && s.ContainsAny(reservedPhrases...) && !s.IsAboutClient() &&
		!s.ContainsAny("right", "rights", "copyright", "access") && s.isStatement()
}

// queriedNamePhrases make the queried name the subject of a sentence, which terms of use do not.
var queriedNamePhrases = []string{
	"this name", "this domain", "this label", "this string", "requested domain", "requested name", "queried domain", "queried name",
	"name requested", "domain you", "name you", namePlaceholder + " is reserved", namePlaceholder + " is blocked", namePlaceholder + " has been",
}

// clientWords occur in a sentence about the use of a service.
var clientWords = []string{
	"ip", "client", "clients", "user", "users", "query", "requests", "abuse", "abusive", "automated", "bulk", "mining", "harvesting", "spam",
}

// IsAboutQueriedName reports whether s refers to the name in this query.
func (s Sentence) IsAboutQueriedName() bool { return s.ContainsAny(queriedNamePhrases...) }

// subjectWords form a subject that denotes the queried name, as in "the requested domain name".
var subjectWords = []string{"the", "this", "requested", "queried", "domain", "name", "label", "string"}

// HasQueriedNameAsSubject reports whether s says what the name in this query is or has.
func (s Sentence) HasQueriedNameAsSubject() bool {
	return slices.ContainsFunc([]string{"is", "has"}, func(verb string) bool {
		subject, _, found := s.cutPhrase(verb)
		return found && subject.ContainsOnly(subjectWords...) && subject.ContainsAny("domain", "name", "label", "string")
	})
}

// IsAboutClient reports whether s refers to the clients of a service or their behaviour.
func (s Sentence) IsAboutClient() bool { return s.ContainsAny(clientWords...) }

// ambiguousPhrases determine no state, but contradict a "not found".
var ambiguousPhrases = []string{
	"in quarantine", "pending delete", "pending deletion", "in redemption", "on hold", "is suspended", "been suspended",
	"already registered", "is pending", "pending application", "may not be registered", "sunrise",
	"maintenance", "connection lost",
}

// IndicatesAmbiguity reports whether s contradicts a "not found" in the same response.
func (s Sentence) IndicatesAmbiguity() bool {
	return s.countWords() <= maxHintWords && s.ContainsAny(ambiguousPhrases...) && !s.ContainsAny("if")
}

var (
	notFoundPhrases = []string{
		"not found", "no found", "not be found", "not been found", "nothing found", "not find", "no match", "no matches",
		"no matching", "no entries", "no entry", "no data found", "no data was found", "no object", "no objects",
		"no record", "no records", "no result", "no results", "no domain", "no domains", "no such domain", "no such object",
		"no information available", "no information was found", "no information about",
		"not exist", "doesn't exist", "not registered", "not been registered", "not a registered", "not known in", "name not known", invalidOrUnknownPhrase,
		"not have an entry", "returned 0 objects", "not available in our whois database",
		"no existe", "no se encuentra registrado", "no se encontro", "no se encontraron coincidencias", "не найден",
		"no encontrado", "não encontrado", "non trouvé", "aucun résultat",
	}
	// notFoundContextWords may precede or follow one of notFoundPhrases.
	notFoundContextWords = []string{
		"the", "this", "that", "a", "an", "any", "anything", "above", "our", "your", "you", "we", "there", "el", "домен",
		"domain", "dominio", "domaine", "name", "object", "objects", "record", "records", "entry", "entries", "data", "resource",
		"query", "queried", "request", "requested", "request-uri", "search", "searched", "selected", "specified", "consulted",
		"is", "was", "were", "has", "have", "been", "do", "does", "did", "could", "can",
		"for", "in", "on", "to", "about", "with", "en", "found", "match", "matching", "corresponding",
		"database", "registry", "whois", "rdap", "source", "s", "status", "error", "result", "message", "sorry", "but", "unfortunately",
		"previous", "registration", "purged", "key", "available", "common",
	}
	// repetitionWords may follow the phrase, in a response that states its result twice.
	repetitionWords = []string{"no", "not", "registered", "exist"}
	// prepositions precede a registry's name or a bare label, which no table can list.
	prepositions = []string{"in", "en", "for", "to"}
	// qualifierWords show that the missing object is not the name, or is missing only temporarily.
	qualifierWords = []string{
		"tld", "zone", "extension", "file", "page", "route", "handler", "endpoint", "service", "cache", "contact", "registrant",
		"error", "yet", "now", "time", "moment", "however", "because", "due", "reason", "reasons", "public", "sale",
	}
	availablePhrases      = []string{"is available", "is free", "status available", "status free", "220 available", "available yes"}
	availableContextWords = []string{
		"the", "this", "domain", "name", "is", "status", "query", "registration", "for", "purchase", "yes", "available", "free",
	}
)

// maxWordsAfterPreposition limits the unknown words after one of prepositions.
const maxWordsAfterPreposition = 3

// IndicatesNotFound reports whether s says that the name is not in the registry's database.
func (s Sentence) IndicatesNotFound() bool {
	return s.matchesNotFoundPhrase() || s.matchesAvailablePhrase()
}

func (s Sentence) matchesNotFoundPhrase() bool {
	return s.isStatement() && slices.ContainsFunc(notFoundPhrases, func(phrase string) bool {
		before, after, found := s.cutPhrase(phrase)
		return found && before.isNotFoundPrefix() && after.isNotFoundSuffix()
	})
}

func (s Sentence) isNotFoundPrefix() bool {
	// "Database not found" is about the database.
	isSubject := func(noun string) bool { return strings.HasSuffix(string(s), " "+noun+" ") }
	return s.ContainsOnly(notFoundContextWords...) && !slices.ContainsFunc([]string{"database", "registry", "whois"}, isSubject)
}

func (s Sentence) isNotFoundSuffix() bool {
	unknownWordCount, maxUnknownWords := 0, 0
	for _, word := range s.splitWords() {
		switch {
		case slices.Contains(prepositions, word):
			maxUnknownWords = maxWordsAfterPreposition
		case !isAllowedWord(word, notFoundContextWords) && !slices.Contains(repetitionWords, word):
			if unknownWordCount++; unknownWordCount > maxUnknownWords {
				return false
			}
		}
	}
	return !s.ContainsAny(qualifierWords...)
}

// matchesAvailablePhrase allows no unknown word, because one could negate the phrase.
func (s Sentence) matchesAvailablePhrase() bool {
	return s.ContainsAny(availablePhrases...) && s.ContainsOnly(availableContextWords...)
}
