package authserver_test

import (
	"bytes"
	"encoding/json/v2"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"namebeta-mcp/auth/authserver"
)

func TestEachRequestLogsOneRecordWithoutClientInput(t *testing.T) {
	var log bytes.Buffer
	s := newTestServer(t, publicURL, authserver.Options{Logger: slog.New(slog.NewJSONHandler(&log, nil))})
	client := s.registerPublicClient(callbackURL)
	code := s.obtainCode(client)
	private := httptest.NewTLSServer(http.NotFoundHandler())
	defer private.Close()

	type line struct {
		Level, Endpoint, Account, Reason, Err string
		Status                                int
	}
	for _, tt := range []struct {
		send     func() http.Header
		expected line
	}{
		{
			func() http.Header { return s.submitConsent(client).Header() },
			line{Level: "INFO", Endpoint: "authorize", Status: 303, Account: "ada"},
		}, {
			func() http.Header { return s.getConsentPage(client, "response_type", "untrusted").Header() },
			line{Level: "INFO", Endpoint: "authorize", Status: 400, Reason: "unsupported_response_type"},
		}, {
			func() http.Header { return s.getConsentPage(private.URL + "/untrusted").Header() },
			line{Level: "INFO", Endpoint: "authorize", Status: 400, Reason: "document_address_not_public"},
		}, {
			func() http.Header { return s.exchangeCode(client, code, "grant_type", "untrusted").Header },
			line{Level: "INFO", Endpoint: "token", Status: 400, Reason: "unsupported_grant_type"},
		}, {
			func() http.Header { return s.exchangeCode(client, code).Header },
			line{Level: "INFO", Endpoint: "token", Status: 200, Account: "ada"},
		}, {
			func() http.Header { return s.exchangeCode(client, code).Header },
			line{Level: "INFO", Endpoint: "token", Status: 400, Account: "ada", Reason: "invalid_grant"},
		}, {
			func() http.Header { s.records.failReads.Store(true); return s.revokeToken(client, "untrusted").Header },
			line{Level: "ERROR", Endpoint: "revoke", Status: 503, Reason: "temporarily_unavailable", Err: errStoreUnavailable.Error()},
		},
	} {
		log.Reset()
		id := tt.send().Get("X-Request-Id")
		var got line
		if err := json.Unmarshal(log.Bytes(), &got, json.MatchCaseInsensitiveNames(true)); err != nil || got != tt.expected ||
			!strings.Contains(log.String(), `"request_id":"`+id+`"`) || strings.Contains(log.String(), "untrusted") {
			t.Errorf("request %q logged %s, expected %+v", id, &log, tt.expected)
		}
	}
}
