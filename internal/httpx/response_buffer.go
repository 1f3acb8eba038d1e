package httpx

import (
	"bytes"
	"net/http"
	"strconv"
)

// A ResponseBuffer is an [http.ResponseWriter] whose status, header and body can
// be read and replaced until Send is called. It does not support streaming.
type ResponseBuffer struct {
	Status int
	Body   bytes.Buffer

	destination http.ResponseWriter
}

// NewResponseBuffer returns an empty buffer with status 200. It shares the header
// of destination.
func NewResponseBuffer(destination http.ResponseWriter) *ResponseBuffer {
	return &ResponseBuffer{Status: http.StatusOK, destination: destination}
}

// Header implements [http.ResponseWriter].
func (b *ResponseBuffer) Header() http.Header { return b.destination.Header() }

// WriteHeader sets Status. A later call overrides an earlier one.
func (b *ResponseBuffer) WriteHeader(status int) { b.Status = status }

// Write appends data to Body.
func (b *ResponseBuffer) Write(data []byte) (int, error) { return b.Body.Write(data) }

// Send writes the response to its destination, with Content-Length set.
func (b *ResponseBuffer) Send() {
	if b.Body.Len() > 0 {
		b.Header().Set("Content-Length", strconv.Itoa(b.Body.Len()))
	}
	b.destination.WriteHeader(b.Status)
	_, _ = b.destination.Write(b.Body.Bytes()) // fails only if the client has disconnected
}
