package account

import (
	"golang.org/x/text/language"
	textmessage "golang.org/x/text/message"

	"namebeta-mcp/quota"
)

// The chart's size in SVG units, as in the viewBox of overview.html.
const (
	chartHeight = 100
	dayWidth    = 10

	// minBarHeight keeps one call visible beside a busy day.
	minBarHeight = 2

	// The scale includes the daily limit unless it exceeds the busiest day by this factor, which
	// would flatten every bar.
	maxLimitToPeakRatio = 5
)

// A usageView is an account's usage and limits, formatted for display.
type usageView struct {
	Today, Total, Peak string
	PerMinute, PerDay  string // empty if unlimited
	TodayFraction      float64
	Bars               []bar // oldest first
	HasLimitLine       bool
	LimitY             float64
}

type bar struct {
	Date, Used   string
	X, Y, Height float64
	IsAtLimit    bool
}

func newUsageView(report quota.Report, limits quota.Limits) usageView {
	var peak int64
	for _, day := range report.Days {
		peak = max(peak, day.Used)
	}
	dailyLimit := limits.PerDay.MaxCount()
	view := usageView{
		Today: formatCount(report.Today), Total: formatCount(report.Total), Peak: formatCount(peak),
		PerMinute: formatLimit(limits.PerMinute), PerDay: formatLimit(limits.PerDay),
		TodayFraction: min(1, float64(report.Today)/float64(max(1, dailyLimit))),
		HasLimitLine:  dailyLimit > 0 && dailyLimit <= peak*maxLimitToPeakRatio,
	}
	scale := chartHeight / float64(max(1, peak))
	if view.HasLimitLine {
		scale = chartHeight / float64(max(peak, dailyLimit))
		view.LimitY = chartHeight - float64(dailyLimit)*scale
	}
	for i, day := range report.Days {
		b := bar{Date: day.Date.Format("2 Jan"), Used: formatCount(day.Used), X: float64(i*dayWidth + 1)}
		if day.Used > 0 {
			b.Height, b.IsAtLimit = max(minBarHeight, float64(day.Used)*scale), day.Used >= dailyLimit
		}
		b.Y = chartHeight - b.Height
		view.Bars = append(view.Bars, b)
	}
	return view
}

func formatCount(count int64) string { return textmessage.NewPrinter(language.English).Sprint(count) }

func formatLimit(limit quota.Limit) string {
	if limit == quota.Unlimited {
		return ""
	}
	return formatCount(limit.MaxCount())
}
