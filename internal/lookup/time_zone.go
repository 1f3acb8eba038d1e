package lookup

import (
	"time"
	_ "time/tzdata" // the container image has no time zone database
)

// timeZonesByTLD lists the registries that write a time of day with no UTC offset.
var timeZonesByTLD = map[string]string{
	"ar": "America/Argentina/Buenos_Aires", "at": "Europe/Vienna", "bn": "Asia/Brunei", "cl": "America/Santiago",
	"cn": "Asia/Shanghai", "xn--fiqs8s": "Asia/Shanghai", "xn--fiqz9s": "Asia/Shanghai",
	"cr": "America/Costa_Rica", "cz": "Europe/Prague", "fi": "Europe/Helsinki", "hu": "Europe/Budapest",
	"it": "Europe/Rome", "jp": "Asia/Tokyo", "kg": "Asia/Bishkek", "mk": "Europe/Skopje", "mo": "Asia/Macau",
	"pl": "Europe/Warsaw", "pt": "Europe/Lisbon", "rs": "Europe/Belgrade", "xn--90a3ac": "Europe/Belgrade",
	"sg": "Asia/Singapore", "tz": "Africa/Dar_es_Salaam", "ve": "America/Caracas",
}

// LoadRegistryTimeZone returns the zone of a time of day that the registry of tld writes with no offset.
// It is UTC for a registry whose zone is not known.
func LoadRegistryTimeZone(tld string) *time.Location {
	if zone, err := time.LoadLocation(timeZonesByTLD[tld]); err == nil { // "" is UTC
		return zone
	}
	return time.UTC
}
