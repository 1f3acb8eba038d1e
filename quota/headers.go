package quota

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

// A policy is an account's limits, with their precomputed RateLimit-Policy header.
type policy struct {
	Limits
	header string
}

func newPolicy(limits Limits) *policy {
	var items []string
	if limits.PerMinute != Unlimited {
		items = append(items, fmt.Sprintf(`"minute";q=%s;w=60`, limits.PerMinute))
	}
	if limits.PerDay != Unlimited {
		items = append(items, fmt.Sprintf(`"day";q=%s;w=86400`, limits.PerDay))
	}
	return &policy{Limits: limits, header: strings.Join(items, ", ")}
}

// SetHeaders writes the RateLimit-Policy and RateLimit headers of
// draft-ietf-httpapi-ratelimit-headers, for the usage after the call and any refund. An unlimited
// window is omitted.
func (r *Reservation) SetHeaders(h http.Header) {
	if r.policy == nil || r.policy.header == "" {
		return
	}
	u, now := r.decision.usage, r.decision.now
	if r.refunded.Load() {
		u.day.used -= r.cost
	}
	state := make([]byte, 0, 96)
	state = appendWindowState(state, `"minute"`, r.policy.PerMinute, u.minute, now)
	state = appendWindowState(state, `"day"`, r.policy.PerDay, u.day, now)
	// The names are in canonical form, which saves net/http a conversion.
	h.Set("Ratelimit-Policy", r.policy.header)
	h.Set("Ratelimit", string(state))
}

func appendWindowState(b []byte, name string, limit Limit, w window, now int64) []byte {
	if limit == Unlimited {
		return b
	}
	if len(b) > 0 {
		b = append(b, ", "...)
	}
	b = append(b, name...)
	b = strconv.AppendInt(append(b, ";r="...), max(0, limit.MaxCount()-w.used), 10)
	return strconv.AppendInt(append(b, ";t="...), (w.endsAt-now+999)/1000, 10)
}
