package metrics_test

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"namebeta-mcp/internal/lookup"
	"namebeta-mcp/internal/lookup/zoneindex"
	"namebeta-mcp/internal/metrics"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/store"
	"namebeta-mcp/internal/store/storetest"
	"namebeta-mcp/internal/testenv"
)

const monitoringDirectory = "../../deploy/monitoring"

var (
	selectorPattern = regexp.MustCompile(`(namebeta_\w+)(?:\{([^}]*)\})?`)
	matcherPattern  = regexp.MustCompile(`(\w+)=~?"([^"]*)"`)
	groupingPattern = regexp.MustCompile(`by \(([^)]*)\)`)
)

func scrapeMetrics(m *metrics.Metrics) string {
	w := httptest.NewRecorder()
	m.Handler().ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return w.Body.String()
}

// scrapeEveryMetric returns an exposition in which each metric has a series.
func scrapeEveryMetric() string {
	m := metrics.New()
	m.SetBuildInfo("v1")
	m.SignIns()
	m.MeasureStores(&storetest.Memory{})
	m.WatchStoreHealth(func() store.Problem { return store.Full })
	m.WatchPrices(func() []price.Health { return []price.Health{{ID: "source", Updated: time.Now()}} })
	m.WatchZones(func() ([]zoneindex.State, error) { return []zoneindex.State{{Suffix: "com", NameCount: 1}}, nil })
	m.ObserveRequest("tools/call", "lookup_dns", "", time.Second)
	lookups := m.Lookups()
	lookups.ObserveQuery(lookup.RDAP, "rdap.example", "", time.Second)
	lookups.ObservePause(lookup.RDAP, "rdap.example", "throttled", time.Now())
	lookups.ObservePermit(lookup.RDAP, "rdap.example", false)
	return scrapeMetrics(m)
}

func readMonitoringFile(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join(monitoringDirectory, name))
	storetest.RequireNoError(t, err)
	return string(text)
}

func readDashboardQueries(t *testing.T) (queries []string) {
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	storetest.RequireNoError(t, json.Unmarshal([]byte(readMonitoringFile(t, "dashboard.json")), &dashboard, json.MatchCaseInsensitiveNames(true)))
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, strings.ReplaceAll(target.Expr, "$__rate_interval", "5m"))
		}
	}
	if len(queries) == 0 {
		t.Fatal("the dashboard has no query")
	}
	return queries
}

// findMissingSeries returns the metrics, labels and label values that query uses and exposition lacks.
func findMissingSeries(exposition, query string) (missing []string) {
	for _, selector := range selectorPattern.FindAllStringSubmatch(query, -1) {
		labelPatterns := []string{""}
		for _, matcher := range matcherPattern.FindAllStringSubmatch(selector[2], -1) {
			for value := range strings.SplitSeq(matcher[2], "|") {
				labelPatterns = append(labelPatterns, fmt.Sprintf(`.*\b%s=%q`, matcher[1], value))
			}
		}
		for _, grouping := range groupingPattern.FindAllStringSubmatch(query, -1) {
			for label := range strings.SplitSeq(grouping[1], ", ") {
				labelPatterns = append(labelPatterns, `.*\b`+label+`=`)
			}
		}
		for _, labelPattern := range labelPatterns {
			if pattern := `(?m)^` + selector[1] + `\b` + labelPattern; !regexp.MustCompile(pattern).MatchString(exposition) {
				missing = append(missing, pattern)
			}
		}
	}
	return missing
}

func TestDashboardAndAlertsUseRealSeries(t *testing.T) {
	exposition, queries := scrapeEveryMetric(), readDashboardQueries(t)
	for _, rule := range regexp.MustCompile(`expr: (.*)`).FindAllStringSubmatch(readMonitoringFile(t, "alerts.yaml"), -1) {
		queries = append(queries, rule[1])
	}
	for _, query := range queries {
		if missing := findMissingSeries(exposition, query); len(missing) > 0 || !selectorPattern.MatchString(query) {
			t.Errorf("%s: no series matches %q", query, missing)
		}
	}
	for _, query := range []string{`namebeta_requests`, `namebeta_errors_total{reason="x"}`, `sum by (x) (namebeta_errors_total)`} {
		if findMissingSeries(exposition, query) == nil {
			t.Errorf("the incorrect query %s is accepted", query)
		}
	}
}

func TestPromtoolAcceptsAlertsAndDashboardQueries(t *testing.T) {
	promtool, dashboardRules := testenv.FindProgram(t, "promtool"), filepath.Join(t.TempDir(), "dashboard.yaml")
	rules := []string{"groups:\n- name: dashboard\n  rules:"}
	for i, query := range readDashboardQueries(t) {
		rules = append(rules, fmt.Sprintf("  - {record: query%d, expr: %q}", i, query))
	}
	storetest.RequireNoError(t, os.WriteFile(dashboardRules, []byte(strings.Join(rules, "\n")), 0o600))
	for _, args := range [][]string{{"check", "rules", "alerts.yaml", dashboardRules}, {"test", "rules", "alerts_test.yaml"}} {
		cmd := exec.CommandContext(t.Context(), promtool, args...)
		cmd.Dir = monitoringDirectory
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("promtool %q: %v\n%s", args, err, output)
		}
	}
	for _, alert := range regexp.MustCompile(`alert: (\w+)`).FindAllStringSubmatch(readMonitoringFile(t, "alerts.yaml"), -1) {
		if !strings.Contains(readMonitoringFile(t, "alerts_test.yaml"), "alertname: "+alert[1]+",") {
			t.Errorf("the alert %s has no unit test", alert[1])
		}
	}
}
