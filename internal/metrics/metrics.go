// Package metrics defines the server's Prometheus metrics. Every label
// takes its values from a small, fixed set.
package metrics

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	nberrors "namebeta-mcp/errors"
)

const namespace = "namebeta"

// Metrics is one server's set of metrics. It implements httptransport.Observer.
type Metrics struct {
	registry      *prometheus.Registry
	requests      *prometheus.CounterVec
	calls         *prometheus.CounterVec
	latency       *prometheus.HistogramVec
	errors        *prometheus.CounterVec
	quotaRefusals prometheus.Counter
}

// New returns metrics in a new registry, which also has the Go and process collectors.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(registry)
	m := &Metrics{
		registry: registry,
		requests: factory.NewCounterVec(prometheus.CounterOpts{
			Namespace: namespace, Name: "requests_total",
			Help: "Requests to the MCP endpoint, by MCP method.",
		}, []string{"method"}),
		calls: factory.NewCounterVec(prometheus.CounterOpts{
			Namespace: namespace, Name: "tool_calls_total",
			Help: "Tool calls, by tool and outcome: answered, failed or refused.",
		}, []string{"tool", "outcome"}),
		latency: factory.NewHistogramVec(prometheus.HistogramOpts{
			Namespace: namespace, Name: "tool_call_duration_seconds",
			Help:    "Duration of tool calls that were not refused.",
			Buckets: []float64{.001, .005, .025, .05, .1, .25, .5, 1, 2.5, 5, 10},
		}, []string{"tool"}),
		errors: factory.NewCounterVec(prometheus.CounterOpts{
			Namespace: namespace, Name: "errors_total",
			Help: "Errors sent to callers, by reason.",
		}, []string{"reason"}),
		quotaRefusals: factory.NewCounter(prometheus.CounterOpts{
			Namespace: namespace, Name: "quota_refusals_total",
			Help: "Tool calls rejected because the account's quota was exhausted.",
		}),
	}
	// A series that starts at 1 hides its first event from rate().
	for _, entry := range nberrors.Catalogue() {
		m.errors.WithLabelValues(string(entry.Reason))
	}
	return m
}

// Handler returns the scrape handler.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// ObserveRequest counts one request to the MCP endpoint.
func (m *Metrics) ObserveRequest(method, tool string, reason nberrors.Reason, duration time.Duration) {
	m.requests.WithLabelValues(method).Inc()
	outcome := "answered"
	if reason != "" {
		m.errors.WithLabelValues(string(reason)).Inc()
		outcome = "refused"
		if reason.Entry().Legacy.Status == http.StatusOK {
			outcome = "failed"
		}
	}
	if reason == nberrors.QuotaExceeded {
		m.quotaRefusals.Inc()
	}
	if tool == "" {
		return
	}
	m.calls.WithLabelValues(tool, outcome).Inc()
	if outcome != "refused" {
		m.latency.WithLabelValues(tool).Observe(duration.Seconds())
	}
}
