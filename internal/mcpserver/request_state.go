package mcpserver

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"

	nberrors "namebeta-mcp/errors"
)

// RequestState is the per-request data that the HTTP transport and the server share.
type RequestState struct {
	// Account and RequestID are set by the transport.
	Account, RequestID string
	// Succeeded is set by the server when a tool returns a result, and Failure
	// when a tool or a method fails.
	Succeeded bool
	Failure   *nberrors.Error
}

type requestStateKey struct{}

// WithRequestState returns a context that carries state to the server. The
// caller may read state again after the server has handled the request.
func WithRequestState(ctx context.Context, state *RequestState) context.Context {
	return context.WithValue(ctx, requestStateKey{}, state)
}

func getRequestState(ctx context.Context) *RequestState {
	state, _ := ctx.Value(requestStateKey{}).(*RequestState)
	return state
}

// AccountFromContext returns the authenticated account, or "" on stdio and the command line.
func AccountFromContext(ctx context.Context) string {
	if state := getRequestState(ctx); state != nil {
		return state.Account
	}
	return ""
}

// NewRequestID returns an identifier that correlates a response with its log
// record. It is not a credential, so it need not be unpredictable.
func NewRequestID() string {
	return hex.EncodeToString(binary.BigEndian.AppendUint64(nil, rand.Uint64()))
}

// NewInternalError returns an internal error that exposes only requestID.
func NewInternalError(requestID string) *nberrors.Error {
	failure := nberrors.New(nberrors.Internal, "")
	failure.Data.RequestID = requestID
	return failure
}
