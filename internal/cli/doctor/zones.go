package doctor

import (
	"context"
	"time"
)

const (
	fixExpiredZone = "Run `zone sync` or `zone import` daily, or delete the index. An index over 48 hours old is not used, so its names are looked up in DNS."
	fixRefusedZone = "Make the file readable, or replace it with `zone import` or `zone sync`. Until then its names are looked up in DNS."
)

// checkZones returns no finding if there is no index, since indexes are optional.
func (d Dependencies) checkZones(context.Context) []Finding {
	states, err := d.Zones.List()
	if err != nil {
		return []Finding{{"Zone indexes", Warning, err.Error(), "Make the directory readable, or correct --zone-dir."}}
	}
	var findings []Finding
	for _, state := range states {
		finding := Finding{"Zone ." + state.Suffix, OK, state.FormatSummary(), ""}
		if state.Err != nil {
			finding.Severity, finding.Detail, finding.Fix = Warning, state.Err.Error(), fixRefusedZone
		} else if state.IsExpired(time.Now()) {
			finding.Severity, finding.Fix = Warning, fixExpiredZone
		}
		findings = append(findings, finding)
	}
	return findings
}
