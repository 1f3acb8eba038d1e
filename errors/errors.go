// Package errors is the catalogue of every error that a caller can receive.
// It is imported as nberrors.
//
// An error has two audiences. The caller gets a reason, a message and retry
// advice; the operator gets the cause, in the log.
package errors

import (
	"errors"
	"time"
)

// Error is an error whose message is safe to send to a caller.
type Error struct {
	Reason  Reason
	Message string
	// RetryAfter is the delay before a retry. Zero means unknown.
	RetryAfter time.Duration
	// Data holds the protocol-defined members of a JSON-RPC error's data.
	Data Data
	// Cause is logged and never sent.
	Cause error
}

// Data is the detail that the protocol defines for some errors.
type Data struct {
	// Supported and Requested are set for UnsupportedVersion.
	Supported []string `json:"supported,omitempty"`
	Requested string   `json:"requested,omitempty"`
	// RequiredCapabilities is set for CapabilityMissing.
	RequiredCapabilities map[string]struct{} `json:"requiredCapabilities,omitempty"`
	// URI is set for ResourceNotFound.
	URI string `json:"uri,omitempty"`
	// RequestID is set for Internal, and identifies the log record.
	RequestID string `json:"request_id,omitempty"`
}

// Detail is the machine-readable part of an error: a JSON-RPC error's data, or a
// tool error's _meta["namebeta/error"].
type Detail struct {
	Reason            Reason `json:"reason"`
	Retryable         bool   `json:"retryable"`
	RetryAfterSeconds int    `json:"retry_after_seconds,omitzero"`
	Data
}

// New returns an error for reason. An empty message selects the catalogue's text.
func New(reason Reason, message string) *Error {
	if message == "" {
		message = reason.Entry().Text
	}
	return &Error{Reason: reason, Message: message}
}

// Wrap returns an error with the catalogue's text and a cause for the log.
func Wrap(reason Reason, cause error) *Error {
	e := New(reason, "")
	e.Cause = cause
	return e
}

// From returns the *Error in err's chain. Anything uncatalogued becomes
// Internal, with err as its cause. From(nil) is nil.
func From(err error) *Error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return Wrap(Internal, err)
}

// Is reports whether err's chain contains an *Error with this reason.
func Is(err error, reason Reason) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Reason == reason
}

// Error returns only the message, so that printing an error leaks no cause.
func (e *Error) Error() string { return e.Message }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Cause }

// RetryAfterSeconds returns RetryAfter rounded up, so that a retry is never early.
func (e *Error) RetryAfterSeconds() int {
	return int((max(e.RetryAfter, 0) + time.Second - 1) / time.Second)
}

// Detail returns the machine-readable part of e.
func (e *Error) Detail() Detail {
	return Detail{
		Reason:            e.Reason,
		Retryable:         e.Reason.Entry().Retryable,
		RetryAfterSeconds: e.RetryAfterSeconds(),
		Data:              e.Data,
	}
}
