package lookup

import (
	"slices"
	"time"

	"namebeta-mcp/internal/domain/tld"
)

const day = 24 * time.Hour

// A DropWindow is the estimated period in which a lapsing name is released, unless it is renewed or restored.
type DropWindow struct {
	Earliest time.Time `json:"earliest"`
	Latest   time.Time `json:"latest"`
}

// HasExpired reports whether the expiry date is known and has passed.
func (r *Record) HasExpired(now time.Time) bool { return !r.Expires.IsZero() && r.Expires.Before(now) }

// IsLapsing reports whether the registration has expired or is being deleted.
func (r *Record) IsLapsing(now time.Time) bool {
	return r.Phase == Redemption || r.Phase == PendingDelete || r.HasExpired(now) || r.hasStatus(statusExpired) || r.hasStatus(statusGrace)
}

func (r *Record) hasStatus(status string) bool { return slices.Contains(r.Statuses, status) }

// EstimateDropWindow returns nil unless the name is lapsing, and the record or timeline gives a future date.
func (r *Record) EstimateDropWindow(timeline tld.DropTimeline, now time.Time) *DropWindow {
	if !r.IsLapsing(now) || r.hasStatus(statusRestoring) {
		return nil
	}
	redemptionDays := timeline.RedemptionDays + timeline.PendingDeleteDays
	switch {
	case !r.Released.IsZero():
		return newDropWindow(r.Released, 0, 1, now)
	case timeline.DaysAfterExpiry > 0:
		return newDropWindow(r.Expires, timeline.DaysAfterExpiry, timeline.DaysAfterExpiry+1, now)
	case r.Phase == PendingDelete && timeline.PendingDeleteDays > 0:
		return r.estimateFromLastChange(timeline.PendingDeleteDays, 0, now)
	case (r.Phase == Redemption || r.Phase == PendingDelete) && redemptionDays > 0: // some registries call a quarantine "pending delete"
		return r.estimateFromLastChange(redemptionDays, timeline.PendingDeleteDays, now)
	case timeline.GraceDays > 0:
		return r.estimateFromGracePeriod(timeline.GraceDays, redemptionDays, now)
	}
	return nil
}

// estimateFromLastChange assumes that the phase, which ends in a drop after totalDays, began at the
// last change. Without a usable date, the drop is between minRemainingDays and totalDays away.
func (r *Record) estimateFromLastChange(totalDays, minRemainingDays int, now time.Time) *DropWindow {
	if window := newDropWindow(r.Updated, totalDays-1, totalDays+1, now); window != nil && !r.Updated.After(now.Add(day)) {
		return window
	}
	return newDropWindow(now, minRemainingDays, totalDays+1, now)
}

// estimateFromGracePeriod allows the registrar to delete the name on any remaining day of the grace period.
func (r *Record) estimateFromGracePeriod(graceDays, redemptionDays int, now time.Time) *DropWindow {
	expiry := r.Expires
	if r.hasStatus(statusGrace) && expiry.After(now) {
		expiry = expiry.AddDate(-1, 0, 0) // the registry has provisionally added a year
	}
	remaining := expiry.AddDate(0, 0, graceDays).Sub(now)
	if expiry.After(now) || remaining < 0 {
		return nil
	}
	return newDropWindow(now, redemptionDays, redemptionDays+int(remaining/day)+2, now)
}

// newDropWindow returns the part after now of the period from firstDay to lastDay after start, or nil if it is empty.
func newDropWindow(start time.Time, firstDay, lastDay int, now time.Time) *DropWindow {
	earliest, latest := start.AddDate(0, 0, firstDay), start.AddDate(0, 0, lastDay)
	if !latest.After(now) { // true for a zero start
		return nil
	}
	if earliest.Before(now) {
		earliest = now
	}
	return &DropWindow{earliest.UTC().Truncate(time.Second), latest.UTC().Truncate(time.Second)}
}
