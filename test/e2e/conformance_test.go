package e2e

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"namebeta-mcp/internal/sandbox"
	"namebeta-mcp/internal/testenv"
)

// conformanceScenarios are those that try the server itself, with how many
// checks each passes. A count that falls is a check that was silently skipped.
var conformanceScenarios = []struct {
	name, revision string
	checks         int
}{
	{"server-stateless", "2026-07-28", 28},
	{"http-header-validation", "2026-07-28", 14},
	{"http-custom-header-server-validation", "2026-07-28", 10},
	{"tools-list", "2026-07-28", 4},
	{"resources-list", "2026-07-28", 2},
	{"prompts-list", "2026-07-28", 2},
	{"caching", "2026-07-28", 8},
	{"sep-2164-resource-not-found", "2026-07-28", 4},
	{"dns-rebinding-protection", "2026-07-28", 2},
	{"server-sse-multiple-streams", "2026-07-28", 1},
	{"server-initialize", "2025-11-25", 2},
	{"ping", "2025-11-25", 2},
	{"tools-list", "2025-11-25", 3},
	{"resources-list", "2025-11-25", 2},
	{"prompts-list", "2025-11-25", 2},
	{"dns-rebinding-protection", "2025-11-25", 2},
}

func TestConformanceSuite(t *testing.T) {
	manual := readTestFile(t, filepath.Join(testenv.FindRoot(), "docs", "sandbox.md"))
	mcpURL := startTokenProxy(t, startSandbox(t).origin) + "/mcp"
	results := map[string]string{} // directories, by revision
	for _, s := range conformanceScenarios {
		if results[s.revision] != "" {
			continue
		}
		// One run of a whole revision is quicker than one for each scenario. It
		// exits with 1 for the scenarios left out, so its files are read instead.
		results[s.revision] = t.TempDir()
		out, err := testenv.NewNodeCommand(t, "node_modules/@modelcontextprotocol/conformance/dist/index.js", "server",
			"--url", mcpURL, "--requirements", s.revision, "-o", results[s.revision]).CombinedOutput()
		if !strings.Contains(string(out), "SUMMARY") {
			t.Fatalf("the suite did not finish: %v\n%s", err, out)
		}
	}

	for _, s := range conformanceScenarios {
		t.Run(s.revision+"/"+s.name, func(t *testing.T) {
			if row := fmt.Sprintf("| `%s` | %s | %d |", s.name, s.revision, s.checks); !strings.Contains(manual, row) {
				t.Errorf("docs/sandbox.md lacks the row %s", row)
			}
			files, err := filepath.Glob(filepath.Join(results[s.revision], "server-"+s.name+"-2*", "checks.json"))
			if err != nil || len(files) != 1 {
				t.Fatalf("the suite wrote %v (%v), expected one file", files, err)
			}
			out := readTestFile(t, files[0])
			var checks []struct{ Status string }
			if err := json.Unmarshal([]byte(out), &checks, json.MatchCaseInsensitiveNames(true)); err != nil {
				t.Fatal(err)
			}
			counts := map[string]int{}
			for _, c := range checks {
				counts[c.Status]++
			}
			if counts["SUCCESS"] != s.checks || counts["FAILURE"]+counts["WARNING"] > 0 {
				t.Errorf("got %v, expected %d successes and no failure or warning\n%s", counts, s.checks, out)
			}
		})
	}
}

// startTokenProxy returns a proxy that adds a token, since the suite can send
// none. It leaves Host and Origin alone, which the suite tests.
func startTokenProxy(t *testing.T, origin string) string {
	target, err := url.Parse(origin)
	if err != nil {
		t.Fatal(err)
	}
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.Host = r.In.Host
		r.Out.Header.Set("Authorization", "Bearer "+sandbox.TokenOK)
		// Starting a response closes the inbound body. If the transport is still
		// reading that for its end, it drops the connection in mid-response.
		body, _ := io.ReadAll(r.In.Body) // the suite reports a request that broke
		r.Out.Body = io.NopCloser(bytes.NewReader(body))
	}})
	t.Cleanup(proxy.Close)
	return proxy.URL
}
