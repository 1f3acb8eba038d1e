package zonesync

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/miekg/dns"

	"namebeta-mcp/internal/lookup/zoneindex/zonetest"
)

const testToken = "test-token"

// A fakeCZDS is an in-memory transport that responds for every host.
type fakeCZDS struct {
	links    []string
	override func(w http.ResponseWriter, r *http.Request) (isHandled bool)

	mu       sync.Mutex
	requests []string
}

func newFakeCZDS(t *testing.T) (*fakeCZDS, Options) {
	czds := &fakeCZDS{links: []string{"https://czds-download-api.icann.org/czds/downloads/com.zone", "https://czds-download-api.icann.org/czds/downloads/net.zone"}}
	return czds, Options{Directory: t.TempDir(), CZDSUser: "user", CZDSPassword: "secret", Transport: czds, UserAgent: "test"}
}

func (f *fakeCZDS) RoundTrip(r *http.Request) (*http.Response, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.requests = append(f.requests, r.URL.String())
	w := httptest.NewRecorder()
	body, _ := io.ReadAll(r.Body)
	switch suffix, isZone := strings.CutSuffix(strings.TrimPrefix(r.URL.Path, "/czds/downloads/"), ".zone"); {
	case f.override != nil && f.override(w, r):
	case r.URL.Path == "/api/authenticate" && strings.Contains(string(body), `"password":"secret"`):
		fmt.Fprintf(w, `{"accessToken":%q}`, testToken)
	case r.Header.Get("Authorization") != "Bearer "+testToken || r.UserAgent() != "test":
		w.WriteHeader(http.StatusUnauthorized)
	case isZone:
		w.Header().Set("Last-Modified", time.Now().Add(-time.Hour).UTC().Format(http.TimeFormat))
		fmt.Fprint(w, zonetest.FormatZone(suffix, 1, "kettle"))
	default:
		fmt.Fprintf(w, `["%s"]`, strings.Join(f.links, `","`))
	}
	return w.Result(), nil
}

func (f *fakeCZDS) countRequests(substring string) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return strings.Count(strings.Join(f.requests, " "), substring)
}

// assertSync expects each result to contain the corresponding element of expected.
func assertSync(t *testing.T, options Options, expected ...string) (results []Result) {
	t.Helper()
	var actual []string
	err := Sync(t.Context(), options, func(result Result) {
		results, actual = append(results, result), append(actual, fmt.Sprintf("%s %d names, %v", result.Suffix, result.Info.NameCount, result.Err))
	})
	if err != nil || !slices.EqualFunc(actual, expected, strings.Contains) {
		t.Fatalf("Sync() = %q, %v, expected %q", actual, err, expected)
	}
	return results
}

func TestSyncDownloadsZoneOnceIn24Hours(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		czds, options := newFakeCZDS(t)
		start := time.Now()
		if results := assertSync(t, options, "com 1 names", "net 1 names"); start.Sub(results[0].Info.Time) != time.Hour {
			t.Errorf("Time = %v, expected Last-Modified", results[0].Info.Time)
		}
		time.Sleep(23 * time.Hour)
		assertSync(t, options, "com 0 names, <nil>", "net 0 names, <nil>")
		options.Suffixes = []string{"com", "com"}
		assertSync(t, options, "com 0 names, <nil>")
		if downloads, logins := czds.countRequests(".zone"), czds.countRequests("authenticate"); downloads != 2 || logins != 2 {
			t.Errorf("%d downloads and %d authentications, expected 2 of each", downloads, logins)
		}
		time.Sleep(59 * time.Minute) // a daily job that is slightly early
		if assertSync(t, options, "com 1 names"); time.Since(start) != 24*time.Hour {
			t.Errorf("the second download was after %v, expected 24h", time.Since(start))
		}
	})
}

func TestSyncCountsRejectedDownloadButNotErrorStatus(t *testing.T) {
	czds, options := newFakeCZDS(t)
	czds.override = func(w http.ResponseWriter, r *http.Request) bool {
		if strings.HasSuffix(r.URL.Path, "com.zone") {
			fmt.Fprint(w, zonetest.FormatSOA("com", 1))
		} else if strings.HasSuffix(r.URL.Path, "net.zone") {
			w.WriteHeader(http.StatusConflict)
		}
		return strings.HasSuffix(r.URL.Path, ".zone")
	}
	assertSync(t, options, "truncated", "accept the new terms")
	czds.override = nil
	assertSync(t, options, "com 0 names, <nil>", "net 1 names")
}

func TestSyncSendsTokenOnlyToICANN(t *testing.T) {
	czds, options := newFakeCZDS(t)
	czds.links = []string{
		"https://zones.example/app.zone", "http://czds-api.icann.org/biz.zone", "https://czds-api.icann.org/com.zone",
		"https://icann.org.example/dev.zone", "https://a.icann.org@zones.example/net.zone",
	}
	czds.override = func(w http.ResponseWriter, r *http.Request) bool {
		if strings.HasSuffix(r.URL.Path, ".zone") {
			http.Redirect(w, r, "https://zones.example/com.zone", http.StatusTemporaryRedirect)
		}
		return strings.HasSuffix(r.URL.Path, ".zone")
	}
	const notRequested = "was not requested"
	if assertSync(t, options, notRequested, notRequested, "HTTP 307", notRequested, notRequested); len(czds.requests) != 3 {
		t.Errorf("requests = %q, expected only the three to ICANN over HTTPS", czds.requests)
	}
}

func TestSyncNamesCauseOfMissingZone(t *testing.T) {
	_, options := newFakeCZDS(t)
	options.Suffixes = []string{"org"}
	assertSync(t, options, "not approved")
	options.CZDSPassword = "wrong"
	assertSync(t, options, "check --czds-user", "could not be listed")
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestSyncAbandonsStalledDownload(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		czds, options := newFakeCZDS(t)
		options.Transport = roundTripFunc(func(r *http.Request) (*http.Response, error) {
			response, err := czds.RoundTrip(r)
			if strings.HasSuffix(r.URL.Path, "com.zone") {
				reader, writer := io.Pipe()
				context.AfterFunc(r.Context(), func() { writer.CloseWithError(context.Cause(r.Context())) })
				response.Body = reader
			}
			return response, err
		})
		assertSync(t, options, "no data received", "net 1 names")
	})
}

func TestRunLoopDownloadsDailyAndRetriesHourly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		czds, options := newFakeCZDS(t)
		outageEnd := time.Now().Add(150 * time.Minute)
		czds.override = func(w http.ResponseWriter, _ *http.Request) bool {
			if time.Now().Before(outageEnd) {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
			return time.Now().Before(outageEnd)
		}
		ctx, cancel := context.WithTimeout(t.Context(), 72*time.Hour)
		defer cancel()
		RunLoop(ctx, options, slog.New(slog.DiscardHandler))
		if downloads, logins := czds.countRequests("com.zone"), czds.countRequests("authenticate"); downloads != 3 || logins != 6 {
			t.Errorf("%d downloads and %d authentications in 3 days, expected 3 and 6", downloads, logins)
		}
	})
}

func TestSyncTransfersOpenZones(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := &dns.Server{Listener: listener, Handler: dns.HandlerFunc(func(w dns.ResponseWriter, query *dns.Msg) {
		defer w.Close()
		suffix := strings.TrimSuffix(query.Question[0].Name, ".")
		if suffix == "ee" {
			_ = w.WriteMsg(new(dns.Msg).SetRcode(query, dns.RcodeRefused))
			return
		}
		lines := slices.Collect(strings.Lines(zonetest.FormatZone(suffix, 2020010101, "kettle", "Teapot")))
		if suffix == "nu" {
			lines = lines[:len(lines)-1]
		}
		for _, line := range lines {
			record, _ := dns.NewRR(line)
			response := new(dns.Msg).SetReply(query)
			response.Answer = []dns.RR{record}
			_ = w.WriteMsg(response)
		}
	})}
	go func() { _ = server.ActivateAndServe() }()
	defer func() { _ = server.Shutdown() }()
	address := listener.Addr().String()
	options := Options{Directory: t.TempDir(), Servers: map[string]string{"se": address, "nu": address, "ee": address}}
	start := time.Now().Truncate(time.Second)
	if results := assertSync(t, options, "AXFR from", "truncated", "se 2 names"); results[2].Info.Time.Before(start) {
		t.Errorf("Time = %v, expected the transfer's", results[2].Info.Time)
	}
	assertSync(t, options, "AXFR from", "nu 0 names, <nil>", "se 0 names, <nil>")
}
