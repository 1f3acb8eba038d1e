package sandbox

import (
	"context"
	"encoding/json/jsontext"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"namebeta-mcp/internal/sandbox/report"
)

const (
	// fragmentInterval is long enough for a client to read each fragment separately.
	fragmentInterval = 40 * time.Millisecond

	stallDuration = 10 * time.Second

	// cancellationTimeout is how long a cancellation may arrive after the client's next call,
	// which uses another connection.
	cancellationTimeout = 2 * time.Second

	keepAliveComment = ": keep-alive\n\n"
)

func formatEvent(data string) string { return "event: message\ndata: " + data + "\n\n" }

// getResponseText returns the JSON-RPC response, on one line.
func (ex *exchange) getResponseText() string { return strings.TrimSpace(ex.response.Body.String()) }

// replaceWithStream makes the response an SSE stream, with one write for each fragment.
func (ex *exchange) replaceWithStream(fault report.Fault, fragments ...string) {
	ex.event.Fault = fault
	header := ex.response.Header()
	header.Del("Content-Length")
	header.Set("Content-Type", "text/event-stream")
	header.Set("Cache-Control", "no-cache")
	header.Set("X-Accel-Buffering", "no")
	ex.send = func() {
		for i, fragment := range fragments {
			if i > 0 {
				ex.sleep(fragmentInterval)
			}
			ex.writeFragment(fragment)
		}
	}
}

func (ex *exchange) writeFragment(fragment string) {
	// Both fail only if the client has disconnected.
	_, _ = io.WriteString(ex.writer, fragment)
	_ = http.NewResponseController(ex.writer).Flush()
}

func streamProgress(_ *Run, ex *exchange) {
	if !ex.hasToolResponse() {
		return
	}
	const total = 3
	fragments := []string{keepAliveComment}
	if token := ex.progressToken; token.Kind() == '"' || token.Kind() == '0' {
		ex.output.progress = generateNonce()
		for progress := 1; progress <= total; progress++ {
			fragments = append(fragments, formatEvent(fmt.Sprintf(
				`{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":%s,"progress":%d,"total":%d,"message":%q}}`,
				token, progress, total, ex.output.progress)))
		}
	}
	ex.replaceWithStream(report.FaultProgressStream, append(fragments, formatEvent(ex.getResponseText()))...)
}

func streamInFragments(_ *Run, ex *exchange) {
	if !ex.hasToolResponse() {
		return
	}
	text := ex.getResponseText()
	offset := len(text) / 2
	if i := strings.IndexFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }); i >= 0 {
		offset = i + 1
	}
	ex.replaceWithStream(report.FaultSplitStream, "event: message\r", "\nda", "ta: "+text[:offset], text[offset:]+"\r", "\n\r\n")
}

func streamMultilineEvent(_ *Run, ex *exchange) {
	if !ex.hasToolResponse() {
		return
	}
	text := jsontext.Value(ex.getResponseText())
	_ = text.Indent(jsontext.WithIndent("")) // the SDK encodes valid JSON
	data := "data:" + strings.ReplaceAll(string(text), "\n", "\ndata:")
	data = strings.Replace(data, "\n", "\n: a comment inside an event\nunknown-field: ignored\n", 1)
	ex.replaceWithStream(report.FaultMultilineStream, keepAliveComment+"event: message\n"+data+"\n\n")
}

func truncateFirstStream(r *Run, ex *exchange) {
	if ex.hasToolResponse() && r.triggerOnce() {
		event := formatEvent(ex.getResponseText())
		ex.replaceWithStream(report.FaultTruncatedStream, event[:len(event)/2])
	}
}

// A stalledCall is a tool call whose result is withheld, so that the client can cancel it.
type stalledCall struct {
	id jsonrpc.ID

	// ctx ends with context.Canceled if the client cancels the call as its protocol version
	// specifies, and otherwise with context.DeadlineExceeded after stallDuration.
	ctx    context.Context
	cancel context.CancelFunc
}

func stallFirstStream(r *Run, ex *exchange) {
	if ex.hasToolResponse() && r.triggerOnce() {
		r.stallResponse(ex)
		return
	}
	switch call := r.stalledCall.Load(); {
	case call == nil:
	case ex.message.Method == "notifications/cancelled" && ex.event.Status == http.StatusAccepted && !ex.isModern():
		if id, err := jsonrpc.MakeID(ex.params.RequestID); err == nil && id == call.id {
			call.cancel()
		}
	case ex.hasToolResponse():
		ex.event.Cancellation = call.waitForCancellation()
	}
}

func (r *Run) stallResponse(ex *exchange) {
	call := &stalledCall{id: ex.message.ID}
	call.ctx, call.cancel = context.WithTimeout(context.Background(), stallDuration)
	r.stalledCall.Store(call)
	ex.replaceWithStream(report.FaultStalledStream)
	ex.send = func() {
		ex.writeFragment(keepAliveComment)
		select {
		case <-ex.request.Context().Done():
			if ex.isModern() {
				call.cancel()
			}
		case <-call.ctx.Done():
			if call.ctx.Err() == context.DeadlineExceeded {
				ex.writeFragment(formatEvent(ex.getResponseText()))
			}
		}
	}
}

// waitForCancellation returns no result if the call has lasted for stallDuration, because the
// client may have waited for its response.
func (c *stalledCall) waitForCancellation() report.Result {
	select {
	case <-c.ctx.Done():
		if c.ctx.Err() == context.Canceled {
			return report.Passed
		}
		return ""
	case <-time.After(cancellationTimeout):
		return report.Failed
	}
}
