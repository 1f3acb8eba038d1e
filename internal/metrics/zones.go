package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"namebeta-mcp/internal/lookup/zoneindex"
)

// WatchZones registers metrics of the zone indexes. Each scrape calls listZones.
func (m *Metrics) WatchZones(listZones func() ([]zoneindex.State, error)) {
	newDescriptor := func(name, help string) *prometheus.Desc {
		return prometheus.NewDesc(namespace+"_zone_"+name, help, []string{"tld"}, nil)
	}
	age := newDescriptor("age_seconds", "Age of the data in a zone index. One older than 48 hours is not used.")
	names := newDescriptor("names", "Names in a zone index.")
	size := newDescriptor("size_bytes", "Size of a zone index.")
	refused := newDescriptor("refused", "1 if the current file of a zone index is corrupt or unreadable.")
	m.registry.MustRegister(prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		states, _ := listZones() // an unreadable directory is logged at startup, and gives no series
		for _, state := range states {
			sendGauge := func(descriptor *prometheus.Desc, value float64) {
				if metric, err := prometheus.NewConstMetric(descriptor, prometheus.GaugeValue, value, state.Suffix); err == nil {
					out <- metric
				}
			}
			if state.NameCount > 0 {
				sendGauge(age, time.Since(state.Time).Seconds())
				sendGauge(names, float64(state.NameCount))
				sendGauge(size, float64(state.SizeBytes))
			}
			if state.Err != nil {
				sendGauge(refused, 1)
			} else {
				sendGauge(refused, 0)
			}
		}
	}))
}
