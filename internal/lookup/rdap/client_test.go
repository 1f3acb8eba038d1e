package rdap

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/domaintest"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/lookup"
)

// formatOutcome returns the error kind or, without an error, the registration state.
func formatOutcome(response lookup.Response, err error) string {
	if err != nil {
		return string(lookup.AsError(err).Kind)
	}
	return response.State.String()
}

// lookupWithHandler looks up kettle.com at a registry that runs handler over TLS.
func lookupWithHandler(ctx context.Context, t *testing.T, handler http.HandlerFunc) (lookup.Response, error) {
	t.Helper()
	server := httptest.NewTLSServer(handler)
	defer server.Close()
	entry := &tld.Entry{RDAP: server.URL + "/v1/", RDAPQuirks: []tld.Quirk{tld.Bare404, tld.TakenOn401}}
	client := New(server.Client().Transport, "tester/1")
	client.redirectTransport = client.transport // every test server is on loopback
	response, err := client.Lookup(ctx, domaintest.MustParse(t, "kettle.com"), entry)
	if err != nil && strings.Contains(err.Error(), "kettle") {
		t.Errorf("the error %q contains the queried name", err)
	}
	return response, err
}

func newResponseHandler(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", mediaType)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func newRedirectHandler(to string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", to)
		w.WriteHeader(http.StatusFound)
	}
}

func TestLookupSendsOneGET(t *testing.T) {
	requests := make(chan string, 10)
	got := formatOutcome(lookupWithHandler(t.Context(), t, func(w http.ResponseWriter, r *http.Request) {
		requests <- strings.Join([]string{r.Method, r.URL.Path, r.UserAgent(), r.Header.Get("Accept")}, " ")
		newResponseHandler(http.StatusNotFound, "")(w, r)
	}))

	if got != "not found" || len(requests) != 1 {
		t.Fatalf("Lookup = %s after %d requests, expected not found after 1", got, len(requests))
	}
	if got, expected := <-requests, "GET /v1/domain/kettle.com tester/1 application/rdap+json, application/json"; got != expected {
		t.Errorf("request = %q, expected %q", got, expected)
	}
}

func TestRedirects(t *testing.T) {
	redirectToOtherHost := func(start func(http.Handler) *httptest.Server, status int, body string) http.HandlerFunc {
		server := start(newResponseHandler(status, body))
		t.Cleanup(server.Close)
		return newRedirectHandler(server.URL + "/domain/kettle.com")
	}
	tests := []struct {
		name     string
		handler  http.HandlerFunc
		expected string
	}{
		{"to a record", redirectToOtherHost(httptest.NewTLSServer, 200, minimalDomain), "registered"},
		{"to an RDAP 404", redirectToOtherHost(httptest.NewTLSServer, 404, `{"errorCode":404}`), "unreadable"},
		{"to a bare 404", redirectToOtherHost(httptest.NewTLSServer, 404, ""), "unreadable"},
		{"to a login", redirectToOtherHost(httptest.NewTLSServer, 401, ""), "unreadable"},
		{"to plain HTTP", redirectToOtherHost(httptest.NewServer, 404, `{"errorCode":404}`), "unreadable"},
		{"to another scheme", newRedirectHandler("gopher:kettle.com"), "unreadable"},
		{"to a malformed URL", newRedirectHandler("/%zz/kettle.com"), "unreadable"},
		{"in a loop", newRedirectHandler("kettle.com"), "unreadable"},
		{"within the host", func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/v2" {
				newResponseHandler(404, "")(w, r)
				return
			}
			newRedirectHandler("/v2")(w, r)
		}, "not found"},
	}
	for _, tt := range tests {
		if got := formatOutcome(lookupWithHandler(t.Context(), t, tt.handler)); got != tt.expected {
			t.Errorf("a redirect %s = %s, expected %s", tt.name, got, tt.expected)
		}
	}
}

func TestRedirectToPrivateAddressIsNotFollowed(t *testing.T) {
	target := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Error("the redirect target received a request")
		newResponseHandler(http.StatusOK, minimalDomain)(w, r)
	}))
	defer target.Close()
	for _, location := range []string{target.URL, strings.Replace(target.URL, "127.0.0.1", "localhost", 1)} {
		registry := httptest.NewServer(newRedirectHandler(location))
		defer registry.Close()

		response, err := New(registry.Client().Transport, "tester/1").Lookup(t.Context(), domaintest.MustParse(t, "kettle.com"), &tld.Entry{RDAP: registry.URL + "/"})

		if actual := formatOutcome(response, err); actual != "unreadable" {
			t.Errorf("a redirect to %s = %s, expected unreadable", location, actual)
		}
	}
}

func TestLookupFailsOnIncompleteResponse(t *testing.T) {
	infiniteBody := func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusNotFound)
		for err := error(nil); err == nil; {
			_, err = io.WriteString(w, strings.Repeat(" ", 1<<16))
		}
	}
	if got := formatOutcome(lookupWithHandler(t.Context(), t, infiniteBody)); got != "unreadable" {
		t.Errorf("404 with an infinite body = %s, expected unreadable", got)
	}

	missingBody := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		w.WriteHeader(http.StatusNotFound)
	}
	if got := formatOutcome(lookupWithHandler(t.Context(), t, missingBody)); got != "unreachable" {
		t.Errorf("404 with a truncated body = %s, expected unreachable", got)
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	hang := func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	}
	if got := formatOutcome(lookupWithHandler(ctx, t, hang)); got != "timeout" {
		t.Errorf("hanging server = %s, expected timeout", got)
	}
}

func TestRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for value, expected := range map[string]time.Duration{
			"7": 7 * time.Second,
			time.Now().Add(time.Minute).UTC().Format(http.TimeFormat):  time.Minute,
			time.Now().Add(-time.Minute).UTC().Format(http.TimeFormat): 0,
			"99999999999999999999": lookup.MaxRetryAfter,
			"-1":                   0, "soon": 0, "": 0,
		} {
			_, err := httpResponse{status: 429, header: http.Header{"Retry-After": {value}}}.parse(domain.Name{}, &tld.Entry{})
			if f := lookup.AsError(err); f.Kind != lookup.Throttled || f.RetryAfter != expected {
				t.Errorf("Retry-After: %s = %v after %v, expected throttled after %v", value, f, f.RetryAfter, expected)
			}
		}
	})
}
