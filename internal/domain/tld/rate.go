package tld

import (
	"fmt"
	"strings"
	"time"
)

// maxVolume bounds the size of a host's stored window log, which has one entry per query.
const maxVolume = 10_000

// A Rate is a host's rate limit: a burst of Burst queries, then one per Interval,
// and at most Volume in any period of length Window. A zero Volume means no maximum.
type Rate struct {
	Interval time.Duration `toml:"interval"`
	Burst    int           `toml:"burst"`
	Volume   int           `toml:"volume"`
	Window   time.Duration `toml:"window"`
}

// GetRate returns the rate limit of an RDAP or WHOIS host, or false if no rule sets one.
func (t *Table) GetRate(host string) (Rate, bool) {
	rate, ok := t.rates[host]
	return rate, ok
}

// A hostRule is one [[host]] table. It replaces earlier rules for the same hosts.
type hostRule struct {
	Names []string `toml:"names"`
	Rate
}

func (r hostRule) validate() error {
	if len(r.Names) == 0 || r.Burst < 1 || r.Interval < time.Microsecond {
		return fmt.Errorf(`expected names, a burst of at least 1 and an interval such as "500ms"; got %q, %d and %q`, r.Names, r.Burst, r.Interval)
	}
	if (r.Volume != 0 || r.Window != 0) && (r.Volume < 1 || r.Volume > maxVolume || r.Window < time.Millisecond) {
		return fmt.Errorf(`expected a volume from 1 to %d together with a window such as "5m"; got %d and %q`, maxVolume, r.Volume, r.Window)
	}
	return nil
}

func indexRatesByHost(rules []hostRule) map[string]Rate {
	rates := map[string]Rate{}
	for _, rule := range rules {
		for _, host := range rule.Names {
			rates[strings.ToLower(host)] = rule.Rate
		}
	}
	return rates
}
