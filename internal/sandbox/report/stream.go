package report

// streamDescriptions describe the SSE responses whose result a client must echo.
var streamDescriptions = map[Fault]string{
	FaultProgressStream:  "followed other events in its stream",
	FaultSplitStream:     "was split across writes, inside a UTF-8 character and between CR and LF",
	FaultMultilineStream: "had comment lines and several data lines",
}

// newEchoCheck calls evaluate with each successful tool call, and the tool call before it.
// Only an echo shows the server what a client did with a response.
func newEchoCheck(evaluate func(previous, e *Event) outcome) checkFunc {
	var previous *Event
	return func(e *Event) (o outcome) {
		if !e.isToolCall() || !e.isAccepted() {
			return o
		}
		if previous != nil && e.isSuccessful() {
			o = evaluate(previous, e)
		}
		previous = e
		return o
	}
}

// selectOutcome returns the outcome that has result, or no outcome if result is empty.
func selectOutcome(result Result, passDetail, failDetail string) outcome {
	if result == Failed {
		return fail(failDetail)
	}
	return outcome{result, passDetail}
}

func newSSECheck() checkFunc {
	return newEchoCheck(func(previous, e *Event) outcome {
		description, isStream := streamDescriptions[previous.Fault]
		if !isStream {
			return outcome{}
		}
		return selectOutcome(e.ResultEcho,
			"It echoed a result whose event "+description+".",
			"The text that it echoed lacked the result, whose event "+description+".")
	})
}

func newProgressCheck() checkFunc {
	return newEchoCheck(func(_, e *Event) outcome {
		return selectOutcome(e.ProgressEcho,
			"It echoed the message of a progress notification.",
			"It sent a progressToken, but the text that it echoed lacked the message of notifications/progress.")
	})
}

func newErrorTextCheck() checkFunc {
	return newEchoCheck(func(previous, e *Event) outcome {
		if !previous.isToolFailure() {
			return outcome{}
		}
		return selectOutcome(e.ResultEcho,
			"It echoed the text of a result with isError.",
			"The text that it echoed lacked the content of the result with isError, which a model needs in order to recover.")
	})
}

func newCancellationCheck() checkFunc {
	return func(e *Event) outcome {
		switch {
		case e.Fault == FaultStalledStream:
			return await("It has not cancelled the stalled call and then called a tool.")
		case !e.isSuccessfulToolCall():
			return outcome{}
		case e.isModern():
			return selectOutcome(e.Cancellation,
				"It closed the response stream of the stalled call.",
				"It left the response stream of the stalled call open. Under 2026-07-28, only closing it cancels the request.")
		}
		return selectOutcome(e.Cancellation,
			"It sent notifications/cancelled for the stalled call.",
			"It sent no notifications/cancelled with the stalled call's requestId. Before 2026-07-28, a disconnection does not cancel a request.")
	}
}
