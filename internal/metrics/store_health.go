package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"namebeta-mcp/internal/store"
)

// WatchStoreHealth exports the result of getProblem, which is called at each scrape.
func (m *Metrics) WatchStoreHealth(getProblem func() store.Problem) {
	for _, problem := range store.Problems {
		promauto.With(m.registry).NewGaugeFunc(prometheus.GaugeOpts{
			Namespace: namespace, Name: "store_problem", ConstLabels: prometheus.Labels{"problem": string(problem)},
			Help: "1 if the store's latest health check found this problem.",
		}, func() float64 {
			if getProblem() == problem {
				return 1
			}
			return 0
		})
	}
}
