package config

import (
	"fmt"
	"net/netip"
	"time"

	"github.com/urfave/cli/v3"
)

// Server configures the operation of the hosted endpoint.
type Server struct {
	TrustedProxies []netip.Prefix
	MetricsListen  *HostPort // nil disables metrics
	DrainDelay     time.Duration
}

func (s *Server) flags() []cli.Flag {
	return []cli.Flag{
		parseEachInto(&s.TrustedProxies, parsePrefix, &cli.StringSliceFlag{Name: "trusted-proxy", Category: endpointCategory,
			Usage: "`IP` or CIDR range of a proxy whose X-Forwarded-For is trusted."}),
		parseInto(&s.MetricsListen, parseOptionalHostPort, &cli.StringFlag{Name: "metrics-listen", Category: endpointCategory,
			Usage: "`ADDRESS` on which to serve Prometheus metrics, at /metrics."}),
		&cli.DurationFlag{Name: "drain-delay", Destination: &s.DrainDelay, Category: endpointCategory,
			Validator: requireRange(0, 5*time.Minute),
			Usage:     "How long to continue serving, with /readyz failing, after a termination signal."},
	}
}

func parseOptionalHostPort(text string) (*HostPort, error) {
	address, err := parseHostPort(text)
	return &address, err
}

// parsePrefix accepts a CIDR range or a single IP address.
func parsePrefix(text string) (netip.Prefix, error) {
	if ip, err := netip.ParseAddr(text); err == nil {
		return ip.Prefix(ip.BitLen())
	}
	prefix, err := netip.ParsePrefix(text)
	if err != nil {
		return prefix, fmt.Errorf("%q is not an IP address or range; try 10.0.0.0/8", text)
	}
	return prefix, nil
}
