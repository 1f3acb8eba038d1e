package report

import (
	"testing"
	"time"

	nberrors "namebeta-mcp/errors"
)

// newToolCallEvent returns a tool call that starts at startMillis and takes 10 ms.
func newToolCallEvent(startMillis int, request byte, status int, reason nberrors.Reason) Event {
	start := time.UnixMilli(int64(startMillis))
	e := Event{Step: MCP, Method: "tools/call", StartTime: start, EndTime: start.Add(10 * time.Millisecond), Status: status, Reason: reason}
	e.Request[0], e.VersionHeader, e.IsError = request, true, reason != ""
	return e
}

func evaluateCheck(id CheckID, events ...Event) Result {
	r := NewRecorder("plain", "a", []CheckID{CheckToolCall})
	for _, e := range events {
		r.Record(e)
	}
	for _, c := range r.Report().Checks {
		if c.ID == id {
			return c.Result
		}
	}
	return ""
}

func TestNoCheckPassesWithoutEvidence(t *testing.T) {
	r := NewRecorder("plain", "a", []CheckID{CheckToolCall})
	r.Record(newToolCallEvent(0, 1, 401, nberrors.TokenMissing))
	if got := r.Report(); got.Result != Incomplete || got.Count(NotSeen) != len(got.Checks) {
		t.Errorf("after one 401 the report is %+v", got)
	}
}

func TestCheckBoundaryCases(t *testing.T) {
	limited := newToolCallEvent(0, 1, 429, nberrors.QuotaExceeded)
	limited.RetryAfter = 2
	// retryAfter returns two rejections and a success, with the given waits between them.
	retryAfter := func(firstMillis, secondMillis int) []Event {
		first, second := limited, newToolCallEvent(10+firstMillis, 1, 429, nberrors.QuotaExceeded)
		first.RetryAfter, second.RetryAfter = 4, 1
		return []Event{first, second, newToolCallEvent(20+firstMillis+secondMillis, 1, 200, "")}
	}
	otherAccount := newToolCallEvent(600, 1, 200, "")
	otherAccount.Token, otherAccount.FixedToken = "sandbox-ok", true
	invalid := func(startMillis int) Event { return newToolCallEvent(startMillis, 1, 200, nberrors.InvalidArguments) }
	unauthenticated := func(startMillis int) Event { return newToolCallEvent(startMillis, 1, 401, nberrors.TokenMissing) }
	handshake := func(version string) Event {
		e := newToolCallEvent(20, 2, 200, "")
		e.Method, e.Version, e.VersionHeader = "initialize", version, false
		return e
	}
	withoutHeader := newToolCallEvent(40, 1, 200, "")
	withoutHeader.VersionHeader = false

	for _, tt := range []struct {
		name     string
		check    CheckID
		events   []Event
		expected Result
	}{
		{"no retry", "retry_after", []Event{limited}, NotSeen},
		{"an immediate retry", "retry_after", []Event{limited, newToolCallEvent(20, 1, 429, "")}, Failed},
		{"another call was in flight", "retry_after", []Event{limited, newToolCallEvent(20, 2, 429, "")}, NotSeen},
		{"another call after the in-flight window", "retry_after", []Event{limited, newToolCallEvent(900, 2, 429, "")}, Failed},
		{"one wait", "retry_after", []Event{limited, newToolCallEvent(2010, 1, 200, "")}, NotSeen},
		{"timers that fire early", "retry_after", retryAfter(3960, 960), Passed},
		{"a second of jitter", "retry_after", retryAfter(5000, 2000), Passed},
		{"a constant back-off of 2 s", "retry_after", retryAfter(2000, 2000), Failed},
		{"a constant back-off of 4 s", "retry_after", retryAfter(4000, 4000), NotSeen},
		{"an exponential back-off from 5 s", "retry_after", retryAfter(5000, 10000), NotSeen},
		{"no wait after the second rejection", "retry_after", retryAfter(4000, 0), Failed},
		{"another account", "retry_after", []Event{limited, otherAccount}, NotSeen},
		{"no request after an error", "no_retry", []Event{invalid(0)}, NotSeen},
		{"concurrent identical requests", "no_retry", []Event{invalid(0), invalid(5)}, NotSeen},
		{"a retry after another call", "no_retry", []Event{invalid(0), newToolCallEvent(20, 2, 200, ""), invalid(40)}, Failed},
		{"a new connection", "no_retry", []Event{invalid(0), handshake("2025-11-25"), invalid(40)}, NotSeen},
		{"three concurrent requests", "challenge", []Event{unauthenticated(0), unauthenticated(1), unauthenticated(2)}, NotSeen},
		{"a modern and a legacy probe", "challenge", []Event{unauthenticated(0), unauthenticated(20)}, NotSeen},
		{"a version without the header", "headers", []Event{handshake("2025-03-26"), withoutHeader}, Passed},
		{"a version with it", "headers", []Event{handshake("2025-06-18"), withoutHeader}, Failed},
	} {
		if got := evaluateCheck(tt.check, tt.events...); got != tt.expected {
			t.Errorf("%s: %s is %s, expected %s", tt.name, tt.check, got, tt.expected)
		}
	}
}

func TestFailurePersistsBeyondHistory(t *testing.T) {
	r := NewRecorder("plain", "a", []CheckID{CheckToolCall})
	r.Record(newToolCallEvent(0, 1, 406, nberrors.NotAcceptable))
	for range MaxHistory {
		r.Record(newToolCallEvent(20, 1, 200, ""))
	}
	got := r.Report()
	if got.Result != Failed || got.Requests != MaxHistory+1 || len(got.History) != MaxHistory || got.History[0].Number != 2 {
		t.Errorf("result %s, %d requests, %d in the history from number %d", got.Result, got.Requests, len(got.History), got.History[0].Number)
	}
}
