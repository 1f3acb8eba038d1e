package sandbox

import (
	"cmp"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"namebeta-mcp/auth"
	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/mcpserver/httptransport"
	"namebeta-mcp/internal/sandbox/report"
	"namebeta-mcp/internal/sandbox/simulator"
)

// A Run is one client's execution of one scenario. It shares no mutable state with other runs.
type Run struct {
	Scenario *Scenario

	// Path precedes every route of the run. It is empty for the default run at /mcp.
	Path string

	routes   http.Handler
	stop     func()
	recorder *report.Recorder

	stalledCall atomic.Pointer[stalledCall]

	// The scenario's other state.
	mu                sync.Mutex
	triggered         bool   // its one-time fault has occurred
	faultInjected     bool   // a fault that lasts for several responses has begun
	hasMessage        bool   // an MCP message has arrived
	rejectedToken     string // in the format of report.Event.Token
	firstRefreshToken report.Fingerprint
	schedule          retrySchedule
	callCount         int
	sessionID         string
	lastOutput        toolOutput
}

func newRun(scenario *Scenario, id string, build buildFunc) (r *Run, err error) {
	r = &Run{Scenario: scenario, recorder: scenario.newRecorder(id)}
	if id != "" {
		r.Path = buildRunPath(scenario.Name, id)
	}
	r.routes, r.stop, err = build(r)
	return r, err
}

// serve passes req to the run's routes, lets the scenario modify the response, and records the
// exchange. It records before it responds, so that a report always includes the client's last
// request.
func (r *Run) serve(w http.ResponseWriter, req *http.Request, path string) {
	if req.Method == http.MethodOptions {
		r.routes.ServeHTTP(w, req) // a preflight comes from the browser, not from the client under test
		return
	}
	ex := newExchange(w, req, path)
	ex.event.VersionsLimited = r.Scenario.protocolVersions != nil
	if intercept := r.Scenario.interceptRefresh; intercept == nil || ex.event.Step != report.Refresh || !intercept(r, ex) {
		r.routes.ServeHTTP(ex.response, ex.request)
	}
	ex.parseResponse()
	if r.Scenario.afterResponse != nil {
		r.Scenario.afterResponse(r, ex)
	}
	r.compareEcho(ex)
	ex.event.EndTime = time.Now()
	r.recorder.Record(ex.event)
	ex.send()
}

// triggerOnce returns true on its first call only.
func (r *Run) triggerOnce() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	first := !r.triggered
	r.triggered = true
	return first
}

// getFault is the [simulator.Options.Fault] hook of the run's simulators.
func (r *Run) getFault(q simulator.Query) simulator.Fault {
	if r.Scenario.shouldFail != nil && r.Scenario.shouldFail(r, q) {
		return simulator.Fault{Kind: simulator.FaultOutage}
	}
	return simulator.Fault{}
}

// wrapAuthenticator adds the scenario's rejections to inner, so that the production transport
// formats and sends them.
func (r *Run) wrapAuthenticator(inner httptransport.Authenticator) httptransport.Authenticator {
	return scenarioAuthenticator{inner, r}
}

type scenarioAuthenticator struct {
	inner httptransport.Authenticator
	run   *Run
}

func (a scenarioAuthenticator) AuthenticateRequest(req *http.Request) (auth.Principal, error) {
	principal, err := a.inner.AuthenticateRequest(req)
	s := a.run.Scenario
	if err == nil && s.beforeRequest != nil {
		ex := getExchange(req)
		ex.principal = principal
		err = s.beforeRequest(a.run, ex)
	}
	if s.limitsInvalidTokens && nberrors.Is(err, nberrors.TokenInvalid) {
		err = cmp.Or(a.run.rejectOnSchedule(nberrors.TooManyInvalidTokens), err)
	}
	return principal, err
}

func (a scenarioAuthenticator) Challenge(req *http.Request, err error) string {
	challenge := a.inner.Challenge(req, err)
	if extra := a.run.Scenario.extraScope; extra != "" && nberrors.Is(err, nberrors.ScopeMissing) {
		// The specification requires every needed scope, not only the missing one.
		return strings.Replace(challenge, `"`+auth.Scope+`"`, `"`+auth.Scope+" "+extra+`"`, 1)
	}
	return challenge
}
