package httptransport_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/mcpserver/httptransport"
)

func TestAccessLogHasOneRecordPerRequestAndNoClientText(t *testing.T) {
	f := startFixture(t, fixtureOptions{})
	calls := []call{newCheckCall("private.com"), newToolCall("private", "{}"), {method: "private"}, newCheckCall("a.com").withToken("private"), newCheckCall("broken.com")}
	var last response
	var line string
	for i, c := range calls {
		last = f.sendCall("", c)
		if line = <-f.log; !strings.Contains(line, last.header.Get("X-Request-Id")) || strings.Contains(line, "private") || strings.Contains(line, f.key) {
			t.Errorf("request %d was logged as %s", i, line)
		}
	}
	if len(f.log) != 0 || !strings.Contains(line, secret) || last.Error.Data.RequestID != last.header.Get("X-Request-Id") {
		t.Errorf("internal error response = %s, log record = %s, with %d extra records", last.text, line, len(f.log))
	}
}

// FuzzEndpoint checks that every request gets a result or a catalogued error.
func FuzzEndpoint(f *testing.F) {
	for _, r := range listContractCases("") {
		if text := r.call.encodeBody(modernVersion); len(text) < 1000 {
			f.Add(r.call.encodeBody(""), "", "")
			f.Add(text, modernVersion, r.call.method)
		}
	}
	testFixture := newFixture(f, fixtureOptions{endpoint: httptransport.Options{Logger: slog.New(slog.DiscardHandler)}})
	template := testFixture.newRequest("", call{}).Header
	f.Fuzz(func(t *testing.T, body, version, method string) {
		r := httptest.NewRequest(http.MethodPost, "http://localhost/mcp", strings.NewReader(body))
		r.Header = template.Clone()
		r.Header.Set("MCP-Protocol-Version", version)
		r.Header.Set("Mcp-Method", method)
		r.Header.Set("Mcp-Name", "check_availability")
		if strings.Contains(body, "wait.com") {
			t.Skip("a call for wait.com blocks until it is canceled")
		}
		w := httptest.NewRecorder()
		testFixture.endpoint.ServeHTTP(w, r)

		actual := readResponse(t, w.Result())
		isInjectedError := strings.Contains(body, "broken.com") || strings.Contains(body, "panic.com")
		if actual.status >= 400 && actual.reason() == "" || actual.reason() == nberrors.Internal && !isInjectedError {
			t.Errorf("response = %d %s, expected a catalogued error", actual.status, actual.text)
		}
		if c := actual.Error.Code; version == modernVersion && (string(actual.ID) == "null" || -32019 <= c && c <= -32000) {
			t.Errorf("modern response = %s, expected no null id and no legacy code", actual.text)
		}
	})
}
