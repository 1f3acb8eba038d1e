package httptransport

import (
	"fmt"
	"runtime/debug"

	nberrors "namebeta-mcp/errors"
)

// recoverPanic converts a panic in next to an internal error with its stack trace.
func recoverPanic(req *request, next handler) (err *nberrors.Error) {
	defer func() {
		if value := recover(); value != nil {
			err = nberrors.From(fmt.Errorf("panic: %v\n%s", value, debug.Stack()))
		}
	}()
	return next(req)
}
