package metrics_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"namebeta-mcp/auth"
	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/metrics"
	"namebeta-mcp/internal/store"
	"namebeta-mcp/internal/store/storetest"
)

// A failingBackend has counters whose reads fail.
type failingBackend struct{ storetest.Memory }

type failingStore struct{ store.Store }

func (*failingBackend) Counters() store.Store { return failingStore{} }

func (failingStore) Get(context.Context, string) (store.Entry, error) {
	return store.Entry{}, errors.New("connection refused")
}

func TestFailuresAreCountedApartFromRefusals(t *testing.T) {
	m := metrics.New()
	records, counters := m.MeasureStores(&failingBackend{})
	_, storeErr := counters.Get(t.Context(), "key")
	if err := auth.NewKeys(records).Revoke(t.Context(), "unknown"); !errors.Is(err, auth.ErrNoKey) {
		t.Errorf("Revoke = %v, expected ErrNoKey", err)
	}
	observeSignIn := m.SignIns()
	for _, err := range []error{nil, nil, nberrors.New(nberrors.TokenInvalid, ""), storeErr} {
		observeSignIn(auth.SignInWithKey, err)
	}

	for _, line := range []string{
		`namebeta_store_errors_total{operation="get",store="counters"} 1`,
		`namebeta_store_errors_total{operation="update",store="records"} 0`,
		`namebeta_store_operation_duration_seconds_count{operation="update",store="records"} 1`,
		`namebeta_sign_ins_total{method="key",outcome="accepted"} 2`,
		`namebeta_sign_ins_total{method="key",outcome="refused"} 1`,
		`namebeta_sign_ins_total{method="key",outcome="failed"} 1`,
	} {
		if !strings.Contains(scrapeMetrics(m), "\n"+line+"\n") {
			t.Errorf("scrape does not contain %s", line)
		}
	}
}
