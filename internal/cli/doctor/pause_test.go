package doctor_test

import (
	"testing"
	"time"

	"namebeta-mcp/internal/availability/scheduler"
	"namebeta-mcp/internal/cli/doctor"
	"namebeta-mcp/internal/sandbox/simulator"
	"namebeta-mcp/internal/store"
)

func TestPausedHostIsReportedAndNotQueried(t *testing.T) {
	deps, sim := newDependencies(t, "taken-nic", nil)
	deps.Budgets = new(store.Memory)
	scheduler.New(scheduler.Options{Store: deps.Budgets, OnPause: func(scheduler.Pause) {}}).
		BackOff(scheduler.Host{Name: "rdap " + sim.HTTPAddr}, scheduler.Rejection{Cause: scheduler.Forbidden, RetryAfter: time.Hour})

	report := runChecks(t, deps)

	assertFinding(t, report, "Registry pauses", doctor.Warning, "cause: forbidden")
	assertFinding(t, report, "RDAP .com", doctor.Warning, "paused")
	if actual := sim.Queries(simulator.RDAP); actual != 0 {
		t.Errorf("%d RDAP queries, expected none", actual)
	}
}
