package metrics

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"namebeta-mcp/internal/store"
)

// MeasureStores registers the store's metrics, and returns the stores of db with each Get and Update measured.
func (m *Metrics) MeasureStores(db store.Backend) (records, counters store.Store) {
	factory, labels := promauto.With(m.registry), []string{"store", "operation"}
	durations := factory.NewHistogramVec(prometheus.HistogramOpts{
		Namespace: namespace, Name: "store_operation_duration_seconds",
		Help:    "Duration of store operations, by store (records or counters) and operation (get or update).",
		Buckets: []float64{.0001, .001, .005, .025, .1, .25, 1, 2.5},
	}, labels)
	failures := factory.NewCounterVec(prometheus.CounterOpts{
		Namespace: namespace, Name: "store_errors_total",
		Help: "Store operations that failed.",
	}, labels)
	measure := func(name string, s store.Store) store.Store {
		newOperation := func(operation string) storeOperation {
			return storeOperation{durations.WithLabelValues(name, operation), failures.WithLabelValues(name, operation)}
		}
		return &measuredStore{Store: s, get: newOperation("get"), update: newOperation("update")}
	}
	return measure("records", db.Records()), measure("counters", db.Counters())
}

type storeOperation struct {
	duration prometheus.Observer
	failures prometheus.Counter
}

func (o storeOperation) observe(start time.Time, err error) {
	o.duration.Observe(time.Since(start).Seconds())
	if err != nil && !errors.Is(err, context.Canceled) {
		o.failures.Inc()
	}
}

type measuredStore struct {
	store.Store
	get, update storeOperation
}

func (s *measuredStore) Get(ctx context.Context, key string) (store.Entry, error) {
	start := time.Now()
	entry, err := s.Store.Get(ctx, key)
	s.get.observe(start, err)
	return entry, err
}

// Update does not count an error of change, which is the caller's decision and not a failure.
func (s *measuredStore) Update(ctx context.Context, key string, change store.Change) error {
	start := time.Now()
	var changeErr error
	err := s.Store.Update(ctx, key, func(old store.Entry) (next store.Entry, _ error) {
		next, changeErr = change(old)
		return next, changeErr
	})
	if err != nil && errors.Is(err, changeErr) {
		s.update.observe(start, nil)
	} else {
		s.update.observe(start, err)
	}
	return err
}
