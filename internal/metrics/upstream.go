package metrics

import (
	"cmp"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"namebeta-mcp/internal/lookup"
	"namebeta-mcp/internal/price"
)

// Lookups holds the checker's metrics. It implements availability.Observer.
type Lookups struct {
	hits, misses prometheus.Counter
	queries      *prometheus.CounterVec
	latency      *prometheus.HistogramVec
	permits      *prometheus.CounterVec
	pauses       *prometheus.CounterVec
	pauseEnds    *prometheus.GaugeVec
}

// Lookups registers the checker's metrics. The host label takes values from the TLD table.
func (m *Metrics) Lookups() *Lookups {
	factory := promauto.With(m.registry)
	cache := factory.NewCounterVec(prometheus.CounterOpts{
		Namespace: namespace, Name: "cache_reads_total",
		Help: "Reads of this process's result cache, by result: hit or miss.",
	}, []string{"result"})
	return &Lookups{
		hits:   cache.WithLabelValues("hit"),
		misses: cache.WithLabelValues("miss"),
		queries: factory.NewCounterVec(prometheus.CounterOpts{
			Namespace: namespace, Name: "registry_queries_total",
			Help: "Queries to registries, by outcome: answered, timeout, unreachable, throttled, refused or unreadable.",
		}, []string{"protocol", "host", "outcome"}),
		latency: factory.NewHistogramVec(prometheus.HistogramOpts{
			Namespace: namespace, Name: "registry_query_duration_seconds",
			Help:    "Duration of queries to registries.",
			Buckets: []float64{.05, .1, .25, .5, 1, 2.5, 5},
		}, []string{"protocol"}),
		permits: factory.NewCounterVec(prometheus.CounterOpts{
			Namespace: namespace, Name: "registry_permits_total",
			Help: "Requests for a permit from a registry host's budget, by outcome: granted or denied.",
		}, []string{"protocol", "host", "outcome"}),
		pauses: factory.NewCounterVec(prometheus.CounterOpts{
			Namespace: namespace, Name: "registry_pauses_total",
			Help: "Pauses of queries to a registry host, by cause: throttled, forbidden or server_error.",
		}, []string{"protocol", "host", "cause"}),
		pauseEnds: factory.NewGaugeVec(prometheus.GaugeOpts{
			Namespace: namespace, Name: "registry_pause_end_timestamp_seconds",
			Help: "Unix time at which a registry host's latest pause ends.",
		}, []string{"protocol", "host"}),
	}
}

// ObserveCacheReads counts the cache hits and misses of one call.
func (l *Lookups) ObserveCacheReads(hits, misses int) {
	l.hits.Add(float64(hits))
	l.misses.Add(float64(misses))
}

// ObserveQuery counts one query to a registry.
func (l *Lookups) ObserveQuery(protocol lookup.Protocol, host string, errorKind lookup.ErrorKind, duration time.Duration) {
	l.queries.WithLabelValues(string(protocol), host, cmp.Or(string(errorKind), "answered")).Inc()
	l.latency.WithLabelValues(string(protocol)).Observe(duration.Seconds())
}

// ObservePermit counts one request for a permit.
func (l *Lookups) ObservePermit(protocol lookup.Protocol, host string, isGranted bool) {
	outcome := "denied"
	if isGranted {
		outcome = "granted"
	}
	l.permits.WithLabelValues(string(protocol), host, outcome).Inc()
}

// ObservePause counts one pause of a registry host.
func (l *Lookups) ObservePause(protocol lookup.Protocol, host, cause string, until time.Time) {
	l.pauses.WithLabelValues(string(protocol), host, cause).Inc()
	l.pauseEnds.WithLabelValues(string(protocol), host).Set(float64(until.Unix()))
}

// WatchPrices registers metrics of the price sources. Each scrape calls getHealth.
func (m *Metrics) WatchPrices(getHealth func() []price.Health) {
	newDescriptor := func(name, help string) *prometheus.Desc {
		return prometheus.NewDesc(namespace+"_feed_"+name, help, []string{"source", "role"}, nil)
	}
	age := newDescriptor("age_seconds", "Time since a price source last returned a valid response. Absent before the first.")
	rows := newDescriptor("rows", "Rows in the list that is in use.")
	failing := newDescriptor("failing", "1 if the latest request to a price source failed.")
	m.registry.MustRegister(prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		for _, h := range getHealth() {
			sendGauge := func(desc *prometheus.Desc, value float64) {
				out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, h.ID, string(h.Role))
			}
			if !h.Updated.IsZero() {
				sendGauge(age, time.Since(h.Updated).Seconds())
			}
			sendGauge(rows, float64(h.Rows))
			sendGauge(failing, float64(min(len(h.Error), 1)))
		}
	}))
}
