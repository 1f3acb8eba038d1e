// Package report evaluates a client from the requests of one run. A check passes only on the
// successful request that proves it, and a run only when its required checks have passed.
//
// Start at checks.go, which lists the checks and the clauses that they enforce.
package report

import (
	"slices"
	"sync"
)

// MaxHistory is how many requests a report lists. The checks cover earlier ones too.
const MaxHistory = 200

// A Result is the outcome of a check or of a run.
type Result string

// The results. Only a check is NotSeen, and only a run is Incomplete.
const (
	Passed     Result = "passed"
	Failed     Result = "failed"
	NotSeen    Result = "not_seen"
	Incomplete Result = "incomplete"
)

// A Check is one client behavior, and its result.
type Check struct {
	ID    CheckID `json:"id"`
	Title string  `json:"title"`
	Level Level   `json:"level"`
	Citation

	// Required is set if the run cannot pass without this check.
	Required bool   `json:"required"`
	Result   Result `json:"result"`

	// Detail describes the observed behavior, or else how to exercise the check.
	Detail string `json:"detail"`

	// Request is the number of the request that Detail describes.
	Request int `json:"request,omitzero"`
}

// A Report holds the results of one run.
type Report struct {
	Scenario string `json:"scenario"`
	Run      string `json:"run,omitempty"`

	// Result is Failed if any check failed, Passed if every required check passed, and else Incomplete.
	Result   Result  `json:"result"`
	Checks   []Check `json:"checks"`
	Requests int     `json:"requests"`
	History  []Event `json:"history"`
}

// ListCauses returns the checks that keep the run from passing: those that failed or, if none did,
// the required ones that were not seen.
func (r Report) ListCauses() []Check {
	if failed := r.filterChecks(func(c Check) bool { return c.Result == Failed }); len(failed) > 0 {
		return failed
	}
	return r.filterChecks(func(c Check) bool { return c.Result == NotSeen && c.Required })
}

func (r Report) filterChecks(keep func(Check) bool) []Check {
	return slices.DeleteFunc(slices.Clone(r.Checks), func(c Check) bool { return !keep(c) })
}

// An outcome is a check's result for one event. The zero value means no evidence.
type outcome struct {
	result Result
	detail string
}

func pass(detail string) outcome { return outcome{Passed, detail} }
func fail(detail string) outcome { return outcome{Failed, detail} }

// await describes the evidence that a check still lacks.
func await(detail string) outcome { return outcome{NotSeen, detail} }

// A checkFunc evaluates one check. It is called with each event in order, and may keep state.
type checkFunc func(*Event) outcome

// A Recorder collects the events of one run. It is safe for concurrent use.
type Recorder struct {
	mu         sync.Mutex
	report     Report
	checkFuncs []checkFunc
}

// NewRecorder returns a recorder with no events, for a run that must pass the required checks.
func NewRecorder(scenario, run string, required []CheckID) *Recorder {
	r := &Recorder{report: Report{Scenario: scenario, Run: run}}
	for _, d := range definitions {
		r.report.Checks = append(r.report.Checks, Check{
			ID: d.id, Title: d.title, Level: d.level, Citation: d.citation,
			Required: slices.Contains(required, d.id), Result: NotSeen, Detail: d.instructions,
		})
		r.checkFuncs = append(r.checkFuncs, d.newCheck())
	}
	return r
}

// Record evaluates e immediately, so that a failure persists after e leaves the history.
func (r *Recorder) Record(e Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.report.Requests++
	e.Number = r.report.Requests
	r.report.History = append(r.report.History[max(0, len(r.report.History)-MaxHistory+1):], e)
	for i, evaluate := range r.checkFuncs {
		if o, c := evaluate(&e), &r.report.Checks[i]; o.result.overridesResult(c.Result) {
			c.Result, c.Detail, c.Request = o.result, o.detail, e.Number
		}
	}
}

// overridesResult reports whether r replaces earlier. The first failure is final.
func (r Result) overridesResult(earlier Result) bool {
	return r != "" && earlier == NotSeen || r == Failed && earlier == Passed
}

// Report returns the report so far.
func (r *Recorder) Report() Report {
	r.mu.Lock()
	defer r.mu.Unlock()
	report := r.report
	report.Checks, report.History = slices.Clone(report.Checks), slices.Clone(report.History)
	switch causes := report.ListCauses(); {
	case len(causes) == 0:
		report.Result = Passed
	case causes[0].Result == Failed:
		report.Result = Failed
	default:
		report.Result = Incomplete
	}
	return report
}
