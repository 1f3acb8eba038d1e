package lookup

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"time"
)

// An ErrorKind classifies a failed lookup.
type ErrorKind string

// The error kinds.
const (
	Timeout     ErrorKind = "timeout"     // no response before the deadline
	Unreachable ErrorKind = "unreachable" // connection failure or server error
	Throttled   ErrorKind = "throttled"   // rate limit exceeded
	Refused     ErrorKind = "refused"     // the server rejects this client, query or TLD
	Unreadable  ErrorKind = "unreadable"  // empty, oversized or unrecognized response
)

// ErrConnect is in the chain of an [Error] if no connection to a WHOIS server could be established.
var ErrConnect = errors.New("connection failed")

// ErrDisputed is in the chain of an [Error] for an RDAP 404 that also says something else. It may
// concern the name, so another service's "not found" does not override it.
var ErrDisputed = errors.New(`HTTP 404 says something other than "not found"`)

// An Error is a failed lookup. It may be logged, so it contains neither the queried name nor
// the response body.
type Error struct {
	Kind       ErrorKind
	RetryAfter time.Duration // zero if the upstream specified no delay
	HTTPStatus int           // of an RDAP response other than 200 or 404; otherwise zero
	Cause      error         // optional
}

func (e *Error) Error() string {
	if e.Cause == nil {
		return string(e.Kind)
	}
	return string(e.Kind) + ": " + e.Cause.Error()
}

func (e *Error) Unwrap() error { return e.Cause }

// NewUnreadableError returns an [Unreadable] error whose cause is formatted by [fmt.Errorf].
func NewUnreadableError(format string, args ...any) error {
	return &Error{Kind: Unreadable, Cause: fmt.Errorf(format, args...)}
}

// AsError returns the [Error] in err's chain, or else classifies err as a transport error.
func AsError(err error) *Error {
	if lookupErr, ok := errors.AsType[*Error](err); ok {
		return lookupErr
	}
	// Unwrap url.Error, whose message contains the queried name.
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		err = urlErr.Err
	}
	if netErr, ok := errors.AsType[net.Error](err); ok && netErr.Timeout() || errors.Is(err, context.Canceled) {
		return &Error{Kind: Timeout, Cause: err}
	}
	return &Error{Kind: Unreachable, Cause: err}
}
