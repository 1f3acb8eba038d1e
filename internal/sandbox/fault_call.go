package sandbox

import (
	"net/http"
	"time"

	"namebeta-mcp/internal/sandbox/report"
	"namebeta-mcp/internal/sandbox/simulator"
)

const slowCallDelay = 3 * time.Second

func failFirstLookup(r *Run, q simulator.Query) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	fails := !r.triggered && q.Protocol != simulator.Prices
	r.faultInjected = r.faultInjected || fails
	return fails
}

func endFirstLookup(r *Run, ex *exchange) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.triggered = r.triggered || r.faultInjected && ex.isToolCall()
}

func failPriceSources(_ *Run, q simulator.Query) bool { return q.Protocol == simulator.Prices }

func delayToolCall(_ *Run, ex *exchange) error {
	if ex.isToolCall() {
		ex.event.Fault = report.FaultDelayed
		ex.sleep(slowCallDelay)
	}
	return nil
}

func dropFirstResponse(r *Run, ex *exchange) {
	if ex.hasToolResponse() && r.triggerOnce() {
		ex.event.Status, ex.event.Reason, ex.event.Fault = 0, "", report.FaultDropped
		ex.send = func() { panic(http.ErrAbortHandler) }
	}
}
