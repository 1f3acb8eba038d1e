// Package reorder restores the order of records that complete out of order, in bounded memory.
package reorder

import (
	"errors"
	"fmt"
	"os"
	"slices"
)

// maxMemoryBytes is the size of the waiting records above which they move to a temporary file.
const maxMemoryBytes = 8 << 20

// A Buffer writes each record as soon as all earlier ones are written. It is not safe for concurrent use.
type Buffer struct {
	write     func(record []byte) error
	nextIndex int
	putCount  int
	spans     []span // by index

	// The waiting records form one log, whose first fileSize bytes are in file and the rest in tail.
	file     *os.File
	fileSize int64
	tail     []byte
	scratch  []byte
}

// A span locates a record in the log.
type span struct {
	offset    int64
	length    int32
	isPresent bool
}

// NewBuffer returns a Buffer for the indexes below recordCount. write must not retain its argument.
func NewBuffer(recordCount int, write func(record []byte) error) *Buffer {
	return &Buffer{write: write, spans: make([]span, recordCount)}
}

// Put adds the record at index. An empty record is not written.
func (b *Buffer) Put(index int, record []byte) error {
	b.spans[index] = span{b.fileSize + int64(len(b.tail)), int32(len(record)), true} //nolint:gosec // a record is one row
	b.tail = append(b.tail, record...)
	for ; b.nextIndex < len(b.spans) && b.spans[b.nextIndex].isPresent; b.nextIndex++ {
		if err := b.writeRecord(b.spans[b.nextIndex]); err != nil {
			return err
		}
	}
	if b.putCount++; b.putCount == b.nextIndex {
		b.fileSize, b.tail = 0, b.tail[:0] // no record is waiting
	}
	if len(b.tail) > maxMemoryBytes {
		if err := b.spillTail(); err != nil {
			return fmt.Errorf("buffer rows in a temporary file: %w", err)
		}
	}
	return nil
}

// Close writes the records that wait for a missing one, and removes the temporary file.
func (b *Buffer) Close() (err error) {
	for ; b.nextIndex < len(b.spans) && err == nil; b.nextIndex++ {
		err = b.writeRecord(b.spans[b.nextIndex])
	}
	if b.file != nil {
		err = errors.Join(err, b.file.Close())
		_ = os.Remove(b.file.Name()) // only Windows still has the file
	}
	return err
}

func (b *Buffer) writeRecord(s span) error {
	switch {
	case s.length == 0:
		return nil
	case s.offset >= b.fileSize:
		return b.write(b.tail[s.offset-b.fileSize:][:s.length])
	}
	b.scratch = slices.Grow(b.scratch[:0], int(s.length))[:s.length]
	if _, err := b.file.ReadAt(b.scratch, s.offset); err != nil {
		return err
	}
	return b.write(b.scratch)
}

func (b *Buffer) spillTail() (err error) {
	if b.file == nil {
		if b.file, err = os.CreateTemp("", "namebeta-rows-"); err != nil {
			return err
		}
		_ = os.Remove(b.file.Name()) // so that a killed process leaves no names on disk
	}
	if _, err := b.file.WriteAt(b.tail, b.fileSize); err != nil {
		return err
	}
	b.fileSize, b.tail = b.fileSize+int64(len(b.tail)), b.tail[:0]
	return nil
}
