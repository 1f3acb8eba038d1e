package report

import (
	"fmt"
	"time"

	nberrors "namebeta-mcp/errors"
)

// A client that retries this many times in a row, each within inFlightWindow, has no back-off.
const maxImmediateRetries = 5

// newRecoveryCheck passes a client whose tool call succeeds after a failure that concerns one
// request only. description names that failure.
func newRecoveryCheck(description string, isFailure func(*Event) bool) checkFunc {
	var (
		failure    *Event // until the client recovers
		retryCount int
	)
	return func(e *Event) outcome {
		switch {
		case isFailure(e):
			if retryCount++; !e.isRetryOf(failure) || e.StartTime.Sub(failure.EndTime) > inFlightWindow {
				retryCount = 0
			}
			if failure = e; retryCount >= maxImmediateRetries {
				return fail(fmt.Sprintf("After %s it sent the same request %d more times with no back-off.", description, retryCount))
			}
			return await(fmt.Sprintf("No tool call has succeeded since %s.", description))
		case !e.startsAfter(failure):
		case e.Reason == nberrors.TokenExpired, e.Reason == nberrors.ScopeMissing:
			failure = nil // these justify a new sign-in
		case e.Step == Authorize && !failure.FixedToken:
			return fail(fmt.Sprintf("After %s it sent the user to sign in again, though its token was valid.", description))
		case e.isSuccessfulToolCall():
			failure = nil
			return pass(fmt.Sprintf("A tool call succeeded after %s.", description))
		}
		return outcome{}
	}
}

func (e *Event) isToolFailure() bool {
	return e.Reason == nberrors.LookupFailed || e.Reason == nberrors.PricesUnavailable
}

func (e *Event) isLost() bool { return e.Fault == FaultDropped || e.Fault == FaultTruncatedStream }

func newToolErrorCheck() checkFunc {
	return newRecoveryCheck("a result with isError", (*Event).isToolFailure)
}

func newResourceErrorCheck() checkFunc {
	return newRecoveryCheck("a missing resource", func(e *Event) bool { return e.Reason == nberrors.ResourceNotFound })
}

func newLostResponseCheck() checkFunc { return newRecoveryCheck("a lost response", (*Event).isLost) }

// newRequestIDCheck applies to modern requests only. Earlier revisions scope an id to a session,
// and the sandbox cannot tell one stateless legacy connection from the next.
func newRequestIDCheck() checkFunc {
	var lost *Event
	return func(e *Event) outcome {
		switch {
		case !e.isModern():
		case e.isLost():
			lost = e
		case !e.startsAfter(lost):
		case e.isHandshake():
			lost = nil // a new connection has its own ids
		case e.RequestID == lost.RequestID:
			return fail(fmt.Sprintf("It reused the id of request %d, whose response it never received.", lost.Number))
		case e.isSuccessfulToolCall():
			lost = nil
			return pass("After a lost response it sent a request with a new id.")
		}
		return outcome{}
	}
}

func newSlowResponseCheck() checkFunc {
	return func(e *Event) outcome {
		elapsed := e.EndTime.Sub(e.StartTime).Round(100 * time.Millisecond)
		switch {
		case e.Fault != FaultDelayed:
		case e.Disconnected:
			return fail(fmt.Sprintf("It closed the connection after %v. That timeout is too short for a tool call.", elapsed))
		case e.isSuccessfulToolCall():
			return pass(fmt.Sprintf("It waited %v for the response.", elapsed))
		}
		return outcome{}
	}
}
