package quota

import (
	"encoding/binary"
	"time"

	"namebeta-mcp/internal/store"
)

const (
	minuteMillis = int64(time.Minute / time.Millisecond)
	dayMillis    = 24 * 60 * minuteMillis
)

// A window is a fixed-window counter. Times are Unix milliseconds.
type window struct {
	endsAt int64
	used   int64
}

// isCurrent reports whether a window of the given length is active. An end up to a minute too late
// is clock skew between replicas, and is accepted. A later one comes from an incorrect clock, and
// must not block the account.
func (w window) isCurrent(now, length int64) bool {
	return now < w.endsAt && w.endsAt <= now+length+minuteMillis
}

// usage holds an account's counters. The minute window starts at its first call, not on the clock
// minute, so that a burst is not split over two windows.
type usage struct {
	minute, day window
}

// advanceWindows returns u with new windows in place of those that have ended.
func (u usage) advanceWindows(now int64) usage {
	if !u.minute.isCurrent(now, minuteMillis) {
		u.minute = window{endsAt: now + minuteMillis}
	}
	if !u.day.isCurrent(now, dayMillis) {
		u.day = window{endsAt: (now/dayMillis + 1) * dayMillis}
	}
	return u
}

// addDelta adds delta to u. A charge or refund from another day is discarded.
func (u usage) addDelta(delta usage, now int64) usage {
	u = u.advanceWindows(now)
	if delta.minute.isCurrent(now, minuteMillis) {
		u.minute.used += delta.minute.used
	}
	if delta.day.endsAt == u.day.endsAt {
		u.day.used += delta.day.used
	}
	return u
}

// A decision is the result of one attempt to charge a call.
type decision struct {
	now            int64
	usage          usage // includes the call, if it was allowed
	minuteExceeded bool
	dayExceeded    bool
}

func (d decision) isAllowed() bool { return !d.minuteExceeded && !d.dayExceeded }

// chargeCall applies limits: a call counts in both windows or in neither.
func (u usage) chargeCall(limits Limits, cost, now int64) decision {
	d := decision{now: now, usage: u.advanceWindows(now)}
	d.minuteExceeded = d.usage.minute.used >= limits.PerMinute.MaxCount()
	d.dayExceeded = d.usage.day.used+cost > limits.PerDay.MaxCount()
	if d.isAllowed() {
		d.usage.minute.used++
		d.usage.day.used += cost
	}
	return d
}

// encodedUsageBytes is the size of four 64-bit integers.
const encodedUsageBytes = 32

func (u usage) encodeEntry() store.Entry {
	if u.minute.used == 0 {
		u.minute.endsAt = 0 // Only an allowed call starts the minute window.
	}
	value := make([]byte, 0, encodedUsageBytes)
	for _, n := range [...]int64{u.minute.endsAt, u.minute.used, u.day.endsAt, max(0, u.day.used)} {
		value = binary.BigEndian.AppendUint64(value, uint64(n))
	}
	return store.Entry{Value: value, Expires: time.UnixMilli(max(u.minute.endsAt, u.day.endsAt))}
}

func decodeUsage(e store.Entry) usage {
	if len(e.Value) != encodedUsageBytes {
		return usage{}
	}
	field := func(i int) int64 { return int64(binary.BigEndian.Uint64(e.Value[8*i:])) }
	return usage{minute: window{field(0), field(1)}, day: window{field(2), field(3)}}
}
