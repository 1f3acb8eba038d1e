package sandbox

import (
	"encoding/json/jsontext"
	"fmt"
	"strings"

	"namebeta-mcp/internal/mcpserver"
	"namebeta-mcp/internal/web/resultsview"
)

// A Step is one request of a driver: the program that operates a client. A driver connects
// before a step if it is not connected, and continues with the next step after an error.
type Step struct {
	Method string     `json:"method"`
	Params StepParams `json:"params"`

	// Echo sets the argument "text" to the output of the previous step: its progress messages,
	// and the text of its result or error.
	Echo bool `json:"echo,omitzero"`

	// Progress requests progress notifications.
	Progress bool `json:"progress,omitzero"`

	// CancelAfterMillis, if not zero, is the delay after which the driver cancels the request.
	CancelAfterMillis int `json:"cancel_after_ms,omitzero"`
}

// StepParams are the params of a step's request.
type StepParams struct {
	Name      string         `json:"name,omitempty"`
	Arguments jsontext.Value `json:"arguments,omitzero"`
	URI       string         `json:"uri,omitempty"`
}

// String describes the step to a user who performs it interactively.
func (s Step) String() string {
	words := []string{s.Method, s.Params.Name, s.Params.URI}
	if s.Echo {
		words = append(words, "with the previous output")
	} else if arguments := string(s.Params.Arguments); arguments != "{}" {
		words = append(words, arguments)
	}
	if s.Progress {
		words = append(words, "with a progressToken")
	}
	if s.CancelAfterMillis > 0 {
		words = append(words, fmt.Sprintf("cancelled after %d ms", s.CancelAfterMillis))
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func newCallStep(tool, arguments string) Step {
	return Step{Method: mcpserver.MethodCallTool, Params: StepParams{Name: tool, Arguments: jsontext.Value(arguments)}}
}

// newCheckStep returns a call for a name that depends on number, so that no step looks like
// the client's retry of another.
func newCheckStep(number int) Step {
	return newCallStep("check_availability", fmt.Sprintf(`{"domains":["shop%d.com"]}`, number))
}

func listAndCall(callCount int) []Step {
	steps := []Step{listStep}
	for i := range callCount {
		steps = append(steps, newCheckStep(i+1))
	}
	return steps
}

var (
	listStep  = Step{Method: "tools/list"}
	readStep  = Step{Method: "resources/read", Params: StepParams{URI: resultsview.URI}}
	nonceStep = newCallStep(nonceTool, "{}")
	echoStep  = Step{Method: mcpserver.MethodCallTool, Params: newCallStep(echoTool, "{}").Params, Echo: true}

	callOnce     = listAndCall(1)
	callTwice    = listAndCall(2)
	connectTwice = []Step{listStep, listStep, newCheckStep(1)}
	callThenRead = []Step{listStep, newCheckStep(1), readStep}
	readThenCall = []Step{listStep, readStep, newCheckStep(1)}
	echoNonce    = []Step{listStep, nonceStep, echoStep}
	echoProgress = []Step{listStep, {Method: nonceStep.Method, Params: nonceStep.Params, Progress: true}, echoStep}
	echoError    = []Step{listStep, newCallStep("compare_prices", `{"domain":"shop1.com"}`), echoStep}

	cancelThenCall = []Step{listStep, {Method: mcpserver.MethodCallTool, Params: newCheckStep(1).Params, CancelAfterMillis: 1500}, newCheckStep(2)}

	callWithEveryType = []Step{
		listStep,
		newCallStep("check_availability", `{"domains":["shop1.com"],"fresh":true}`),
		newCallStep("compare_prices", `{"domain":"shop1.com","years":2}`),
	}
)
