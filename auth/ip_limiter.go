package auth

import (
	"context"
	"net/netip"
	"time"

	"namebeta-mcp/internal/ratelimit"
	"namebeta-mcp/internal/store"
)

// An IPLimiter applies one rate limit to each client IP address.
type IPLimiter struct {
	limiter *ratelimit.Limiter
	limit   ratelimit.Limit
}

// NewIPLimiter returns a limiter that shares its state with all others of the same name on
// counters. If counters is nil, its state is local.
func NewIPLimiter(counters store.Store, name string, limit ratelimit.Limit) *IPLimiter {
	return &IPLimiter{ratelimit.NewLimiter(counters, "rate:"+name+":", ratelimit.BasicEncoding), limit}
}

// Reserve counts one event for addr and returns zero, or counts nothing and returns the delay
// until an event is allowed. It ignores cancellation, so a disconnect cannot bypass the limit.
func (l *IPLimiter) Reserve(ctx context.Context, addr netip.Addr) (retryAfter time.Duration) {
	return l.limiter.Reserve(context.WithoutCancel(ctx), getRateLimitKey(addr), l.limit, time.Time{}).RetryAfter
}

// getRateLimitKey returns the address range that one client controls, which in IPv6 is a /64.
func getRateLimitKey(addr netip.Addr) string {
	if addr = normalizeAddr(addr); addr.Is6() {
		return netip.PrefixFrom(addr, 64).Masked().String()
	}
	return addr.String()
}
