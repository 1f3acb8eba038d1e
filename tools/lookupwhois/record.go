package lookupwhois

import (
	"time"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/lookup"
)

// A Record is the non-personal data of a registration. Fields that the registry did not return are omitted.
type Record struct {
	Phase       lookup.Phase `json:"phase,omitempty" jsonschema:"hold, redemption or pending_delete, for a name that is suspended or lapsing"`
	Registrar   string       `json:"registrar,omitempty"`
	Created     time.Time    `json:"created,omitzero" jsonschema:"RFC 3339; midnight UTC where the registry gives only a day"`
	Updated     time.Time    `json:"updated,omitzero" jsonschema:"The last change of the record"`
	Expires     time.Time    `json:"expires,omitzero" jsonschema:"RFC 3339. Most names are renewed, and none becomes available on this date."`
	Expired     *bool        `json:"expired,omitzero" jsonschema:"Whether the expiry date has passed"`
	DropWindow  *DropWindow  `json:"drop_window,omitzero" jsonschema:"An estimate of when a lapsing name is released, unless it is renewed, restored or auctioned"`
	Statuses    []string     `json:"statuses,omitempty" jsonschema:"The registry's statuses, in plain words"`
	NameServers []string     `json:"name_servers,omitempty"`
	DNSSEC      *bool        `json:"dnssec,omitzero" jsonschema:"Whether the delegation is signed"`
}

// A DropWindow is the estimated period of a name's release.
type DropWindow lookup.DropWindow

// NewRecord returns the record in result, which is empty if the registry gave none.
func NewRecord(result availability.Result) Record {
	source := result.Record
	if source == nil {
		return Record{Phase: result.Phase}
	}
	record := Record{
		Phase: result.Phase, Registrar: source.Registrar, Statuses: source.Statuses, NameServers: source.NameServers, DNSSEC: source.DNSSEC,
		Created: source.Created.Truncate(time.Second), Updated: source.Updated.Truncate(time.Second), Expires: source.Expires.Truncate(time.Second),
		DropWindow: (*DropWindow)(source.DropWindow),
	}
	if !source.Expires.IsZero() {
		record.Expired = new(source.HasExpired(time.Now()))
	}
	return record
}

// IsExpired reports whether the expiry date is known and has passed.
func (r *Record) IsExpired() bool { return r.Expired != nil && *r.Expired }

// String returns a phrase such as "2027-02-01 to 2027-02-03 (an estimate, unless ...)", or "" if w is nil.
func (w *DropWindow) String() string {
	if w == nil {
		return ""
	}
	return w.Earliest.Format(time.DateOnly) + " to " + w.Latest.Format(time.DateOnly) + " (an estimate, unless it is renewed, restored or auctioned)"
}
