package lookup

import (
	"fmt"
	"testing"
	"time"

	"namebeta-mcp/internal/domain/tld"
)

func TestEstimateDropWindowFollowsTimelineOfSuffix(t *testing.T) {
	now := time.Date(2027, 1, 8, 12, 0, 0, 0, time.UTC)
	addDays := func(dayCount int) time.Time { return now.AddDate(0, 0, dayCount) }
	tlds := tld.NewTable(tld.Options{})
	for _, tt := range []struct {
		suffix, statuses string
		record           Record
		expected         string // days from now
	}{
		{"com", "active", Record{Expires: addDays(10), Updated: addDays(-3)}, "none"},
		{"com", "client hold", Record{Expires: addDays(10)}, "none"},
		{"com", "pending delete, redemption period", Record{Updated: addDays(-10)}, "24 to 26"},
		{"com", "redemption period", Record{}, "5 to 36"},
		{"com", "redemption period", Record{Updated: addDays(-300)}, "5 to 36"},
		{"com", "pending restore", Record{Updated: addDays(-1)}, "none"},
		{"com", "pending delete", Record{Updated: addDays(-2)}, "2 to 4"},
		{"com", "pending delete", Record{Updated: addDays(-33)}, "0 to 6"},
		{"com", "active", Record{Expires: addDays(-5)}, "35 to 77"},
		{"com", "auto renew period", Record{Expires: addDays(360)}, "35 to 77"},
		{"com", "auto renew period", Record{Expires: addDays(725)}, "none"},
		{"com", "auto renew period", Record{}, "none"},
		{"com", "active", Record{Expires: addDays(-100)}, "none"},
		{"co.uk", "pending delete", Record{Expires: addDays(-35), Updated: addDays(-5)}, "60 to 61"},
		{"co.uk", "pending delete", Record{}, "none"},
		{"nl", "pending delete", Record{Updated: addDays(-10)}, "29 to 31"},
		{"nl", "in quarantine", Record{Released: addDays(7)}, "7 to 8"},
		{"de", "redemption period", Record{Updated: addDays(-10)}, "19 to 21"},
		{"de", "active", Record{Expires: addDays(-5)}, "none"},
		{"ru", "registered", Record{Expires: addDays(-1), Released: addDays(30)}, "30 to 31"},
		{"ru", "registered", Record{Expires: addDays(1), Released: addDays(32)}, "none"},
		{"io", "redemption period", Record{Updated: addDays(-10)}, "none"},
		{"uk.com", "redemption period", Record{Updated: addDays(-10)}, "none"},
		{"co.nl", "redemption period", Record{Updated: addDays(-10)}, "none"},
	} {
		entry, _ := tlds.Lookup(tt.suffix)
		tt.record.AddStatuses(tt.statuses)
		actual := "none"
		if window := tt.record.EstimateDropWindow(entry.GetDropTimeline(), now); window != nil {
			actual = fmt.Sprintf("%d to %d", window.Earliest.Sub(now)/day, window.Latest.Sub(now)/day)
		}
		if actual != tt.expected {
			t.Errorf(".%s, %+v: window = %s, expected %s", tt.suffix, tt.record, actual, tt.expected)
		}
	}
}

func TestRegistryTimeZonesExist(t *testing.T) {
	for name, expected := range timeZonesByTLD {
		if actual := LoadRegistryTimeZone(name).String(); actual != expected {
			t.Errorf("LoadRegistryTimeZone(%s) = %s, expected %s", name, actual, expected)
		}
	}
}
