// Package simulatortest points the production program at simulated registries, using only its
// public flags and environment variables.
package simulatortest

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/sandbox/simulator"
)

// Options configure an [Environment].
type Options struct {
	// Fault injects faults, as in [simulator.Options]. It may be nil.
	Fault func(simulator.Query) simulator.Fault

	// Rate is the rate limit of the single registry. Zero means a limit that is never reached.
	Rate tld.Rate

	// Latency delays the registries' responses, as in [simulator.Options].
	Latency simulator.Latency

	// HasWHOIS gives WHOIS to the TLDs where it decides that a name is unregistered, such as .io.
	HasWHOIS bool
}

// An Environment is the simulators, and the settings that direct all queries to them.
type Environment struct {
	*simulator.Server

	// Flags are for a command that runs in the test's own process.
	Flags []string

	// Env is the equivalent of Flags, as the complete environment of a subprocess.
	Env []string
}

// Start starts simulators that stop with the test. Every TLD has RDAP, and prices are disabled.
func Start(t testing.TB, opts Options) *Environment {
	t.Helper()
	sim, err := simulator.Start(simulator.Options{Latency: opts.Latency, Fault: func(q simulator.Query) simulator.Fault {
		switch {
		case q.Protocol == simulator.DNS && !strings.Contains(q.Name, "."):
			// No flag changes the port of authoritative servers from 53, so the resolver names none.
			return simulator.Fault{Kind: simulator.FaultOutage}
		case opts.Fault != nil:
			return opts.Fault(q)
		}
		return simulator.Fault{}
	}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(sim.Close)
	proxy := httptest.NewServer(http.NotFoundHandler()) // keeps requests for IANA's files on loopback
	t.Cleanup(proxy.Close)

	var suffixes, whoisSuffixes []string
	for e := range tld.NewTable(tld.Options{}).All() {
		suffixes = append(suffixes, strconv.Quote(e.Suffix))
		if e.WHOISDecides {
			whoisSuffixes = append(whoisSuffixes, strconv.Quote(e.Suffix))
		}
	}
	var whoisRule string
	if opts.HasWHOIS {
		whoisRule = fmt.Sprintf("[[suffix]]\nnames = [%s]\nwhois = %q\nwhois_decides = true\n", strings.Join(whoisSuffixes, ","), sim.WHOISAddr)
	}
	home := t.TempDir()
	rules := filepath.Join(home, "rules.toml")
	rate := cmp.Or(opts.Rate, tld.Rate{Burst: 10_000, Interval: 10 * time.Microsecond})
	if err := os.WriteFile(rules, fmt.Appendf(nil, `
[[suffix]]
names = [%s]
rdap = %q
whois = ""
whois_decides = false
controls = ["taken-nic.com"]

%s
[[host]]
names = [%q, %q]
burst = %d
interval = %q
`, strings.Join(suffixes, ","), sim.RDAPURL, whoisRule, sim.HTTPAddr, sim.WHOISAddr, rate.Burst, rate.Interval), 0o600); err != nil {
		t.Fatal(err)
	}
	return &Environment{
		Server: sim,
		Flags:  []string{"--resolver", sim.DNSAddr, "--tld-rules", rules, "--prices-off", "all", "--data", home},
		Env: []string{
			"NAMEBETA_RESOLVER=" + sim.DNSAddr, "NAMEBETA_TLD_RULES=" + rules, "NAMEBETA_PRICES_OFF=all",
			"HOME=" + home, "HTTPS_PROXY=" + proxy.URL,
		},
	}
}
