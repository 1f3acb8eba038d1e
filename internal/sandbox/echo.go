package sandbox

import (
	"crypto/rand"
	"encoding/json/v2"
	"strings"

	"namebeta-mcp/internal/sandbox/report"
)

// A server cannot see what a client does with a response. So a driver passes the output of one
// tool call to echoTool, and the run compares it with what it sent.
const (
	nonceTool = "test_get_nonce"
	echoTool  = "test_echo"
)

// generateNonce returns a text that a client cannot guess. It has a three-byte character, which
// is corrupted by a client that decodes each read separately.
func generateNonce() string { return "nonce-€-" + rand.Text() }

// A toolOutput is what a client should have received from one tool call.
type toolOutput struct {
	result   string // the first line of the first text block
	progress string // the message of its progress notifications, if any
}

// compareEcho records whether a call of echoTool has the output of the previous tool call.
func (r *Run) compareEcho(ex *exchange) {
	if !ex.hasToolResponse() {
		return
	}
	r.mu.Lock()
	previous := r.lastOutput
	r.lastOutput = ex.output
	r.mu.Unlock()

	var in echoInput
	if ex.message.Name == echoTool && json.Unmarshal(ex.params.Arguments, &in) == nil && in.Text != nil {
		ex.event.ResultEcho, ex.event.ProgressEcho = findEcho(*in.Text, previous.result), findEcho(*in.Text, previous.progress)
	}
}

func findEcho(text, expected string) report.Result {
	switch {
	case expected == "":
		return ""
	case strings.Contains(text, expected):
		return report.Passed
	}
	return report.Failed
}
