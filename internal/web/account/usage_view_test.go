package account

import (
	"testing"

	"namebeta-mcp/quota"
)

func TestChartScale(t *testing.T) {
	for _, tc := range []struct {
		used         int64
		limit        quota.Limit
		height       float64
		hasLimitLine bool
	}{
		{0, 1000, 0, false},
		{0, quota.Blocked, 0, false},
		{3, 1000, 100, false},
		{250, 1000, 25, true},
		{2000, 1000, 100, true},
		{5, quota.Unlimited, 100, false},
	} {
		var report quota.Report
		report.Days[0].Used = tc.used
		view := newUsageView(report, quota.Limits{PerDay: tc.limit})
		if view.Bars[0].Height != tc.height || view.HasLimitLine != tc.hasLimitLine {
			t.Errorf("%d of %v: height %v and limit line %t, expected %v and %t", tc.used, tc.limit, view.Bars[0].Height, view.HasLimitLine, tc.height, tc.hasLimitLine)
		}
	}
}
