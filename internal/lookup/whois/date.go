package whois

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"namebeta-mcp/internal/lookup"
)

// A dateOrder is the order of day and month in a date such as 03/04/2015.
type dateOrder int

const (
	unknownOrder dateOrder = iota
	dayFirst
	monthFirst
)

// dateOrderByTLD lists the TLDs whose recordings declare their order or have a day above 12.
var dateOrderByTLD = map[string]dateOrder{
	"bg": dayFirst, "fr": dayFirst, "hk": dayFirst, "hm": dayFirst, "il": dayFirst, "im": dayFirst,
	"nl": dayFirst, "pf": dayFirst, "pm": dayFirst, "pt": dayFirst, "re": dayFirst, "sm": dayFirst,
	"tf": dayFirst, "tn": dayFirst, "wf": dayFirst, "yt": dayFirst, "香港": dayFirst, "xn--j6w193g": dayFirst,
	"cf": monthFirst, "ga": monthFirst, "gq": monthFirst, "ml": monthFirst, "tk": monthFirst,
}

func parseDeclaredOrder(line string) dateOrder {
	switch {
	case strings.Contains(line, "DD/MM/YYYY"), strings.Contains(line, "dd/mm/yyyy"), strings.Contains(line, "JJ/MM/AAAA"):
		return dayFirst
	case strings.Contains(line, "MM/DD/YYYY"), strings.Contains(line, "mm/dd/yyyy"):
		return monthFirst
	}
	return unknownOrder
}

// A date holds unvalidated date components. The zero value means no date.
type date struct {
	year, month, day int
	ambiguous        bool // day holds the first number and month the second
	timeOfDay        time.Duration
	offset           int  // seconds east of UTC
	isLocal          bool // timeOfDay is given without an offset
}

const (
	monthName = `(?P<month>(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))[a-z]*`
	weekday   = `(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?`
	fullYear  = `(?P<year>\d{4})`
	dayNumber = `(?P<day>\d\d?)`
)

// A dateFormat matches one date format at the start of a value.
type dateFormat struct {
	pattern   *regexp.Regexp
	ambiguous bool
}

var loadDateFormats = sync.OnceValue(func() []dateFormat {
	newFormat := func(pattern string, ambiguous bool) dateFormat {
		return dateFormat{regexp.MustCompile(`^` + weekday + pattern + `(?:\D|$)`), ambiguous}
	}
	return []dateFormat{
		newFormat(fullYear+`[-./] ?(?P<month>\d\d?)[-./] ?`+dayNumber, false),
		newFormat(dayNumber+`(?:st|nd|rd|th)?[- ]+`+monthName+`[-, ]+`+fullYear, false),
		newFormat(monthName+` +`+dayNumber+`,? +(?:[\d:]{8} (?:[a-z]+ )?)?`+fullYear, false),
		newFormat(fullYear+`-`+monthName+`-`+dayNumber, false),
		newFormat(fullYear+`(?P<month>\d\d)(?P<day>\d\d)(?:\d{6})?`, false),
		// No recorded registry uses month-first order with dots.
		newFormat(dayNumber+`\.(?P<month>\d\d?)\.`+fullYear, false),
		newFormat(dayNumber+`[-/](?P<month>\d\d?)[-/]`+fullYear, true),
	}
})

var loadTimePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?(?:\.\d+)?(?: ?\(?(?:gmt|utc)?([-+])(\d\d?):?(\d\d)?)?`)
})

var loadUTCPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\dz\b|utc|gmt`) })

// maxDateBytes allows for a weekday and a time zone.
const maxDateBytes = 64

// parseDate parses the date at the start of value. "Before 1996" gives the zero date.
func parseDate(value string) date {
	value = strings.ToLower(value[:min(len(value), maxDateBytes)])
	for _, format := range loadDateFormats() {
		match := format.pattern.FindStringSubmatch(value)
		if match == nil {
			continue
		}
		getGroup := func(name string) string { return match[format.pattern.SubexpIndex(name)] }
		d := date{year: parseDigits(getGroup("year")), month: parseMonth(getGroup("month")), day: parseDigits(getGroup("day")), ambiguous: format.ambiguous}
		if d.year == 0 {
			break
		}
		if timeMatch := loadTimePattern().FindStringSubmatch(value); timeMatch != nil {
			d.timeOfDay = time.Duration(parseDigits(timeMatch[1])*3600+parseDigits(timeMatch[2])*60+parseDigits(timeMatch[3])) * time.Second
			d.isLocal = timeMatch[4] == "" && !loadUTCPattern().MatchString(value)
			d.offset = parseDigits(timeMatch[4]+"1") * (parseDigits(timeMatch[5])*3600 + parseDigits(timeMatch[6])*60)
		}
		return d
	}
	return date{}
}

// parseDigits parses a matched group, and returns zero for an empty one.
func parseDigits(digits string) int {
	value, _ := strconv.Atoi(digits)
	return value
}

func parseMonth(month string) int {
	if t, err := time.Parse("Jan", month); err == nil {
		return int(t.Month())
	}
	return parseDigits(month)
}

// inferDateOrder returns the only order in which d is valid, or unknownOrder.
func (d date) inferDateOrder() dateOrder {
	switch {
	case d.ambiguous && d.day > 12:
		return dayFirst
	case d.ambiguous && d.month > 12:
		return monthFirst
	}
	return unknownOrder
}

// toTime returns the zero time if d is invalid, or is ambiguous and order is unknown.
func (d date) toTime(order dateOrder, localZone *time.Location) time.Time {
	if d.ambiguous && d.day != d.month {
		switch order {
		case unknownOrder:
			return time.Time{}
		case monthFirst:
			d.day, d.month = d.month, d.day
		}
	}
	zone := time.UTC
	if d.isLocal {
		zone = localZone
	} else if d.offset != 0 {
		zone = time.FixedZone("", d.offset)
	}
	t := time.Date(d.year, time.Month(d.month), d.day, 0, 0, int(d.timeOfDay.Seconds()), 0, zone)
	if t.Day() != d.day || int(t.Month()) != d.month || !lookup.IsValidRegistrationDate(t) {
		return time.Time{}
	}
	return t
}
