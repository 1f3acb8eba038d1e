package zoneindex

import (
	"strconv"
	"time"
)

const (
	minUnixSerial = 1_000_000_000  // September 2001; a smaller serial is a counter
	maxUTCOffset  = 14 * time.Hour // a serial may be in its registry's local time
)

// parseSerialTime returns the time that an SOA serial encodes, or the zero Time. Registries use Unix
// time, YYYYMMDDnn and YYMMDDhhmm. Of the readings that are not in the future, it returns the latest.
func parseSerialTime(serial uint32, now time.Time) (latest time.Time) {
	if serial < minUnixSerial {
		return latest
	}
	digits := strconv.FormatUint(uint64(serial), 10)
	day, _ := time.Parse("20060102", digits[:8]) // an error gives the zero Time
	minute, _ := time.Parse("0601021504", digits)
	for _, reading := range []time.Time{time.Unix(int64(serial), 0), day, minute} {
		if reading.After(latest) && reading.Before(now.Add(maxUTCOffset)) {
			latest = reading
		}
	}
	return latest
}
