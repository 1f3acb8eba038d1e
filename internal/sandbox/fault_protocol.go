package sandbox

import (
	"cmp"
	"crypto/rand"
	"encoding/json/v2"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/sandbox/report"
)

const sessionHeader = "Mcp-Session-Id"

// Error codes that only legacy servers send.
const (
	codeServerError      = -32000
	codeResourceNotFound = -32002
)

func removeFirstNameHeader(r *Run, ex *exchange) error {
	// If the client omitted the header, the report attributes the error to the client.
	if ex.isToolCall() && ex.isModern() && ex.request.Header.Get("Mcp-Name") != "" && r.triggerOnce() {
		ex.request.Header.Del("Mcp-Name")
		ex.event.Fault = report.FaultHeaderRemoved
	}
	return nil
}

func requireSamplingCapability(_ *Run, ex *exchange) error {
	if ex.isToolCall() && ex.isModern() && ex.params.Meta.Capabilities["sampling"] == nil {
		return newMissingCapabilityError("sampling")
	}
	return nil
}

func rejectAsLegacyServer(_ *Run, ex *exchange) {
	if ex.event.Reason == nberrors.UnsupportedVersion {
		ex.replaceResponse(http.StatusBadRequest, &jsonrpc.Error{Code: codeServerError, Message: "Bad Request: Unsupported protocol version"})
	}
}

func returnResourceNotFound(r *Run, ex *exchange) {
	rejectAsLegacyServer(r, ex)
	if ex.message.Method == "resources/read" && ex.event.Status == http.StatusOK {
		data, _ := json.Marshal(nberrors.Data{URI: ex.params.URI}) // strings always encode
		ex.replaceResponse(http.StatusOK, &jsonrpc.Error{Code: codeResourceNotFound, Message: "Resource not found", Data: data})
		ex.event.Reason = nberrors.ResourceNotFound
	}
}

// emulateSessions adds sessions to the stateless server. The run has one session id at a time.
func emulateSessions(r *Run, ex *exchange) {
	rejectAsLegacyServer(r, ex)
	e := &ex.event
	if e.Method == "" || e.Status/100 != 2 {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sessionID = cmp.Or(r.sessionID, rand.Text())
	id := ex.request.Header.Get(sessionHeader)
	if ex.isToolCall() && id == r.sessionID && !r.triggered {
		r.triggered, r.sessionID = true, rand.Text()
	}
	switch id {
	case r.sessionID:
		e.Session = report.SessionActive
	case "":
		e.Session = report.SessionAbsent
	default:
		e.Session, e.Fault = report.SessionExpired, report.FaultSessionExpired
	}
	switch {
	case e.Session == report.SessionExpired:
		// The body is not JSON-RPC, because some clients would then disregard the status.
		ex.response.Body.Reset()
		http.Error(ex.response, "Session not found", http.StatusNotFound)
		e.Status, e.IsError = http.StatusNotFound, true
	case e.Method == "initialize":
		ex.response.Header().Set(sessionHeader, r.sessionID)
		ex.response.Header().Add("Access-Control-Expose-Headers", sessionHeader)
	case e.Session == report.SessionAbsent:
		ex.replaceResponse(http.StatusBadRequest, &jsonrpc.Error{Code: codeServerError, Message: "Bad Request: " + sessionHeader + " header is required"})
	}
}

func (ex *exchange) replaceResponse(status int, e *jsonrpc.Error) {
	text, _ := jsonrpc.EncodeMessage(&jsonrpc.Response{ID: ex.message.ID, Error: e}) // strings and numbers always encode
	ex.response.Status, ex.event.Status, ex.event.IsError = status, status, true
	ex.response.Header().Set("Content-Type", "application/json")
	ex.replaceBody(text)
}
