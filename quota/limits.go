// Package quota counts each account's calls against its limits for the minute
// and for the UTC day.
package quota

import (
	"cmp"
	"math"
	"strconv"
)

// A Limit is a maximum count per window. Zero means unset, so a maximum of zero is [Blocked].
type Limit int64

// Special values of a Limit.
const (
	Unlimited Limit = -1
	Blocked   Limit = -2
)

// String returns the count, "unlimited", or "default" for an unset limit.
func (l Limit) String() string {
	switch l {
	case 0:
		return "default"
	case Unlimited:
		return "unlimited"
	}
	return strconv.FormatInt(l.MaxCount(), 10)
}

// MaxCount returns the largest count that l allows.
func (l Limit) MaxCount() int64 {
	if l == Unlimited {
		return math.MaxInt64
	}
	return max(0, int64(l))
}

// Limits are an account's maximum usage in each window.
type Limits struct {
	PerMinute Limit `json:"per_minute,omitzero"`
	PerDay    Limit `json:"per_day,omitzero"`
}

// Or returns l with each unset limit taken from other.
func (l Limits) Or(other Limits) Limits {
	return Limits{PerMinute: cmp.Or(l.PerMinute, other.PerMinute), PerDay: cmp.Or(l.PerDay, other.PerDay)}
}
