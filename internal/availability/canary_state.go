package availability

import (
	"sync"
	"time"
)

const (
	canaryPassTTL       = 2 * time.Minute
	canaryRenewalAge    = 90 * time.Second // leaves time for canaryTimeout before the pass expires
	canaryFailTTL       = time.Minute
	canaryUntestableTTL = 10 * time.Minute
)

// A canaryOutcome is the conclusion of a canary query.
type canaryOutcome int

const (
	canaryNoResult   canaryOutcome = iota // the query itself failed
	canaryPassed                          // the service reported a canary name as registered
	canaryFailed                          // the service denied a canary name that DNS delegates
	canaryUntestable                      // neither the service nor DNS knows a canary name
)

var canaryTTLs = map[canaryOutcome]time.Duration{canaryPassed: canaryPassTTL, canaryFailed: canaryFailTTL, canaryUntestable: canaryUntestableTTL}

// A canaryRun is one canary query. Its outcome and err may be read after done is closed.
type canaryRun struct {
	startedAt time.Time
	done      chan struct{}
	outcome   canaryOutcome
	err       error
}

func newCanaryRun() *canaryRun { return &canaryRun{startedAt: time.Now(), done: make(chan struct{})} }

// canaryStates holds one canaryState for each canary key. The TLD table bounds their number.
type canaryStates struct{ byKey sync.Map }

func (s *canaryStates) get(key string) *canaryState {
	state, ok := s.byKey.Load(key)
	if !ok {
		state, _ = s.byKey.LoadOrStore(key, new(canaryState))
	}
	return state.(*canaryState)
}

// A canaryState tracks the canary queries of one service.
type canaryState struct {
	mu          sync.Mutex
	latest      *canaryRun // the newest run that has an outcome
	inFlight    *canaryRun // the newest run that has not finished
	withdrawnAt time.Time  // a pass counts only if its run started after this time
	passedName  string     // the canary name of the last pass, which is queried first
}

// findValidRun returns the latest run if it started at or after notBefore and has not expired. The caller holds s.mu.
func (s *canaryState) findValidRun(notBefore time.Time) *canaryRun {
	run := s.latest
	if run == nil || time.Since(run.startedAt) >= canaryTTLs[run.outcome] {
		return nil
	}
	if run.outcome == canaryPassed && !s.isRecent(run, notBefore) {
		return nil
	}
	return run
}

func (s *canaryState) isRecent(run *canaryRun, notBefore time.Time) bool {
	return !run.startedAt.Before(notBefore) && !run.startedAt.Before(s.withdrawnAt)
}

// getOutcome returns the valid outcome, or canaryNoResult.
func (s *canaryState) getOutcome(notBefore time.Time) canaryOutcome {
	s.mu.Lock()
	defer s.mu.Unlock()
	if run := s.findValidRun(notBefore); run != nil {
		return run.outcome
	}
	return canaryNoResult
}

// acquireRun returns a run that is valid or in flight. If there is none, it returns a
// new run and true, and the caller must complete that run.
func (s *canaryState) acquireRun(notBefore time.Time) (run *canaryRun, isNew bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if run := s.findValidRun(notBefore); run != nil {
		return run, false
	}
	if isNew = s.inFlight == nil || !s.isRecent(s.inFlight, notBefore); isNew {
		s.inFlight = newCanaryRun()
	}
	return s.inFlight, isNew
}

// claimRenewal returns a new run, which the caller must complete, if the pass is about to expire.
func (s *canaryState) claimRenewal() *canaryRun {
	s.mu.Lock()
	defer s.mu.Unlock()
	run := s.findValidRun(time.Time{})
	if s.inFlight != nil || run == nil || run.outcome != canaryPassed || time.Since(run.startedAt) < canaryRenewalAge {
		return nil
	}
	s.inFlight = newCanaryRun()
	return s.inFlight
}

// finishRun publishes the outcome of run. A run with no result leaves the previous outcome valid.
func (s *canaryState) finishRun(run *canaryRun) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.inFlight == run {
		s.inFlight = nil
	}
	if run.outcome != canaryNoResult && (s.latest == nil || !run.startedAt.Before(s.latest.startedAt)) {
		s.latest = run
	}
	close(run.done)
}

// withdrawPass invalidates the pass and the runs in flight, and reports whether a pass was valid.
func (s *canaryState) withdrawPass() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	run := s.findValidRun(time.Time{})
	s.withdrawnAt = time.Now()
	return run != nil && run.outcome == canaryPassed
}

func (s *canaryState) getPassedName() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.passedName
}

func (s *canaryState) setPassedName(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.passedName = name
}
