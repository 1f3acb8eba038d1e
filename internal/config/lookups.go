package config

import (
	"fmt"
	"net/netip"
	"time"

	"github.com/urfave/cli/v3"
)

// Defaults of [Lookups].
const (
	DefaultDeadline = 8 * time.Second
	DefaultTakenTTL = time.Hour
)

// Lookups configures availability checks.
type Lookups struct {
	Resolvers    []netip.AddrPort // empty means the system's
	TLDRulesPath string
	Deadline     time.Duration
	TakenTTL     time.Duration

	// RegistrarChecks are the IDs of the registrars that check names, in order of preference.
	RegistrarChecks []string
}

func (l *Lookups) flags() []cli.Flag {
	const category = "Lookups"
	return []cli.Flag{
		parseEachInto(&l.Resolvers, parseResolver, &cli.StringSliceFlag{Name: "resolver", Category: category,
			Usage: "DNS resolver, as `IP` or IP:port, instead of the system's."}),
		&cli.StringFlag{Name: "tld-rules", Destination: &l.TLDRulesPath, Category: category, TakesFile: true,
			Usage: "TOML `FILE` that overrides the built-in rules for TLDs and their registries."},
		newRegistrarCheckFlag(&l.RegistrarChecks, category),
		&cli.DurationFlag{Name: "deadline", Destination: &l.Deadline, Category: category, Value: DefaultDeadline,
			Validator: requireRange(time.Second, 20*time.Second),
			Usage:     "How long a call waits for registries. The check command also waits for rate limit queues."},
		&cli.DurationFlag{Name: "taken-ttl", Destination: &l.TakenTTL, Category: category, Value: DefaultTakenTTL,
			Validator: requireRange(time.Second, 24*time.Hour),
			Usage:     `How long a "taken" result is cached before it is refreshed.`},
	}
}

func parseResolver(text string) (netip.AddrPort, error) {
	if ip, err := netip.ParseAddr(text); err == nil {
		return netip.AddrPortFrom(ip, 53), nil
	}
	address, err := netip.ParseAddrPort(text)
	if err != nil {
		return address, fmt.Errorf("%q is not an IP address; try 192.0.2.53 or 192.0.2.53:5353", text)
	}
	return address, nil
}
