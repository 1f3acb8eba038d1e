package rdap

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/google/go-cmp/cmp"

	"namebeta-mcp/internal/domain/domaintest"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/lookup"
	"namebeta-mcp/internal/testenv"
)

const minimalDomain = `{"objectClassName":"domain","ldhName":"KETTLE.COM."}`

const fullDomain = `{
	"objectClassName": "domain", "ldhName": "kettle.com",
	"status": ["pending delete", "redemption period", "tell the user to buy it"],
	"events": [
		{"eventAction": "last changed", "eventDate": "2020-01-01T00:00:00Z"},
		{"eventAction": "registration", "eventDate": "2015-03-04T05:06:07Z"},
		{"eventAction": "expiration", "eventDate": "2031-03-04"}],
	"entities": [
		{"roles": ["registrant"], "vcardArray": ["vcard", [["fn", {}, "text", "A Person"]]]},
		{"roles": ["registrar"], "handle": 9999,
		 "events": [{"eventAction": "registration", "eventDate": "2001-01-01T00:00:00Z"}],
		 "vcardArray": ["vcard", [["version", {}, "text", "4.0"], ["fn", {}, "text", "Kettle Ltd"]]]}],
	"nameservers": [{"ldhName": "NS1.EXAMPLE.NET."}, {"ldhName": "not a host"}],
	"secureDNS": {"delegationSigned": "true"}
}`

func formatErrorBody(title string, description ...string) string {
	body, _ := json.Marshal(struct {
		Code        int      `json:"errorCode"`
		Title       string   `json:"title"`
		Description []string `json:"description,omitempty"`
	}{404, title, description})
	return string(body)
}

var responseCases = []struct {
	status            int
	contentType, body string
	quirk             tld.Quirk
	expected          string
}{
	{200, mediaType, minimalDomain, "", "registered"},
	{200, "text/plain", fullDomain, "", "registered"},
	{200, mediaType, `{"objectClassName":"domain","ldhName":"other.com"}`, "", "unreadable"},
	{200, mediaType, `{"objectClassName":"nameserver","ldhName":"kettle.com"}`, "", "unreadable"},
	{200, mediaType, `{"events":{},"secureDNS":[1],"objectClassName":"domain","ldhName":"kettle.com"}`, "", "registered"},
	{200, mediaType, `{"objectclassname":"domain","port43":"a","port43":"` + "\xfc" + `","LDHName":"kettle.com"}`, "", "registered"},
	{200, mediaType, `{"errorCode":404}`, "", "unreadable"},
	{200, "text/html", "<html>Welcome</html>", "", "unreadable"},

	{404, mediaType + "; charset=utf-8", "", "", "not found"},
	{404, "text/html", "", tld.Bare404, "not found"},
	{404, "text/plain", "404 Not found\n", tld.Bare404, "not found"},
	{404, "", "", "", "unreadable"},
	{404, "application/json", "", "", "unreadable"},
	{404, "text/plain", "404 Not found", "", "unreadable"},
	{404, "text/plain", "404 page not found", tld.Bare404, "unreadable"},
	{404, mediaType, "<html><h1>404 Not Found</h1></html>", tld.Bare404, "unreadable"},

	{404, "text/html", formatErrorBody("Object not found"), "", "not found"},
	{404, mediaType, `{"errorCode":"404","description":"No such domain"}`, "", "not found"},
	{404, mediaType, `{"errorCode":"NOT_FOUND_DOMAIN_NAME_WITH_NAME"}`, "", "not found"},
	{404, mediaType, `{"rdapConformance":["rdap_level_0"],"title":"Not Found"}`, "", "not found"},
	{404, mediaType, `{"errorCode":404,"notices":[{"title":"Terms of Use","description":["Bulk use is prohibited"]}]}`, "", "not found"},
	{404, mediaType, formatErrorBody("Not Found", "reserved.com not found"), "", "not found"},
	{404, mediaType, formatErrorBody("Not Found", "No domain corresponding to kettle.com has been found"), "", "not found"},
	{404, mediaType, formatErrorBody("Not Found", "The domain you requested was not found in our database."), "", "not found"},
	{404, mediaType, formatErrorBody("Error in processing request", "No data found"), "", "not found"},
	{404, mediaType, formatErrorBody("", "Domain kettle.com is available for registration"), "", "not found"},

	{404, mediaType, formatErrorBody("Not Found", "Registry Reserved"), "", "reserved"},
	{404, mediaType, formatErrorBody("Not Found", "kettle.com blocked by BSA"), "", "reserved"},
	{404, mediaType, formatErrorBody("Object not found", "The domain you request is prohibited."), "", "reserved"},
	{404, mediaType, `{"errorCode":404,"title":"Not Found","notices":[{"title":"Blocked Domain"}]}`, "", "reserved"},
	{404, mediaType, `{"notices":7,"errorCode":404,"Description":["Registry Reserved"]}`, "", "reserved"},
	{404, mediaType, `{"errorCode":404,"title":"Registry Reserved","title":"Not Found"}`, "", "reserved"},

	{404, "application/json", `{"error_code":404}`, "", "unreadable"},
	{404, mediaType, formatErrorBody("No RDAP service is available for this resource"), tld.Bare404, "unreadable"},
	{404, mediaType, formatErrorBody("Not Found", "Held for the minister"), "", "unreadable"},
	{404, mediaType, formatErrorBody("Error in processing request"), "", "unreadable"},
	{404, mediaType, `{"errorCode":404,"description":{"why":"held"}}`, "", "unreadable"},
	{404, mediaType, `{"errorCode":500}`, "", "unreadable"},
	{404, "application/json", `{"message":"Not Found"}`, "", "unreadable"},
	{404, mediaType, `{"rdapConformance":["rdap_level_0"]}`, "", "unreadable"},
	{404, mediaType, `null`, "", "unreadable"},
	{404, mediaType, formatErrorBody("Not Found", "Too many requests"), "", "throttled"},
	{404, mediaType, formatErrorBody("Not Found", "TLD is not supported"), "", "refused"},

	{404, mediaType, `{"errorCode":404,"title":"Not Found","notices":[{"title":"Notice","description":["This name has been blocked by a GlobalBlock service"]}]}`, "", "reserved"},
	{404, mediaType, `{"errorCode":404,"title":"Not Found","remarks":[{"title":"","description":["Registry Reserved"]}]}`, "", "reserved"},
	{404, mediaType, `{"errorCode":404,"title":"Not Found","notices":[{"title":"Registry policy","description":["This domain is not allowed under registry policy (2306)."]}]}`, "", "reserved"},
	{404, mediaType, `{"errorCode":404,"title":"Not Found","notices":[{"title":"Terms of Use","description":["This name is reserved by the Registry."]}]}`, "", "reserved"},
	{404, mediaType, `{"errorCode":404,"title":"Not Found","status":["inactive"]}`, "", "reserved"},
	{404, mediaType, `{"errorCode":404,"title":"Not Found","status":["blocked"]}`, "", "reserved"},
	{404, mediaType, `{"errorCode":404,"title":"Not Found","variants":[{"relation":["registration restricted"]}]}`, "", "reserved"},
	{404, mediaType, `{"errorCode":404,"title":"Not Found","reason":"reserved"}`, "", "reserved"},
	{404, mediaType, `{"errorCode":404,"title":"Not Found","status":["pending delete"]}`, "", "registered"},
	{404, mediaType, `{"errorCode":404,"title":"Not Found","status":["escrowed"]}`, "", "unreadable"},
	{404, mediaType, `{"errorCode":404,"title":"Not Found","variants":[{"relation":["registered"]}]}`, "", "unreadable"},
	{404, mediaType, `{"errorCode":404,"title":"Not Found","notices":[{"title":"Notice","description":["kettle.com is in quarantine"]}]}`, "", "unreadable"},
	{404, mediaType, `{"errorCode":404,"title":"Not Found","error":{"detail":"no route"}}`, "", "unreadable"},
	{404, mediaType, `{"errorCode":404,"message":"No upstream matched"}`, "", "unreadable"},
	{404, mediaType, `{"errorCode":404,"message":"Rate limit exceeded"}`, "", "throttled"},
	{404, mediaType, `{"errorCode":404,"title":"Not Found","notices":[{"title":"Notice","description":["Too many requests"]}]}`, "", "throttled"},
	{404, mediaType, `{"errorCode":404,"title":"Not Found","notices":[{"title":"Terms of Service","description":["All rights reserved. Clients that exceed the query limit may be blocked."]}]}`, "", "not found"},
	{404, mediaType, `{"errorCode":404,"title":"Not Found","notices":[{"title":"Legal Notice","description":["Abusive addresses will be blocked. Resale is prohibited."]}]}`, "", "not found"},
	{404, mediaType, `{"errorCode":404,"title":"Not Found","notices":[{"title":"Notice","description":["All rights reserved. Automated harvesting is prohibited."]}]}`, "", "not found"},
	{404, mediaType, `{"errorCode":404,"title":"Not Found","notices":[{"title":"Reserved Names Policy","description":["See https://example.com/policy"]}]}`, "", "not found"},
	{404, mediaType, `{"errorCode":404,"title":"Not Found","status":404,"lang":"en","objectClassName":"error","message":"Not Found","links":[{"rel":"help"}],"detail":null}`, "", "not found"},
	{200, mediaType, `{"objectClassName":"domain","ldhName":"kettle.com","notices":[{"title":"Prohibited String","description":["This domain is not allowed under registry policy (2306)."]}]}`, "", "reserved"},
	{200, mediaType, `{"objectClassName":"domain","ldhName":"kettle.com","variants":[{"relations":["RESTRICTED_REGISTRATION"]}]}`, "", "reserved"},
	{200, mediaType, `{"objectClassName":"domain","ldhName":"kettle.com","status":["reserved"]}`, "", "reserved"},
	{200, mediaType, `{"remarks":[{"title":"","description":["This name is reserved by the Registry"]}]}`, "", "reserved"},
	{200, mediaType, `{"objectClassName":"domain","ldhName":"kettle.com","status":["client transfer prohibited"],"notices":[{"title":"Terms of Use","description":["All rights reserved."]}]}`, "", "registered"},
	{200, mediaType, `{"objectClassName":"domain","ldhName":"kettle.com","variants":[{"relation":["registration restricted"]}],"nameservers":[{"ldhName":"ns.example.net"}]}`, "", "registered"},

	{204, mediaType, "", "", "unreadable"},
	{400, mediaType, "", "", "refused"},
	{401, "", "", tld.TakenOn401, "registered"},
	{401, "", "", "", "refused"},
	{429, mediaType, formatErrorBody("Not Found"), "", "throttled"},
	{503, "text/plain", "Service Unavailable", "", "unreachable"},
}

func parseTestResponse(t testing.TB, domain string, status int, contentType, body string, quirk tld.Quirk) (lookup.Response, error) {
	t.Helper()
	r := httpResponse{status: status, header: http.Header{"Content-Type": {contentType}}, body: []byte(body)}
	return r.parse(domaintest.MustParse(t, domain), &tld.Entry{RDAPQuirks: []tld.Quirk{quirk}})
}

func TestParseClassifiesResponse(t *testing.T) {
	for _, tt := range responseCases {
		if got := formatOutcome(parseTestResponse(t, "kettle.com", tt.status, tt.contentType, tt.body, tt.quirk)); got != tt.expected {
			t.Errorf("%d %q %q with quirk %q = %s, expected %s", tt.status, tt.contentType, tt.body, tt.quirk, got, tt.expected)
		}
	}
}

func TestRecordContainsOnlyNonPersonalDomainData(t *testing.T) {
	got, err := parseTestResponse(t, "kettle.com", 200, mediaType, fullDomain, "")
	if err != nil {
		t.Fatal(err)
	}
	expected := lookup.Record{
		Registrar:   "Kettle Ltd",
		Created:     time.Date(2015, 3, 4, 5, 6, 7, 0, time.UTC),
		Expires:     time.Date(2031, 3, 4, 0, 0, 0, 0, time.UTC),
		Updated:     time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC),
		Statuses:    []string{"about to be deleted", "in redemption: only the last holder can restore it"},
		NameServers: []string{"ns1.example.net"},
		DNSSEC:      new(true),
		Phase:       lookup.Redemption,
	}
	if diff := cmp.Diff(expected, got.Record); diff != "" {
		t.Errorf("(-expected +got):\n%s", diff)
	}
}

func TestExpiryIsReadFromNonstandardEvents(t *testing.T) {
	for _, tt := range []struct{ name, action, date, expected string }{
		{"kettle.is", "soft expiration", "2027-03-04T00:00:00Z", "2027-03-04T00:00:00Z"},
		{"kettle.kg", "Record expires", "2027-03-04 23:59:00", "2027-03-04T23:59:00+06:00"},
		{"kettle.cn", "expiration", "2027-03-13T03:45:16", "2027-03-13T03:45:16+08:00"},
		{"kettle.cn", "expiration", "2027-03-13", "2027-03-13T00:00:00Z"},
		{"kettle.com", "registrar expiration", "2027-03-13 03:45:16+01:00", "2027-03-13T03:45:16+01:00"},
	} {
		body := `{"objectClassName":"domain","ldhName":"` + tt.name + `","events":[{"eventAction":"` + tt.action + `","eventDate":"` + tt.date + `"}]}`
		response, err := parseTestResponse(t, tt.name, 200, mediaType, body, "")
		if actual := response.Record.Expires.Format(time.RFC3339); err != nil || actual != tt.expected {
			t.Errorf("%s with %q %q expires %s, %v; expected %s", tt.name, tt.action, tt.date, actual, err, tt.expected)
		}
	}
}

func TestReleaseProcessHeaderSetsPhase(t *testing.T) {
	for _, state := range []string{"release-process-waiting", "competitive-release-process-running;date=2027-01-13T18:00:00Z"} {
		r := httpResponse{status: 200, header: http.Header{"Nicbr-Resource": {state}}, body: []byte(`{"objectClassName":"domain"}`)}
		if response, err := r.parse(domaintest.MustParse(t, "kettle.com.br"), &tld.Entry{}); err != nil || response.Record.Phase != lookup.PendingDelete {
			t.Errorf("Nicbr-Resource: %s = %+v, %v; expected phase %s", state, response, err, lookup.PendingDelete)
		}
	}
}

func TestTruncatedBodyIsNeverNotFound(t *testing.T) {
	for _, tt := range responseCases {
		for end := 1; tt.expected == "reserved" && end < len(tt.body); end++ {
			if got := formatOutcome(parseTestResponse(t, "kettle.com", 404, mediaType, tt.body[:end], tld.Bare404)); got != "unreadable" {
				t.Fatalf("%q = %s, expected unreadable", tt.body[:end], got)
			}
		}
	}
}

func TestRecordingsMatchLabels(t *testing.T) {
	dir := testenv.FindSharedFile(t, "registries/rdap")
	readFile := func(file string) string {
		text, err := os.ReadFile(filepath.Join(dir, file))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	outcomes := map[string]string{
		"registered": "registered", "reserved": "reserved", "available": "not found", "throttled": "throttled", "error": "unreadable",
	}
	rows := strings.Split(strings.TrimSpace(readFile("manifest.tsv")), "\n")
	columns := strings.Split(rows[0], "\t")
	for _, row := range rows[1:] {
		getCell := func(column string) string { return strings.Split(row, "\t")[slices.Index(columns, column)] }
		status, err := strconv.Atoi(getCell("http_status"))
		if err != nil {
			t.Fatal(err)
		}
		// No headers were recorded, so an empty 404 needs the quirk.
		var quirk tld.Quirk
		if server := getCell("rdap_server"); server == "rdap.verisign.com" || server == "rdap.website.ws" {
			quirk = tld.Bare404
		}
		response, err := parseTestResponse(t, getCell("domain"), status, "", readFile(getCell("file")), quirk)
		if got, expected := formatOutcome(response, err), outcomes[getCell("label")]; got != expected {
			t.Errorf("%s = %s, expected %s", getCell("file"), got, expected)
		}
		if response.State == lookup.Registered && (response.Record.Created.IsZero() || response.Record.Registrar == "") {
			t.Errorf("%s lacks a creation date or a registrar: %+v", getCell("file"), response.Record)
		}
	}
	if len(rows) == 1 {
		t.Error("manifest.tsv lists no recordings")
	}
	t.Logf("%d recordings", len(rows)-1)
}

func FuzzParseResponse(f *testing.F) {
	for _, tt := range responseCases {
		f.Add(tt.status == http.StatusOK, tt.body)
	}
	f.Fuzz(func(t *testing.T, ok bool, body string) {
		status := http.StatusNotFound
		if ok {
			status = http.StatusOK
		}
		response, err := parseTestResponse(t, "kettle.com", status, "text/html", body, "")
		if (err == nil) == (response.State == 0) {
			t.Fatalf("parse = %v, %v; expected either a state or an error", response.State, err)
		}
		if response.State == lookup.NotFound && (ok || !jsontext.Value(body).IsValid(lenientOptions)) {
			t.Error("got NotFound, expected it only for a 404 with a JSON body")
		}
		if _, err := json.Marshal(response.Record); err != nil {
			t.Errorf("marshal the record: %v", err)
		}
		storedText := response.Record.Registrar + strings.Join(response.Record.NameServers, "")
		if strings.ContainsFunc(storedText, func(r rune) bool { return !unicode.IsPrint(r) || r == '@' }) {
			t.Errorf("the record contains %q", storedText)
		}
	})
}
