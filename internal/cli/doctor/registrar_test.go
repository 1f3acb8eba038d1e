package doctor_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"namebeta-mcp/internal/cli/doctor"
	"namebeta-mcp/internal/price"
)

type fakeBatchChecker struct {
	availability price.Availability
	err          error
}

func (f fakeBatchChecker) CheckNames(_ context.Context, requests []price.QuoteRequest) ([]price.Quote, error) {
	return slices.Repeat([]price.Quote{{Availability: f.availability}}, len(requests)), f.err
}

func TestRegistrarChecks(t *testing.T) {
	deps := newHealthyDependencies(t)
	assertFinding(t, runChecks(t, deps), registrarAdviceCheck, doctor.OK, "--registrar-check")

	deps.Catalog = price.NewCatalog(deps.TLDs, []price.Source{
		{ID: "healthy", MaxBatchSize: 20, BatchChecker: fakeBatchChecker{availability: price.Registrable}},
		{ID: "refusing", MaxBatchSize: 20, BatchChecker: fakeBatchChecker{availability: price.NotRegistrable}},
		{ID: "denied", MaxBatchSize: 20, BatchChecker: fakeBatchChecker{err: errors.New("access denied (HTTP 401)")}},
	}, price.Options{RegistrarChecks: []string{"healthy", "refusing", "denied"}})
	report := runChecks(t, deps)

	assertFinding(t, report, "Registrar check healthy", doctor.OK, "confirmed")
	assertFinding(t, report, "Registrar check refusing", doctor.Warning, "did not confirm")
	assertFinding(t, report, "Registrar check denied", doctor.Warning, "HTTP 401")
}

// registrarAdviceCheck is the one finding that has a Fix although nothing is wrong.
const registrarAdviceCheck = "Registrar checks"
