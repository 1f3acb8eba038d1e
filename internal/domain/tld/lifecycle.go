package tld

// A DropTimeline gives the lengths of the phases between a name's expiry and its release.
// The zero value means that the timeline is not known.
type DropTimeline struct {
	GraceDays         int `toml:"grace_days"`          // at most, from expiry until the registrar deletes the name
	RedemptionDays    int `toml:"redemption_days"`     // from deletion; also called quarantine
	PendingDeleteDays int `toml:"pending_delete_days"` // from the end of redemption
	DaysAfterExpiry   int `toml:"days_after_expiry"`   // a fixed day of release, in place of the other fields
}

// genericDropTimeline follows ICANN's Expired Registration Recovery Policy and RFC 3915.
var genericDropTimeline = DropTimeline{GraceDays: 45, RedemptionDays: 30, PendingDeleteDays: 5}

// GetDropTimeline returns the timeline that a rule sets for the suffix, or else that of a gTLD.
func (e *Entry) GetDropTimeline() DropTimeline {
	switch {
	case e.DropTimeline != nil:
		return *e.DropTimeline
	case e.Generic:
		return genericDropTimeline
	}
	return DropTimeline{}
}
