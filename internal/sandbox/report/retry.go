package report

import (
	"fmt"
	"slices"
	"time"

	nberrors "namebeta-mcp/errors"
)

const (
	// inFlightWindow is how long after a rejection another call may already have been in flight.
	inFlightWindow = 500 * time.Millisecond

	// TimerSlack allows for timers that fire a little early.
	TimerSlack = 50 * time.Millisecond
)

// A retryState is what one account has shown of its handling of Retry-After.
type retryState struct {
	rejection    *Event        // the latest, until the next call
	longestDelay time.Duration // the longest Retry-After that the client has waited for
	readsHeader  bool
}

// newRetryAfterCheck passes a client only if it waited for a long Retry-After, and later for
// less than that after a short one. No constant or growing back-off does both.
func newRetryAfterCheck() checkFunc {
	accounts := map[string]retryState{} // by fixed token; all OAuth tokens share one account
	return func(e *Event) (o outcome) {
		if e.Step != MCP {
			return o
		}
		var account string
		if e.FixedToken {
			account = e.Token
		}
		state := accounts[account]
		if state.rejection != nil && (e.isToolCall() || e.isRetryOf(state.rejection)) {
			o = state.evaluateRetry(e)
		} else if state.rejection == nil && e.RetryAfter > 0 {
			o = await(fmt.Sprintf("It got %d with Retry-After: %d, and has not called again.", e.Status, e.RetryAfter))
		}
		if e.RetryAfter > 0 {
			state.rejection = e
		}
		accounts[account] = state
		if o.result != Failed && state.readsHeader && e.isSuccessfulToolCall() {
			return pass("It waited for a long Retry-After and then for a short one, and its call succeeded.")
		}
		return o
	}
}

func (s *retryState) evaluateRetry(e *Event) outcome {
	elapsed, retryAfter := e.StartTime.Sub(s.rejection.EndTime), time.Duration(s.rejection.RetryAfter)*time.Second
	detail := fmt.Sprintf("Retry-After was %v, and it called again after %v.", retryAfter, elapsed.Round(time.Millisecond))
	switch {
	case elapsed >= retryAfter-TimerSlack:
		s.readsHeader = s.readsHeader || elapsed < s.longestDelay-inFlightWindow
		s.rejection, s.longestDelay = nil, max(s.longestDelay, retryAfter)
		if s.readsHeader {
			return await(detail + " No tool call has succeeded since.")
		}
		return await(detail + " A back-off that ignores the header could do the same.")
	case elapsed > inFlightWindow || e.isRetryOf(s.rejection):
		return fail(detail)
	}
	return outcome{}
}

// nonRetryableReasons are the reasons for which the same request will always fail.
var nonRetryableReasons = []nberrors.Reason{
	nberrors.BodyTooLarge, nberrors.InvalidJSON, nberrors.InvalidMessage, nberrors.TooDeep, nberrors.Batch,
	nberrors.InvalidRequest, nberrors.CapabilityMissing, nberrors.MethodNotFound, nberrors.InvalidParams,
	nberrors.ResourceNotFound, nberrors.UnknownTool, nberrors.InvalidArguments, nberrors.InvalidDomain,
}

const maxTrackedRejections = 32

func newNoRetryCheck() checkFunc {
	var rejections []*Event
	return func(e *Event) (o outcome) {
		switch {
		case slices.Contains(nonRetryableReasons, e.Reason) && slices.ContainsFunc(rejections, e.isRetryOf):
			return fail(fmt.Sprintf("It retried, unchanged, a request that can only fail with %s.", e.Reason))
		case !e.isSuccessful():
		case e.isHandshake():
			rejections = nil // a new connection may repeat the previous one's requests
		case len(rejections) > 0 && e.startsAfter(rejections[0]):
			o = pass(fmt.Sprintf("After %s it sent a different request.", rejections[0].Reason))
		}
		if slices.Contains(nonRetryableReasons, e.Reason) {
			rejections = append(rejections[max(0, len(rejections)-maxTrackedRejections+1):], e)
		}
		return o
	}
}
