package sandbox_test

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"html"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/config"
	"namebeta-mcp/internal/mcpserver/envelope"
	"namebeta-mcp/internal/sandbox"
	"namebeta-mcp/internal/sandbox/report"
	"namebeta-mcp/internal/sandbox/simulator"
	"namebeta-mcp/internal/testenv"
	"namebeta-mcp/tools/checkavailability"
)

// runCurl runs line in a shell, and parses the response that it prints.
func runCurl(t *testing.T, line string) (response, error) {
	cmd := exec.CommandContext(t.Context(), "bash", "-c", line)
	cmd.Env = append(cmd.Environ(), "no_proxy=*")
	out, err := cmd.Output()
	if err != nil {
		return response{}, err
	}
	resp, err := http.ReadResponse(bufio.NewReader(bytes.NewReader(out)), nil)
	if err != nil {
		return response{}, err
	}
	defer resp.Body.Close()
	return readResponse(resp), nil
}

func TestEachErrorExampleProducesItsError(t *testing.T) {
	t.Parallel()
	testenv.FindProgram(t, "bash")
	testenv.FindProgram(t, "curl")
	origin := startSandbox(t)
	client := newScriptedClient(t, origin, "plain")
	homepage := html.UnescapeString(client.get(origin).body)
	runPrefix := regexp.MustCompile(`/s/plain/(\w+-)example/mcp`).FindStringSubmatch(homepage)[1]
	examples := sandbox.ListErrorExamples(origin, runPrefix)
	if len(examples) != len(nberrors.Catalogue()) {
		t.Errorf("%d examples for %d errors", len(examples), len(nberrors.Catalogue()))
	}
	// Run concurrently, because body_too_slow waits for the server's read timeout.
	var wg sync.WaitGroup
	for _, r := range examples {
		if r.Curl == "" || !strings.Contains(homepage, r.Curl) || !strings.Contains(homepage, r.ReportURL) {
			t.Errorf("%s has no curl command or no link to its report on the homepage", r.Reason)
			continue
		}
		wg.Go(func() {
			a, err := runCurl(t, r.Curl)
			if got := (nberrors.WireFormat{Status: a.status, Code: a.Error.Code}); err != nil || a.reason() != r.Reason || got != r.Format {
				t.Errorf("%s\ngave %d %s (%v), expected %s as %+v", r.Curl, a.status, a.body, err, r.Reason, r.Format)
			}
		})
	}
	wg.Wait()
	if a, err := runCurl(t, sandbox.BuildExample(origin, runPrefix).Curl); err != nil || len(a.Result.StructuredContent.Results) != 3 {
		t.Errorf("the example gave %s (%v)", a.body, err)
	}
	client.base = origin + "/s/plain/" + runPrefix + "example"
	if got := client.getReport(); got.Result != report.Passed {
		t.Errorf("the example's report is %s: %+v", got.Result, got.ListCauses())
	}
	if client.base = origin; client.getReport().Requests > 0 {
		t.Error("an example used the shared run")
	}
}

func TestScenariosJSONHasStepsAndRequiredChecks(t *testing.T) {
	t.Parallel()
	origin := startSandbox(t)
	var document struct {
		Scenarios []struct {
			Name           string           `json:"name"`
			Steps          []jsontext.Value `json:"steps"`
			RequiredChecks []string         `json:"required_checks"`
		} `json:"scenarios"`
	}
	if err := json.Unmarshal([]byte(newScriptedClient(t, origin, "plain").get(origin+"/scenarios.json").body), &document); err != nil || len(document.Scenarios) != len(sandbox.Scenarios) {
		t.Fatalf("got %d scenarios (%v), expected %d", len(document.Scenarios), err, len(sandbox.Scenarios))
	}
	for _, s := range document.Scenarios {
		if len(s.Steps) == 0 || len(s.RequiredChecks) == 0 || slices.ContainsFunc(s.RequiredChecks, func(id string) bool { return !report.IsCheckID(id) }) {
			t.Errorf("%s has %d steps and the required checks %q", s.Name, len(s.Steps), s.RequiredChecks)
		}
	}
}

func TestSandboxPrefixesSelectResults(t *testing.T) {
	t.Parallel()
	expected := map[simulator.Prefix]string{
		simulator.Taken: "taken", simulator.Held: "taken hold", simulator.Reserved: "reserved registry_reserved",
		simulator.Premium: "available", simulator.Slow: "available", simulator.Timeout: "unknown registry_timeout",
		simulator.Throttled: "unknown registry_throttled", simulator.Garbled: "unknown registry_unreadable",
		simulator.Flaky: "unknown registry_unreachable",
	}
	// In production .de has only WHOIS, and .es has no lookup service.
	domains, expectedRows := []string{"shop.com", "shop.de", "shop.es"}, []string{"available", "available", "available"}
	for _, f := range simulator.Prefixes {
		domains, expectedRows = append(domains, string(f.Prefix)+"shop.co.uk"), append(expectedRows, expected[f.Prefix])
	}
	client := newScriptedClient(t, startSandbox(t), "plain")
	out := client.requireReason("", client.callTool("check_availability", `{"domains":["`+strings.Join(domains, `","`)+`"]}`)).Result.StructuredContent
	if !out.Simulated || len(out.Results) != len(domains) {
		t.Fatalf("got %+v, expected a simulated row for each name", out)
	}
	for i, row := range out.Results {
		if got := strings.TrimSpace(row.Status + " " + cmp.Or(row.Reason, row.Phase)); got != expectedRows[i] {
			t.Errorf("%s is %s, expected %s", domains[i], got, expectedRows[i])
		}
	}
}

func TestSandboxPrices(t *testing.T) {
	t.Parallel()
	client := newScriptedClient(t, startSandbox(t), "plain")
	for domain, offers := range map[string]int{"shop.com": 4, "shop.com.br": 4, "shop.中国": 4, "shop.gen.nz": 1, "premium-shop.com": 1} {
		a := client.requireReason("", client.callTool("compare_prices", fmt.Sprintf(`{"domain":%q}`, domain)))
		if got := strings.Count(a.body, `"registrar":"Fictional `); got != offers {
			t.Errorf("%s has %d offers, expected %d: %s", domain, got, offers, a.body)
		}
	}
}

func TestThrottledNameAlwaysHasTheSameResult(t *testing.T) {
	t.Parallel()
	origin := startSandbox(t)
	client := newScriptedClient(t, origin, "plain")
	first := client.requireReason(nberrors.LookupFailed, client.checkDomain("throttled-shop.com"))
	for _, client := range []*scriptedClient{client, newScriptedClient(t, origin, "small-quota")} {
		client.lastID = 0
		if again := client.checkDomain("throttled-shop.com"); again.body != first.body {
			t.Errorf("got %s\nafter %s", again.body, first.body)
		}
	}
}

func TestRunsAreIsolated(t *testing.T) {
	t.Parallel()
	origin := startSandbox(t)
	var token string
	for _, id := range []string{"one", "two"} {
		client := newScriptedClient(t, origin, "small-quota")
		if client.base += id; token != "" {
			client.token = token
			client.requireReason(nberrors.TokenInvalid, client.listTools())
		}
		client.connect()
		token = client.token
		client.requireReason(nberrors.LookupFailed, client.checkDomain("flaky-shop.com"))
		client.requireReason("", client.checkDomain("flaky-shop.com"))
		calls := 2
		for client.checkDomain("shop.com").status == http.StatusOK && calls < 20 {
			calls++
		}
		if calls != 5 {
			t.Errorf("run %s was allowed %d calls, expected 5", id, calls)
		}
	}
}

func TestRunHoldsOneConnectionToItsRegistry(t *testing.T) {
	t.Parallel()
	simulation, err := sandbox.StartSimulation(simulator.Options{}, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer simulation.Close()
	var dials atomic.Int64
	transport := simulation.HTTP.Transport.(*http.Transport)
	dial := transport.DialContext
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		dials.Add(1)
		return dial(ctx, network, address)
	}
	var in checkavailability.Input
	for i := range checkavailability.MaxDomains {
		in.Domains = append(in.Domains, fmt.Sprintf("shop%d.com", i))
	}

	_, err = checkavailability.New(simulation.Checker, simulation.Catalog).Call(t.Context(), in)

	if err != nil || dials.Load() != 1 {
		t.Errorf("%d connections (%v), expected 1", dials.Load(), err)
	}
}

func TestFixedTokenIsNotRateLimited(t *testing.T) {
	t.Parallel()
	origin := startSandbox(t)
	client := newScriptedClient(t, origin, "plain")
	client.base = origin
	for range 150 {
		client.requireReason("", client.checkDomain("taken-shop.com"))
	}
	if got := client.getReport().Requests; got != 150 {
		t.Errorf("the report at /report.json has %d requests, expected 150", got)
	}
}

func TestDiagnosticTools(t *testing.T) {
	t.Parallel()
	client := newScriptedClient(t, startSandbox(t), "plain")
	client.requireReason(nberrors.InvalidArguments, client.callTool("test_custom_header", `{"region":1}`))
	client.requireReason("", client.callTool("test_missing_capability", "{}")) // legacy requests never get -32021
	client.version = envelope.FirstModern
	client.requireReason(nberrors.HeaderMismatch, client.callTool("test_custom_header", `{"region":"north"}`))
	a := client.requireReason(nberrors.CapabilityMissing, client.callTool("test_streaming_elicitation", "{}"))
	if _, ok := a.Error.Data.RequiredCapabilities["elicitation"]; !ok {
		t.Errorf("got %s, expected it to name elicitation", a.body)
	}
}

func TestSandboxBehindATunnel(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	listener.Close()
	origin, stop := startSandboxAt(t, config.Address{
		Listen:    config.HostPort{Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).AddrPort().Port()},
		PublicURL: &url.URL{Scheme: "https", Host: "tunnel.example"},
	})
	defer stop()
	local := "http://" + listener.Addr().String()
	client := newScriptedClient(t, local, "plain")
	client.base, client.token = local+"/s/plain/a", ""

	if got, expected := getChallengeParameter(client.listTools(), "resource_metadata"), origin+"/.well-known/oauth-protected-resource/s/plain/a/mcp"; got != expected {
		t.Errorf("resource_metadata = %s, expected %s", got, expected)
	}
	if a := client.get(local + "/.well-known/oauth-authorization-server/s/plain/a"); !strings.Contains(a.body, `"https://tunnel.example/s/plain/a/oauth/token"`) {
		t.Errorf("the metadata is %s", a.body)
	}
}

// BenchmarkSandboxReady measures startup through the first tool result.
func BenchmarkSandboxReady(b *testing.B) {
	for b.Loop() {
		origin, stop := startSandboxAt(b, config.Address{Listen: config.HostPort{Host: "127.0.0.1"}})
		callFirstTool(b, origin)
		b.StopTimer()
		stop()
		b.StartTimer()
	}
}

// BenchmarkSandboxNewRun measures the first tool result of a new run.
func BenchmarkSandboxNewRun(b *testing.B) {
	origin := startSandbox(b)
	for i := 0; b.Loop(); i++ {
		callFirstTool(b, fmt.Sprintf("%s/s/plain/%d", origin, i))
	}
}

func callFirstTool(b *testing.B, base string) {
	client := &scriptedClient{TB: b, base: base, token: sandbox.TokenOK, version: "2025-11-25"}
	if a := client.requireReason("", client.checkDomain("shop.com")); !strings.Contains(a.body, "Fictional") {
		b.Fatalf("the response has no price: %s", a.body)
	}
}
