package metrics_test

import (
	"strings"
	"testing"
	"time"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/metrics"
)

func TestRequestsAreCounted(t *testing.T) {
	m := metrics.New()
	for _, reason := range []nberrors.Reason{"", "", nberrors.LookupFailed, nberrors.QuotaExceeded} {
		m.ObserveRequest("tools/call", "lookup_dns", reason, 30*time.Millisecond)
	}
	m.ObserveRequest("tools/list", "", nberrors.TokenMissing, 0)

	for _, line := range []string{
		`namebeta_requests_total{method="tools/call"} 4`,
		`namebeta_requests_total{method="tools/list"} 1`,
		`namebeta_tool_calls_total{outcome="answered",tool="lookup_dns"} 2`,
		`namebeta_tool_calls_total{outcome="failed",tool="lookup_dns"} 1`,
		`namebeta_tool_calls_total{outcome="refused",tool="lookup_dns"} 1`,
		`namebeta_tool_call_duration_seconds_bucket{tool="lookup_dns",le="0.025"} 0`,
		`namebeta_tool_call_duration_seconds_bucket{tool="lookup_dns",le="0.05"} 3`,
		`namebeta_errors_total{reason="token_missing"} 1`,
		`namebeta_errors_total{reason="internal"} 0`,
		`namebeta_quota_refusals_total 1`,
	} {
		if !strings.Contains(scrapeMetrics(m), "\n"+line+"\n") {
			t.Errorf("scrape does not contain %s", line)
		}
	}
}
