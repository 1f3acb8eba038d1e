// Package logging keeps logs from harming the server: a [Writer] never blocks its caller, and
// a [Sampler] bounds the volume that anonymous requests can cause.
package logging

import (
	"io"
	"log/slog"
	"sync"
	"time"
)

const (
	// maxBufferedBytes holds about 5,000 access log records.
	maxBufferedBytes = 1 << 20
	// writeInterval lets a busy server's records share one system call.
	writeInterval = 5 * time.Millisecond
)

// A Writer buffers JSON log records and writes them in the background. While its buffer is
// full it drops records, and afterwards it logs their number.
type Writer struct {
	destination io.Writer

	mu           sync.Mutex
	buffer       []byte
	droppedCount int
	drained      chan struct{} // closed when the background write ends; nil if there is none

	spareBuffer []byte // owned by the background write
}

// NewWriter returns a writer for destination. Call [Writer.Flush] before the process exits.
func NewWriter(destination io.Writer) *Writer { return &Writer{destination: destination} }

// Write buffers or drops one record. It never fails.
func (w *Writer) Write(record []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.buffer) < maxBufferedBytes {
		w.buffer = append(w.buffer, record...)
	} else {
		w.droppedCount++
	}
	if w.drained == nil {
		w.drained = make(chan struct{})
		go w.drainBuffer()
	}
	return len(record), nil
}

// Flush waits until the buffered records are written, or for timeout.
func (w *Writer) Flush(timeout time.Duration) {
	w.mu.Lock()
	drained := w.drained
	w.mu.Unlock()
	if drained == nil {
		return
	}
	select {
	case <-drained:
	case <-time.After(timeout):
	}
}

func (w *Writer) drainBuffer() {
	for {
		records, droppedCount := w.swapBuffers()
		if records == nil {
			return
		}
		_, _ = w.destination.Write(records) // There is nowhere to report a failure.
		if droppedCount > 0 {
			slog.New(slog.NewJSONHandler(w.destination, nil)).Warn("dropped log records: standard error is not read fast enough", "count", droppedCount)
		}
		time.Sleep(writeInterval)
	}
}

// swapBuffers returns the buffered records. If there are none, it ends the background write.
func (w *Writer) swapBuffers() (records []byte, droppedCount int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.buffer) == 0 {
		close(w.drained)
		w.drained = nil
		return nil, 0
	}
	records, droppedCount = w.buffer, w.droppedCount
	w.buffer, w.spareBuffer, w.droppedCount = w.spareBuffer[:0], records, 0
	return records, droppedCount
}
