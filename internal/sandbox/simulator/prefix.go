package simulator

import (
	"slices"
	"strings"
	"time"
)

// A Prefix selects the simulated behavior of the labels that start with it.
type Prefix string

// The prefixes.
const (
	Taken     Prefix = "taken-"
	Held      Prefix = "held-"
	Reserved  Prefix = "reserved-"
	Premium   Prefix = "premium-"
	Slow      Prefix = "slow-"
	Timeout   Prefix = "timeout-"
	Throttled Prefix = "throttled-"
	Garbled   Prefix = "garbled-"
	Flaky     Prefix = "flaky-"
)

// A PrefixBehavior describes the behavior of names with Prefix.
type PrefixBehavior struct {
	Prefix Prefix
	Text   string
}

// Prefixes lists every prefix with its behavior.
var Prefixes = []PrefixBehavior{
	{Taken, "Registered and delegated, with DNS records of every type"},
	{Held, "Registered but on hold, so missing from DNS"},
	{Reserved, "Reserved by the registry"},
	{Premium, "Available, but quoted at a premium price"},
	{Slow, "Available, but each source responds after one second"},
	{Timeout, "No source responds"},
	{Throttled, "Every source responds with a rate limit error"},
	{Garbled, "Every source responds with corrupt data"},
	{Flaky, "The first lookup fails at every source; the next reports it available"},
}

// The registration data of every registered name.
const (
	Registrar = "Fictional Names Ltd"
	Created   = "2001-02-03T04:05:06Z"
	Expires   = "2036-02-03T04:05:06Z"
)

var nameServers = []string{"ns1.fictional-names.example", "ns2.fictional-names.example"}

const slowDelay = time.Second

// matchPrefix returns the prefix that applies to host, and the domain whose label has it. The
// rightmost matching label applies, so www.taken-shop.com yields taken-shop.com.
func matchPrefix(host string) (Prefix, string) {
	labels := strings.Split(host, ".")
	for i, label := range slices.Backward(labels[:len(labels)-1]) {
		for _, f := range Prefixes {
			if strings.HasPrefix(label, string(f.Prefix)) {
				return f.Prefix, strings.Join(labels[i:], ".")
			}
		}
	}
	return "", host
}

func normalizeHost(host string) string { return strings.ToLower(strings.TrimSuffix(host, ".")) }
