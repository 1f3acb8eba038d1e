package authserver_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"namebeta-mcp/auth/authserver"
)

// buildDocument returns a document with an unsupported method and grant type, as real ones have.
func buildDocument(id, redirect string) string {
	return fmt.Sprintf(`{"client_id":%q,"client_name":"Documented host","redirect_uris":[%q],
		"token_endpoint_auth_method":"private_key_jwt","jwks_uri":"https://host.example/jwks",
		"grant_types":["authorization_code","urn:ietf:params:oauth:grant-type:device_code"]}`, id, redirect)
}

func TestMetadataDocuments(t *testing.T) {
	host := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		self := "https://" + r.Host + r.URL.Path
		switch r.URL.Path {
		case "/valid":
			fmt.Fprint(w, buildDocument(self, callbackURL))
		case "/moved":
			http.Redirect(w, r, "/target", http.StatusFound)
		case "/target":
			t.Error("a redirect was followed")
		case "/mismatched-id":
			fmt.Fprint(w, buildDocument("https://"+r.Host+"/valid", callbackURL))
		case "/large":
			fmt.Fprint(w, buildDocument(self, callbackURL), strings.Repeat(" ", 16<<10))
		case "/private-scheme":
			fmt.Fprint(w, buildDocument(self, "cursor://callback"))
		case "/html":
			fmt.Fprint(w, "<html>")
		default:
			http.NotFound(w, r)
		}
	}))
	defer host.Close()
	options := authserver.Options{Documents: authserver.NewDocumentFetcher(host.Client().Transport, nil)}
	s := newTestServer(t, publicURL, options)

	for path, expected := range map[string]string{
		"/moved": "status 302", "/missing": "status 404", "/mismatched-id": "not its own URL",
		"/large": "at most 16384 bytes", "/html": "must be a JSON object", "/private-scheme": "must be https",
	} {
		s.assertPage(s.getConsentPage(host.URL+path), http.StatusBadRequest, expected)
	}

	client := host.URL + "/valid"
	s.assertPage(s.getConsentPage(client), http.StatusOK, "Documented host")
	s.assertPage(s.getConsentPage(client), http.StatusOK, host.Listener.Addr().String())
	s.assertPage(s.getConsentPage(client, "redirect_uri", "https://other.example/"), http.StatusBadRequest, "not registered")
	tokens := s.signIn(client)

	host.Close()
	s.assertValidTokens(s.newReplica(publicURL, options).refreshTokens(client, tokens.RefreshToken,
		"client_assertion", "a.b.c", "client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"))
}

func TestOnlyLoopbackIssuerFetchesFromLoopback(t *testing.T) {
	for issuer, expected := range map[string]int32{publicURL: 0, "http://localhost:8080": 1} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		var connections atomic.Int32
		go func() {
			for {
				conn, err := listener.Accept()
				if err != nil {
					return
				}
				connections.Add(1)
				conn.Close()
			}
		}()
		s := newTestServer(t, issuer, authserver.Options{})

		s.assertPage(s.getConsentPage("https://"+listener.Addr().String()+"/client.json"), http.StatusBadRequest, "could not be fetched")

		listener.Close()
		if got := connections.Load(); got != expected {
			t.Errorf("%s made %d connections to loopback, expected %d", issuer, got, expected)
		}
	}
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestDocumentCacheAndTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fetchCount := 0
		s := newTestServer(t, publicURL, authserver.Options{Documents: authserver.NewDocumentFetcher(roundTripFunc(func(r *http.Request) (*http.Response, error) {
			fetchCount++
			if r.URL.Path == "/unresponsive" {
				<-r.Context().Done()
				return nil, r.Context().Err()
			}
			w := httptest.NewRecorder()
			fmt.Fprint(w, buildDocument(r.URL.String(), callbackURL))
			return w.Result(), nil
		}), nil)})
		assertFetchCount := func(when string, expected int) {
			t.Helper()
			fetchCount = 0
			s.assertPage(s.getConsentPage("https://host.example/first"), http.StatusOK, "Documented host")
			if fetchCount != expected {
				t.Errorf("%s: %d fetches, expected %d", when, fetchCount, expected)
			}
		}

		assertFetchCount("at first", 1)
		assertFetchCount("again", 0)
		time.Sleep(5 * time.Minute)
		assertFetchCount("after five minutes", 1)
		for i := range 256 {
			time.Sleep(time.Second)
			s.getConsentPage(fmt.Sprint("https://host.example/", i))
		}
		assertFetchCount("after 256 others", 1)

		start := time.Now()
		s.assertPage(s.getConsentPage("https://host.example/unresponsive"), http.StatusBadRequest, "could not be fetched")
		if elapsed := time.Since(start); elapsed != 5*time.Second {
			t.Errorf("waited %v for an unresponsive host, expected 5s", elapsed)
		}
	})
}

func TestConcurrentDocumentFetchesAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var openCount atomic.Int32
		fetcher := authserver.NewDocumentFetcher(roundTripFunc(func(r *http.Request) (*http.Response, error) {
			openCount.Add(1)
			defer openCount.Add(-1)
			<-r.Context().Done()
			return nil, r.Context().Err()
		}), nil)
		var wg sync.WaitGroup
		for i := range 500 {
			wg.Go(func() { _, _ = fetcher.ResolveDocument(t.Context(), fmt.Sprint("https://host.example/", i), "") })
		}
		synctest.Wait()
		if actual := openCount.Load(); actual != 128 {
			t.Errorf("%d fetches are in progress, expected 128", actual)
		}
		wg.Wait()
	})
}
