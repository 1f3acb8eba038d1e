// Package stdiotransport serves MCP over newline-delimited JSON.
//
// It replaces mcp.StdioTransport, which closes the session at the first
// malformed line and drops in-flight calls at the end of its input.
package stdiotransport

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/mcpserver"
	"namebeta-mcp/internal/mcpserver/envelope"
)

const methodCancelled = "notifications/cancelled"

// Serve serves one client until in reaches EOF and every call has a response,
// or until ctx is done, which is not an error.
func Serve(ctx context.Context, server *mcpserver.Server, in io.Reader, out io.Writer) error {
	conn := &connection{server: server, out: out, queue: newRequestQueue()}
	// The SDK would wait for in-flight calls. Closing its input cancels them.
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	go conn.readLines(in)
	err := server.SDK().Run(ctx, conn)
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// connection implements mcp.Transport and mcp.Connection.
type connection struct {
	server *mcpserver.Server
	queue  *requestQueue
	// readErr is the error that ended the input. It is nil until then.
	readErr atomic.Pointer[error]

	writeMu sync.Mutex
	out     io.Writer
}

// readLines splits on newlines, not on JSON values, so that it can resume
// after a malformed message.
func (c *connection) readLines(in io.Reader) {
	reader := bufio.NewReaderSize(in, envelope.MaxBytes+len("\r\n"))
	var readErr error
	for readErr == nil {
		var line []byte
		line, readErr = reader.ReadSlice('\n')
		if line = bytes.TrimRight(line, "\r\n"); len(bytes.TrimSpace(line)) > 0 {
			if err := c.handleLine(line); err != nil {
				readErr = err
			}
		}
		for errors.Is(readErr, bufio.ErrBufferFull) { // discard the rest of an oversized line
			_, readErr = reader.ReadSlice('\n')
		}
	}
	c.queue.waitUntilEmpty()
	c.readErr.Store(&readErr)
	c.queue.close()
}

// handleLine queues a message for the SDK, or writes an error response.
func (c *connection) handleLine(line []byte) error {
	message, requestErr := envelope.Parse(line)
	modern := envelope.IsModern(message.Version)
	if requestErr == nil {
		var forward bool
		if forward, requestErr = c.server.ValidateMessage(&message, message.Version); !forward && !message.IsCall() {
			return nil
		}
	}
	if message.Method == methodCancelled {
		c.queue.removeWaitingCall(parseCanceledID(message.Params))
	}
	if requestErr == nil && !c.queue.addRequest(&jsonrpc.Request{ID: message.ID, Method: message.Method, Params: message.Params}, modern) {
		// With the id, the client would match this error to the earlier call.
		message.ID, requestErr = jsonrpc.ID{}, nberrors.New(nberrors.InvalidRequest, "Invalid Request: the id is still in use")
	}
	if requestErr != nil {
		return c.writeLine(envelope.EncodeErrorResponse(message.ID, requestErr, modern))
	}
	return nil
}

// parseCanceledID returns the id that a cancellation names, or an invalid id if params are malformed.
func parseCanceledID(params []byte) jsonrpc.ID {
	var cancellation mcp.CancelledParams
	_ = json.Unmarshal(params, &cancellation, envelope.SDKSyntax)
	id, _ := jsonrpc.MakeID(cancellation.RequestID)
	return id
}

// Connect implements mcp.Transport.
func (c *connection) Connect(context.Context) (mcp.Connection, error) { return c, nil }

// SessionID implements mcp.Connection.
func (c *connection) SessionID() string { return "" }

// Read implements mcp.Connection.
func (c *connection) Read(context.Context) (jsonrpc.Message, error) {
	if request := c.queue.takeRequest(); request != nil {
		return request, nil
	}
	return nil, *cmp.Or(c.readErr.Load(), &io.EOF)
}

// Write implements mcp.Connection.
func (c *connection) Write(_ context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		call := c.queue.finishCall(response.ID)
		if call.canceled {
			return nil
		}
		if response.Error != nil {
			sdkErr, ok := errors.AsType[*jsonrpc.Error](response.Error)
			if !ok {
				sdkErr = &jsonrpc.Error{Message: response.Error.Error()}
			}
			failure := c.server.LogInternalError(envelope.ConvertSDKError(sdkErr))
			return c.writeLine(envelope.EncodeErrorResponse(response.ID, failure, call.modern))
		}
	}
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	return c.writeLine(line)
}

// DropResponse is called by the SDK when the client cancels a call, which must
// then get no response.
func (c *connection) DropResponse(id jsonrpc.ID) { c.queue.markCanceled(id) }

func (c *connection) writeLine(line []byte) error {
	c.writeMu.Lock()
	defer c.writeMu.Unlock()
	_, err := c.out.Write(append(line, '\n'))
	return err
}

// Close implements mcp.Connection.
func (c *connection) Close() error {
	c.queue.close()
	return nil
}
