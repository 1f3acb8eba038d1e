package report

import (
	"fmt"
	"net/http"
	"slices"

	nberrors "namebeta-mcp/errors"
)

func newVersionCheck() checkFunc {
	var rejection *Event
	return func(e *Event) outcome {
		switch {
		case e.Reason == nberrors.UnsupportedVersion:
			if e.startsAfter(rejection) && e.Version == rejection.Version {
				return fail(fmt.Sprintf("It sent another request in the rejected version %q.", e.Version))
			}
			rejection = e
			return await(fmt.Sprintf("Its version %q was rejected, and no request has succeeded in another.", e.Version))
		case !e.isSuccessful():
		case e.isHandshake():
			rejection = nil // a new connection may probe again
			return await("Its handshake succeeded, but no request after it has.")
		case e.VersionsLimited || rejection != nil:
			rejection = nil
			return pass(fmt.Sprintf("Its request succeeded in version %q, which the server supports.", e.Version))
		}
		return outcome{}
	}
}

func newModernErrorCheck() checkFunc {
	var rejection *Event // until a modern request succeeds
	return func(e *Event) outcome {
		switch {
		case e.Fault == FaultHeaderRemoved, e.Reason == nberrors.CapabilityMissing:
			rejection = e
			return await(fmt.Sprintf("No request has succeeded since %s.", e.Reason))
		case e.Method == "" || !e.startsAfter(rejection):
		case !e.isModern():
			return fail(fmt.Sprintf("After %s, which only a modern server sends, it fell back to version %q.", rejection.Reason, e.Version))
		case e.isSuccessful() && !e.isHandshake():
			reason := rejection.Reason
			rejection = nil
			return pass(fmt.Sprintf("After %s it continued in version %q.", reason, e.Version))
		}
		return outcome{}
	}
}

func newSessionCheck() checkFunc {
	var (
		isAssigned bool
		expiry     *Event // the first 404
	)
	return func(e *Event) outcome {
		switch {
		case e.Session == 0:
		case e.Method == "initialize" && e.Session == SessionExpired:
			return fail("Its new initialize request had the expired Mcp-Session-Id.")
		case e.Method == "initialize":
			isAssigned = true
		case e.Session == SessionAbsent && isAssigned:
			return fail(fmt.Sprintf("Its %s request had no Mcp-Session-Id.", e.Method))
		case e.Session == SessionExpired && e.startsAfter(expiry):
			return fail("After a 404 it sent the expired Mcp-Session-Id again, instead of a new initialize request.")
		case e.Session == SessionExpired && expiry == nil:
			expiry = e
			return await("Its Mcp-Session-Id got 404, and no tool call has succeeded in a new session.")
		case expiry != nil && e.isSuccessfulToolCall():
			return pass("After a 404 it started a new session, and sent the new Mcp-Session-Id.")
		}
		return outcome{}
	}
}

// firstVersionHeader is the revision that introduced MCP-Protocol-Version.
const firstVersionHeader = "2025-06-18"

func newHeadersCheck() checkFunc {
	headerRequired := true
	return func(e *Event) outcome {
		switch {
		case e.Reason == nberrors.NotAcceptable:
			return fail("Accept did not name both application/json and text/event-stream.")
		case e.Reason == nberrors.UnsupportedMediaType:
			return fail("Content-Type was not application/json.")
		case e.Reason == nberrors.HeaderMismatch && e.Fault != FaultHeaderRemoved:
			return fail(fmt.Sprintf("%s was missing or did not match the body of its %s request.", e.Culprit, e.Method))
		case !e.isAccepted():
		case e.Method == "initialize":
			headerRequired = e.Version >= firstVersionHeader
		case headerRequired && !e.VersionHeader:
			return fail(fmt.Sprintf("Its %s request had no MCP-Protocol-Version.", e.Method))
		case e.isSuccessful() && !e.isHandshake():
			return pass("Each request had the headers that its protocol version requires.")
		}
		return outcome{}
	}
}

// malformedReasons are the reasons for which a body is not one valid JSON-RPC message.
var malformedReasons = []nberrors.Reason{nberrors.InvalidJSON, nberrors.InvalidMessage, nberrors.Batch, nberrors.InvalidRequest}

func newToolCallCheck() checkFunc {
	return func(e *Event) outcome {
		switch {
		case slices.Contains(malformedReasons, e.Reason):
			return fail(fmt.Sprintf("Its request got %s: the body was not one valid JSON-RPC message.", e.Reason))
		case e.isSuccessfulToolCall():
			return pass("A tool call succeeded.")
		}
		return outcome{}
	}
}

func newArgumentTypesCheck() checkFunc {
	return func(e *Event) outcome {
		switch {
		case e.Reason == nberrors.InvalidArguments && e.Culprit != "":
			return fail(fmt.Sprintf("An argument had the wrong JSON type: %s.", e.Culprit))
		case e.TypedArguments && e.isSuccessfulToolCall():
			return pass("Its arrays, booleans and numbers kept their JSON types.")
		}
		return outcome{}
	}
}

func newPaginationCheck() checkFunc {
	var hasNextPage, isListComplete bool
	return func(e *Event) outcome {
		switch {
		case e.Method == "tools/list" && hasNextPage && e.Cursor && e.Reason == nberrors.InvalidParams:
			return fail("The cursor of its tools/list request was not the nextCursor of the previous page.")
		case e.Method == "tools/list" && e.isSuccessful():
			isListComplete = isListComplete || hasNextPage && e.Cursor && !e.NextCursor
			hasNextPage = e.NextCursor
		case !e.isToolCall() || e.Status != http.StatusOK:
		case isListComplete && e.isSuccessful():
			return pass("It followed nextCursor to the last page of tools/list.")
		case hasNextPage && !isListComplete:
			return fail("It ignored the nextCursor of tools/list, so it lacks the tools of the later pages.")
		}
		return outcome{}
	}
}
