package e2e

import (
	"encoding/json/v2"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"namebeta-mcp/internal/testenv"
)

func TestFirstStartWritesTheOwnerKeyToAPrivateFile(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "data")
	n := newEnvironment(t).startNode(t, "--data", dir)

	path := filepath.Join(dir, "owner.key")
	key := strings.TrimSpace(readTestFile(t, path))
	assertSuccess(t, "a call with the owner's key", n.checkDomain(key, "kettlory.com"))
	for file, expected := range map[string]os.FileMode{dir: 0o700, path: 0o600} {
		if info, err := os.Stat(file); err != nil || info.Mode().Perm() != expected {
			t.Errorf("Stat(%s) = %v, %v; expected mode %v", file, info, err, expected)
		}
	}
	n.stop(t)
	if log := n.readOutput(t); !strings.Contains(log, path) || strings.Contains(log, key) {
		t.Errorf("the log should hold the path and not the key:\n%s", log)
	}

	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	n.start(t)
	assertSuccess(t, "the same key after a restart", n.checkDomain(key, "kettlory.com"))
	if _, err := os.Stat(path); err == nil {
		t.Error("the second start made another key")
	}
}

func TestExistingKeySuppressesOwnerKeyFile(t *testing.T) {
	t.Parallel()
	env, dir := newEnvironment(t), t.TempDir()
	key := env.runCommand(t, "key", "create", "--data", dir, "owner")

	assertSuccess(t, "a call", env.startNode(t, "--data", dir).checkDomain(key, "kettlory.com"))
	if _, err := os.Stat(filepath.Join(dir, "owner.key")); err == nil {
		t.Error("the server made a key of its own")
	}
}

func TestKeysAreManagedBesideARunningServer(t *testing.T) {
	t.Parallel()
	env, data := newEnvironment(t), "--data="+t.TempDir()
	n := env.startNode(t, data)

	key := env.createKey(t, data, "ada", "100")
	assertSuccess(t, "a new key", n.checkDomain(key, "kettlory.com"))
	list := env.runCommand(t, "key", "list", data)
	row := regexp.MustCompile(`(?m)^(\S+) +ada +\S+ +unlimited +100$`).FindStringSubmatch(list)
	if row == nil || strings.Contains(list, key) {
		t.Fatalf("key list should show the account and its limits, and no secret:\n%s", list)
	}

	env.runCommand(t, "key", "revoke", data, row[1])
	time.Sleep(5 * time.Second)
	assertStatusCode(t, "a key revoked five seconds ago", n.checkDomain(key, "kettlory.com"), http.StatusUnauthorized)
	if list := env.runCommand(t, "key", "list", data); strings.Contains(list, row[1]) {
		t.Errorf("key list still shows the key:\n%s", list)
	}
}

func TestQuotaIsExactAndSurvivesRestart(t *testing.T) {
	t.Parallel()
	avoidUTCMidnight()
	env, data := newEnvironment(t), "--data="+t.TempDir()
	key := env.createKey(t, data, "ada", "25")
	n := env.startNode(t, data)

	assertQuotaIsExact(t, n.endpoint, key, 100, 25)
	n.stop(t)
	n.start(t)
	assertStatusCode(t, "a call after the restart", n.checkDomain(key, "kettlory.com"), http.StatusTooManyRequests)
}

func TestKilledServerKeepsItsKeys(t *testing.T) {
	t.Parallel()
	env, data := newEnvironment(t), "--data="+t.TempDir()
	n := env.startNode(t, data)
	key := env.createKey(t, data, "ada", "unlimited")
	assertSuccess(t, "a call", n.checkDomain(key, "kettlory.com"))

	n.kill()
	n.start(t)
	assertSuccess(t, "a call after the crash", n.checkDomain(key, "kettlory.com"))
}

func TestHTTPPublicURLIsRejected(t *testing.T) {
	t.Parallel()
	code, out := newEnvironment(t).runFailingCommand(t, "serve", "--listen=127.0.0.1:0", "--data", t.TempDir(), "--public-url=http://domains.example.com")
	if code != 2 || !strings.Contains(out, "https") {
		t.Errorf("exit code %d, %q; expected 2 and advice to use https", code, out)
	}
}

func TestMetricsAndLogsOmitClientData(t *testing.T) {
	t.Parallel()
	avoidUTCMidnight()
	env, data, metricsAddr := newEnvironment(t), "--data="+t.TempDir(), allocateAddress(t)
	key := env.createKey(t, data, "ada", "2")
	n := env.startNode(t, data, "--metrics-listen", metricsAddr, "--log-level=debug")

	const secret = "zanzibar" // in all that a caller chooses
	responses := []httpResponse{
		n.checkDomain(key, secret+".com"),
		n.checkDomain(key, "garbled-"+secret+".com"),
		n.callTool(key, secret, ""),
		n.callTool(key, "check_availability", `{"domains":"`+secret+`"}`),
		n.sendRequest(http.MethodPost, "/mcp", `{"jsonrpc":"2.0","id":1,"method":"`+secret+`"}`,
			"Authorization", "Bearer "+key, "Content-Type", "application/json", "Accept", "application/json, text/event-stream"),
		n.checkDomain(secret, secret+".com"),
		n.checkDomain(key, secret+".com"),
		n.checkDomain(key, secret+".com"),
	}

	metrics := newEndpoint(t, "http://"+metricsAddr, &http.Transport{})
	var scrape string
	testenv.WaitUntil(t, "the last call is counted", func() bool {
		scrape = metrics.get("/metrics").body
		return strings.Contains(scrape, "namebeta_quota_refusals_total 1\n")
	})
	for _, expected := range []string{
		`namebeta_requests_total{method="other"} 1`,
		`namebeta_tool_calls_total{outcome="answered",tool="check_availability"} 2`,
		`namebeta_tool_calls_total{outcome="failed",tool="other"} 1`,
		`namebeta_tool_call_duration_seconds_count{tool="check_availability"} 4`,
		`namebeta_errors_total{reason="token_invalid"} 1`,
		`namebeta_cache_reads_total{result="hit"} 1`,
		`outcome="unreadable",protocol="rdap"}`,
	} {
		if !strings.Contains(scrape, expected) {
			t.Errorf("the metrics lack %s", expected)
		}
	}
	manual := readTestFile(t, filepath.Join(testenv.FindRoot(), "docs", "operating.md"))
	for _, metric := range regexp.MustCompile(`# TYPE (namebeta_\w+)`).FindAllStringSubmatch(scrape, -1) {
		if !strings.Contains(manual, "`"+metric[1]+"`") {
			t.Errorf("docs/operating.md lacks %s", metric[1])
		}
	}

	n.stop(t)
	log := n.readOutput(t)
	for _, private := range []string{secret, key} {
		if strings.Contains(log, private) || strings.Contains(scrape, private) {
			t.Errorf("%q is in the log or the metrics:\n%s\n%s", private, log, scrape)
		}
	}
	if strings.Contains(scrape, `"ada"`) {
		t.Error("an account is a label")
	}
	logged := readLoggedStatuses(t, n)
	for _, a := range responses {
		if id := a.header.Get("X-Request-Id"); id == "" || logged[id] != a.status {
			t.Errorf("request %q got status %d, and the log says %d", id, a.status, logged[id])
		}
	}
}

// readLoggedStatuses returns the status of each request in a node's log, by id.
// Every line must be JSON.
func readLoggedStatuses(t *testing.T, n *node) map[string]int {
	t.Helper()
	statuses := map[string]int{}
	for line := range strings.Lines(n.readOutput(t)) {
		var entry struct {
			ID     string `json:"request_id"`
			Status int    `json:"status"`
		}
		if err := json.Unmarshal([]byte(line), &entry); err != nil {
			t.Errorf("the log line %q: %v", line, err)
		}
		if entry.ID != "" {
			statuses[entry.ID] = entry.Status
		}
	}
	return statuses
}

// assertQuotaIsExact makes calls all at once, and expects 429 for all but the quota.
func assertQuotaIsExact(t *testing.T, e endpoint, key string, calls, dailyLimit int) {
	t.Helper()
	responses := make([]httpResponse, calls)
	var wg sync.WaitGroup
	for i := range responses {
		wg.Go(func() { responses[i] = e.checkDomain(key, fmt.Sprintf("kettlory-%d.com", i)) })
	}
	wg.Wait()
	got := map[string]int{}
	for _, a := range responses {
		got[a.describeOutcome()]++
	}
	if expected := map[string]int{"answered": dailyLimit, "429 with Retry-After": calls - dailyLimit}; !maps.Equal(got, expected) {
		t.Errorf("got %v, expected %v", got, expected)
	}
}

// describeOutcome classifies a response for counting. An unexpected one is returned in full.
func (a httpResponse) describeOutcome() string {
	switch {
	case a.isToolSuccess():
		return "answered"
	case a.header.Get("Retry-After") != "":
		return fmt.Sprintf("%d with Retry-After", a.status)
	case a.status == http.StatusUnauthorized:
		return "401"
	}
	return a.String()
}

// avoidUTCMidnight sleeps past midnight UTC if the daily quota would reset during the test.
func avoidUTCMidnight() {
	const day = 24 * time.Hour
	if left := time.Until(time.Now().Truncate(day).Add(day)); left < 2*time.Minute {
		time.Sleep(left + time.Second)
	}
}
