// Package ratelimit implements the generic cell rate algorithm (GCRA, ITU-T I.371),
// combined with a sliding window log. [Bucket] is the arithmetic, and [Limiter]
// keeps buckets in a store.
package ratelimit

import "time"

// A Limit allows Burst events at once, then one per Interval, which is GCRA's
// emission interval. The zero Limit allows every event.
type Limit struct {
	Interval time.Duration
	Burst    int

	// Volume is the maximum number of events in any period of length Window. Zero means no maximum.
	Volume int
	Window time.Duration
}

// delayVariationTolerance is how long before its theoretical arrival time an
// event conforms to the limit.
func (l Limit) delayVariationTolerance() time.Duration {
	return time.Duration(l.Burst-1) * l.Interval
}

// ComputeShare returns how many events of the volume window one account may have, while other
// accounts have othersCount: three quarters of the rest. So each account leaves a remainder for the next.
func (l Limit) ComputeShare(othersCount int) int { return max(1, (l.Volume-othersCount)*3/4) }

// A Decision is the result of a reservation.
type Decision struct {
	// Allowed reports whether the event was counted.
	Allowed bool
	// RetryAfter is the time until the event conforms to the limit. If Allowed is
	// true, the caller must wait that long and then proceed without a new reservation.
	RetryAfter time.Duration
}

// A Bucket is the state of one rate limit. The zero Bucket allows a full burst.
// A copy of a Bucket is independent of the original.
type Bucket struct {
	theoreticalArrivalTime time.Time
	pausedUntil            time.Time
	window                 WindowLog
}

// Reserve counts one event if it conforms to limit at now, or no later than
// deadline. Otherwise b is unchanged. A zero deadline allows no delay.
func (b *Bucket) Reserve(limit Limit, now, deadline time.Time) Decision {
	delay := b.EstimateDelay(limit, now, 1)
	eventTime := now.Add(delay)
	if delay > 0 && eventTime.After(deadline) {
		return Decision{RetryAfter: delay}
	}
	b.theoreticalArrivalTime = maxTime(b.theoreticalArrivalTime, eventTime).Add(limit.Interval)
	if limit.Volume > 0 {
		b.window = b.window.TrimBefore(now.Add(-limit.Window)).Add(eventTime)
	}
	return Decision{Allowed: true, RetryAfter: delay}
}

// EstimateDelay returns the time until the last of eventCount further events conforms to limit.
func (b *Bucket) EstimateDelay(limit Limit, now time.Time, eventCount int) time.Duration {
	backlog := maxTime(b.theoreticalArrivalTime, now).Sub(now) - limit.delayVariationTolerance()
	rateDelay := max(0, backlog+time.Duration(eventCount-1)*limit.Interval)
	switch {
	case limit.Volume == 0:
		return rateDelay
	case eventCount > limit.Volume:
		fullWindowCount := (eventCount - 1) / limit.Volume
		firstWindowDelay := b.EstimateDelay(limit, now, eventCount-fullWindowCount*limit.Volume)
		return max(rateDelay, firstWindowDelay+time.Duration(fullWindowCount)*limit.Window)
	}
	return max(rateDelay, b.window.GetDelayUntilCount(limit.Volume-eventCount, limit.Window, now))
}

// CountEvents returns the number of events in limit's window that ends at now, including reserved ones.
func (b *Bucket) CountEvents(limit Limit, now time.Time) int {
	return len(b.window.TrimBefore(now.Add(-limit.Window)))
}

// Pause makes no event conform before until, when events resume without a burst.
// It never shortens an earlier pause.
func (b *Bucket) Pause(limit Limit, until time.Time) {
	b.Postpone(limit, until)
	b.pausedUntil = maxTime(b.pausedUntil, until)
}

// Postpone is like [Bucket.Pause], but does not change [Bucket.PausedUntil].
func (b *Bucket) Postpone(limit Limit, until time.Time) {
	b.theoreticalArrivalTime = maxTime(b.theoreticalArrivalTime, until.Add(limit.delayVariationTolerance()))
}

// PausedUntil returns the end of the latest pause, which may be in the past.
func (b *Bucket) PausedUntil() time.Time { return b.pausedUntil }

// Merge makes b at least as restrictive as other, a copy of b that has diverged.
func (b *Bucket) Merge(other Bucket) {
	b.theoreticalArrivalTime = maxTime(b.theoreticalArrivalTime, other.theoreticalArrivalTime)
	b.pausedUntil = maxTime(b.pausedUntil, other.pausedUntil)
	b.window = b.window.merge(other.window)
}

// GetExpiry returns the time from which b is equivalent to the zero Bucket.
func (b *Bucket) GetExpiry(limit Limit) time.Time {
	if len(b.window) == 0 {
		return b.theoreticalArrivalTime
	}
	return maxTime(b.theoreticalArrivalTime, time.UnixMicro(b.window[len(b.window)-1]).Add(limit.Window))
}

func maxTime(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
