package httptransport

import (
	"context"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/mcpserver"
	"namebeta-mcp/quota"
)

// A QuotaLimiter charges tool calls to accounts. [quota.Limiter] implements it.
type QuotaLimiter interface {
	// ReserveQuota returns a nil reservation if there is nothing to report or
	// refund. It may return both a reservation and an error.
	ReserveQuota(ctx context.Context, account string, cost int) (*quota.Reservation, error)
}

// reserveQuota charges a tool call before it runs, refunds it if the tool fails,
// and sets the RateLimit headers. A call that its client abandons is not refunded,
// because its lookups still run and fill the cache. Other methods have no cost.
func reserveQuota(server *mcpserver.Server, limiter QuotaLimiter) middleware {
	return func(req *request, next handler) *nberrors.Error {
		if !req.isToolCall() {
			return next(req)
		}
		ctx := req.http.Context()
		reservation, err := limiter.ReserveQuota(ctx, req.Account, server.ComputeCost(&req.message))
		succeeded := false
		if reservation != nil {
			defer func() { // deferred, so that a panic is also refunded
				if !succeeded && ctx.Err() == nil {
					reservation.Refund(ctx)
				}
				reservation.SetHeaders(req.response.Header())
			}()
		}
		if err != nil {
			return convertDependencyError(err)
		}
		requestErr := next(req)
		succeeded = requestErr == nil && req.Succeeded
		return requestErr
	}
}
