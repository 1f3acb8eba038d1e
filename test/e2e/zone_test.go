package e2e

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"namebeta-mcp/internal/lookup/zoneindex/zonetest"
	"namebeta-mcp/internal/sandbox/simulator"
	"namebeta-mcp/internal/testenv"
)

func writeZoneFile(t *testing.T, zone string) string {
	path := filepath.Join(t.TempDir(), "com.zone")
	writeTestFile(t, path, zone)
	return path
}

func TestCommandsUseZoneIndex(t *testing.T) {
	env, zoneTime := newEnvironment(t), time.Now().Add(-6*time.Hour).UTC()
	env.runCommand(t, "zone", "import", writeZoneFile(t, zonetest.FormatZone("com", zoneTime.Unix(), "kettle ns1.afternic.com", "teapot")))
	for _, args := range [][]string{
		{"check", "--json", "kettle.com"},
		{"search", "--json", "kettle", "--tlds=com", "--label-prefixes=", "--label-suffixes="},
	} {
		output := env.runCommand(t, args...)
		for _, expected := range []string{`"taken"`, `"zone"`, zoneTime.Format(time.RFC3339), "Afternic"} {
			if !strings.Contains(output, expected) {
				t.Errorf("%q lacks %s:\n%s", args, expected, output)
			}
		}
	}
	if queryCount := env.Queries(simulator.DNS) + env.Queries(simulator.RDAP); queryCount > 0 {
		t.Errorf("%d queries, expected none", queryCount)
	}
	if output := env.runCommand(t, "check", "--fresh", "kettle.com"); !strings.Contains(output, "available") {
		t.Errorf("check --fresh = %s, expected the registry's response", output)
	}

	if code, output := env.runFailingCommand(t, "zone", "import", writeZoneFile(t, zonetest.FormatSOA("com", 1))); code != 1 || !strings.Contains(output, "truncated") {
		t.Errorf("a truncated zone gave exit code %d: %s", code, output)
	}
	var list struct {
		Zones []struct {
			TLD        string `json:"tld"`
			NameCount  int    `json:"names"`
			AgeSeconds int    `json:"age_seconds"`
		} `json:"zones"`
	}
	if err := json.Unmarshal([]byte(env.runCommand(t, "zone", "list", "--json")), &list); err != nil ||
		len(list.Zones) != 1 || list.Zones[0].TLD != "com" || list.Zones[0].NameCount != 2 || list.Zones[0].AgeSeconds/3600 != 6 {
		t.Errorf("zone list = %+v, %v", list, err)
	}
}

func TestZoneCommandsRejectWrongCalls(t *testing.T) {
	env := newEnvironment(t)
	for call, expected := range map[string]string{
		"zone import":                   "usage:",
		"zone import absent.zone":       "absent.zone",
		"zone sync --tlds=com":          "requires --czds-user",
		"zone sync --tlds=../com":       "is not a TLD",
		"zone sync --czds-user=someone": "must be set together",
		"serve --zone-tlds=com":         "requires --czds-user",
	} {
		if code, output := env.runFailingCommand(t, strings.Fields(call)...); code != 2 || !strings.Contains(output, expected) {
			t.Errorf("%s: exit code %d, %q; expected 2 and %q", call, code, output, expected)
		}
	}
}

func TestServerFollowsZoneIndexAndSurvivesTruncation(t *testing.T) {
	env, directory, metricsAddress := newEnvironment(t), t.TempDir(), allocateAddress(t)
	data := "--data=" + directory
	key := env.createKey(t, data, "founder", "100000")
	n := env.startNode(t, data, "--metrics-listen="+metricsAddress)
	waitForSource := func(name, source string) {
		t.Helper()
		testenv.WaitUntil(t, name+" is taken, from "+source, func() bool {
			response := n.checkDomain(key, name)
			assertSuccess(t, name, response)
			return strings.Contains(response.body, fmt.Sprintf("taken (%s)", source))
		})
	}
	waitForSource("taken-first.com", "dns")
	for _, label := range []string{"taken-first", "taken-second"} {
		env.runCommand(t, "zone", "import", data, writeZoneFile(t, zonetest.FormatZone("com", time.Now().Unix(), label)))
		waitForSource(label+".com", "zone")
	}
	metrics := newEndpoint(t, "http://"+metricsAddress, new(http.Transport)).get("/metrics").body
	for _, expected := range []string{`namebeta_zone_names{tld="com"} 1`, `namebeta_zone_age_seconds{tld="com"}`, `namebeta_zone_size_bytes{tld="com"}`} {
		if !strings.Contains(metrics, expected) {
			t.Errorf("the metrics lack %s", expected)
		}
	}
	if err := os.Truncate(filepath.Join(directory, "zones", "com.idx"), 0); err != nil {
		t.Fatal(err)
	}
	waitForSource("taken-second.com", "dns")
}
