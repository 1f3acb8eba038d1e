package whois

import (
	"encoding/json/v2"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"namebeta-mcp/internal/lookup"
)

// formatOutcome parses text and returns the error kind or the registration state.
func formatOutcome(text string) string {
	response, err := parseResponse(text, "com")
	if err != nil {
		return string(lookup.AsError(err).Kind)
	}
	return response.State.String()
}

const termsOfUse = `
% All rights reserved. Copying this data is strictly prohibited, and use is
% restricted to checking names. If a limit is exceeded you may be blocked.
% That a name was not found does not guarantee that the name in question is
% available.
`

// In responsesByOutcome, NAME is a placeholder for the queried name.
var responsesByOutcome = map[string][]string{
	"not found": {
		"No match for \"NAME\".\r\n",
		"%ERROR:101: no entries found\n",
		"NOT FOUND",
		"NAME is free\n",
		"Domain: NAME\nStatus: free",
		"Domain:\tNAME\nStatus:\tAVAILABLE\n",
		"Available\nDomain: NAME\n",
		"domain_name: NAME\nquery_status: 220 Available\n",
		"Domain Name: NAME\nDomain Status: No Object Found\n",
		"Domain name NAME does not exist in database!\n",
		">>> Domain NAME is available for registration\n",
		"No information available about domain name NAME in the Kettle Registry database.\n",
		"This Domain is not available in our whois database\n",
		"NAME: no existe\n",
		"Nincs tal\xe1lat / No match\n",
		"No match for reserved\n",
		"Domain not found.\nQueries to this service are throttled.\n",
		"No match\nExcessive querying may result in a ban.\nClients that have exceeded the limit may be blocked.\n",
		"No record found for 'NAME'.\n>>> Rate limited; bulk access prohibited.\n",
		"Invalid query or domain name not known in Dot XY Domain Registry\n",
	},
	"registered": {
		"Domain Name: NAME\nCreation Date: 2015-03-04T05:06:07Z\nRegistrar: Kettle Ltd\nName Server: ns1.example.net\n",
		"Domain: NAME\nStatus: connect\n",
		"NAME is in quarantine\n",
		"Domain: NAME\nStatus: NOT AVAILABLE\n",
		"Available: No\n\nDomain Name: NAME\nRegistrar: Kettle Ltd\n",
		"domain: NAME\nadmin-c: K1\n",
		"domain: NAME\ncreated: 2015-03-04\nnserver: ns1.example.net\n\nNO OBJECT FOUND!\nobject: K1\n",
		"Domain: NAME\nRegistrant: Too Many Requests Ltd\nExpires: 2031-03-04\n",
		"Domain name:\n    NAME\n\nRelevant dates:\n    Registered on: before Aug-1996\n",
		"Tonic whoisd V1.1\nkettle ns1.example.net\n",
	},
	"reserved": {
		"This name is reserved by the Registry in accordance with ICANN Policy.\r\n",
		"Domain not found.\nThis name is protected by the DPML brand protection service.\n",
		"Domain Name: NAME\n>>> This name is not available for registration:\n",
		"Domain: NAME\nStatus: RESERVED\nCreated: 2001-02-03\n",
		"Domain: NAME\nStatus: UNASSIGNABLE\n",
		"% reserved: CG\n",
		"Restricted\n",
		"query_status: 230 Prohibited\n",
		"Domain not available\n",
		"NAME is excluded\n",
		"Domain not found.\nThis name is reserved and may not be registered.\n",
		"Domain not found.\nThis domain is reserved, so write to us if you want it.\n",
	},
	"throttled": {
		"WHOIS LIMIT EXCEEDED\r\n",
		"%% RL Net [##########] - RL IP [..........]\n\n%% Too many requests...\n%% No entries found.\n",
		"% WHOIS NAME\n%% Maximum query rate reached\n",
		"domain_name: NAME\nquery_status: 440 Request Denied\n",
		"-3: IP address blocked\n",
		"Domain not found.\nQuery limit exceeded, so results may be incomplete.\n",
		"Domain not found.\nYou have sent too many queries; if this goes on we will block you.\n",
		"Error for \"NAME\".\nThe query quota for 192.0.2.1 has been exceeded\n",
	},
	"refused": {
		"TLD is not supported.\r\n",
		"Your connection has been blocked\n",
		"This name is not available for registration:\nTld not supported by this interface\n",
		"Domain: NAME\nStatus: invalid\n",
		"Requests of this client are not permitted.\n",
		"This address is not authorised or has exceeded the limit.\n",
	},
	"unreachable": {
		"Service temporarily unavailable.\n",
		"Internal error\nNo entries found\n",
	},
	"unreadable": {
		"", "\r\n", "NAME\n", "% WHOIS NAME\n", "Domain Name: NAME\n",
		"Welcome to the registry.\n",
		"Database not found\n",
		"sh: whois: command not found\n",
		"No information available at this time\n",
		"Not found: pending legal review\n",
		"Domain: NAME\nStatus: pondering\nNo entries found\n",
		"NAME is available to members only\n",
		"Domain not found.\nThe domain is in quarantine.\n",
		"Domain not found.\nAn application is pending for this name.\n",
		"No data found\nMaintenance in progress\n",
		"HTTP/1.1 404 Not Found\r\n\r\nNot Found\n",
		"<html>\nNot Found\n</html>\n",
		"Server Name: NAME.EXAMPLE.NET\nRegistrar: Kettle Ltd\n",
	},
}

func TestParseClassifiesResponse(t *testing.T) {
	names := []string{
		"kettle.com", "not-found.it", "free.lu", "reserved.com", "available.de", "no-match.com",
		"limit-exceeded.net", "exceeded.org", "BLOCKED.CO.UK", "404.nl", "ok.ru", "registered.at",
	}
	for expected, texts := range responsesByOutcome {
		for _, text := range texts {
			for _, name := range names {
				text := strings.ReplaceAll(text, "NAME", name)
				for _, text := range []string{text, text + "\n" + termsOfUse} {
					if got := formatOutcome(text); got != expected {
						t.Errorf("parseResponse(%q) = %s, expected %s", text, got, expected)
					}
				}
			}
		}
	}
}

func TestParseExtractsRetryDelay(t *testing.T) {
	for text, expected := range map[string]time.Duration{
		"Please go away for 13 Seconds":                                               13 * time.Second,
		"The query quota has been exceeded\nand will be replenished in 0.25 seconds.": 250 * time.Millisecond,
		"Too many queries. Try again in 5 minutes.":                                   5 * time.Minute,
		"Still in grace period, wait 99999999999999999999 seconds":                    lookup.MaxRetryAfter,
		"Limit of 100 queries per 24 hours exceeded":                                  0,
	} {
		_, err := parseResponse(text, "com")
		if err == nil {
			t.Fatalf("parseResponse(%q) did not fail", text)
		}
		if f := lookup.AsError(err); f.Kind != lookup.Throttled || f.RetryAfter != expected {
			t.Errorf("parseResponse(%q) = %v after %v, expected throttled after %v", text, f, f.RetryAfter, expected)
		}
	}
}

// assertCorruptionIsNeverNotFound fails if text, truncated or with one byte changed, parses as NotFound.
func assertCorruptionIsNeverNotFound(t *testing.T, random *rand.Rand, text string, iterationCount int) {
	t.Helper()
	for range iterationCount {
		modified := []byte(text)
		modified[random.IntN(len(modified))] = byte(random.UintN(256))
		for _, corrupted := range []string{text[:random.IntN(len(text))], string(modified)} {
			if formatOutcome(corrupted) == "not found" {
				t.Fatalf("corrupted response parses as NotFound: %q", corrupted)
			}
		}
	}
}

func TestCorruptedResponseIsNeverNotFound(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, kind := range []string{"registered", "reserved", "throttled", "refused"} {
		for _, text := range responsesByOutcome[kind] {
			if strings.HasPrefix(text, "Domain not found.") {
				continue // the first line is a valid response; only the transport can detect its truncation
			}
			assertCorruptionIsNeverNotFound(t, random, strings.ReplaceAll(text, "NAME", "available.de"), 200)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, kind := range slices.Sorted(maps.Keys(responsesByOutcome)) {
		for _, text := range responsesByOutcome[kind] {
			f.Add(text)
		}
	}
	for _, layout := range layouts {
		f.Add(layout.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		response, err := parseResponse(text, "fr")
		if (err == nil) == (response.State == 0) {
			t.Fatalf("parse = %v, %v; expected either a state or an error", response.State, err)
		}
		if _, err := json.Marshal(response.Record); err != nil {
			t.Errorf("marshal the record: %v", err)
		}
		storedText := response.Record.Registrar + strings.Join(response.Record.NameServers, "")
		if strings.ContainsFunc(storedText, func(r rune) bool { return !unicode.IsPrint(r) || r == '@' }) {
			t.Errorf("the record contains %q", storedText)
		}
		for _, overridingText := range []string{"Too many requests\n\n", "Domain: kettle.fr\nExpires: 2031-03-04\n\n", "This name is reserved.\n\n"} {
			if formatOutcome(overridingText+text) == "not found" {
				t.Errorf("got NotFound despite the prefix %q", overridingText)
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for name, text := range map[string]string{"registered": layouts[0].text, "not found": "No match for \"KETTLE.COM\".\n"} {
		text += strings.Repeat(termsOfUse, 10)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				formatOutcome(text)
			}
		})
	}
}
