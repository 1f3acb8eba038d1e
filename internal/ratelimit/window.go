package ratelimit

import (
	"slices"
	"time"
)

// A WindowLog is a sliding window log: the distinct times of events, ascending,
// in Unix microseconds. Its methods do not modify their receiver.
type WindowLog []int64

// Add returns l with an event at eventTime, or just after the latest event if that is later.
func (l WindowLog) Add(eventTime time.Time) WindowLog {
	timestamp := eventTime.UnixMicro()
	if len(l) > 0 {
		timestamp = max(timestamp, l[len(l)-1]+1)
	}
	return append(slices.Clip(l), timestamp)
}

// TrimBefore returns the events of l that are after start.
func (l WindowLog) TrimBefore(start time.Time) WindowLog {
	index, _ := slices.BinarySearch(l, start.UnixMicro()+1)
	return l[index:]
}

// GetDelayUntilCount returns the time from now until the window holds at most maxCount events.
func (l WindowLog) GetDelayUntilCount(maxCount int, window time.Duration, now time.Time) time.Duration {
	if len(l) <= maxCount {
		return 0
	}
	return max(0, time.UnixMicro(l[len(l)-maxCount-1]).Add(window).Sub(now))
}

// merge returns the union of two logs.
func (l WindowLog) merge(other WindowLog) WindowLog {
	union := slices.Concat(l, other)
	slices.Sort(union)
	return slices.Compact(union)
}
