// Package doctor checks each dependency of the server, and suggests fixes.
package doctor

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/config"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/lookup/dns"
	"namebeta-mcp/internal/lookup/zoneindex"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/store"
)

// checkTimeout bounds each check except checkPrices, whose catalog has its own timeout, and checkZones.
const checkTimeout = 10 * time.Second

// A Severity classifies a finding.
type Severity string

// The severities.
const (
	OK      Severity = "ok"
	Warning Severity = "warning" // a fallback exists, or the impact is minor
	Failed  Severity = "failed"  // some calls will fail
)

// A Finding is the state of one upstream.
type Finding struct {
	Check    string   `json:"check"`
	Severity Severity `json:"result"`
	Detail   string   `json:"detail"`
	Fix      string   `json:"fix,omitempty"`
}

// A Report is every finding, in a fixed order.
type Report struct {
	Healthy  bool      `json:"healthy"` // nothing failed
	Findings []Finding `json:"checks"`
}

// Dependencies are what the checks examine.
type Dependencies struct {
	TLDs        *tld.Table
	DNS         *dns.Client
	RDAP, WHOIS availability.Registry
	Catalog     *price.Catalog
	Zones       *zoneindex.Set // may be nil

	// HTTP fetches IANA's files from IANAOrigin, such as [tld.IANA].
	HTTP       *http.Client
	IANAOrigin string

	// OpenStore opens the store that Storage names.
	Storage   config.Storage
	OpenStore func(context.Context, *slog.Logger) (store.Backend, error)

	// Budgets holds the registries' pauses if Storage names no Redis. Nil means none.
	Budgets store.Store
}

// A Check probes one upstream, or several redundant ones.
type Check func(context.Context) []Finding

// NewChecks returns every check of d.
func NewChecks(d Dependencies) []Check {
	checks := []Check{withTimeout(d.checkResolvers), withTimeout(d.checkDirectDNS)}
	getPauses := sync.OnceValues(d.listPauses)
	for _, suffix := range SampleSuffixes {
		// Looked up now, as the check of IANA's files may change the table.
		if entry, ok := d.TLDs.Lookup(suffix); ok {
			checks = append(checks, withTimeout(func(ctx context.Context) []Finding { return d.checkRegistry(ctx, entry, getPauses) }))
		}
	}
	return append(checks, checkPauses(getPauses), withTimeout(d.checkIANA), d.checkPrices, withTimeout(d.checkRegistrars), d.checkZones, withTimeout(d.checkStore))
}

// Run runs the checks concurrently. It calls done, from any goroutine, as each finishes.
func Run(ctx context.Context, checks []Check, done func()) Report {
	findings := mapConcurrently(checks, func(check Check) []Finding {
		defer done()
		return check(ctx)
	})
	all := slices.Concat(findings...)
	return Report{Healthy: !slices.ContainsFunc(all, func(f Finding) bool { return f.Severity == Failed }), Findings: all}
}

func withTimeout(check Check) Check {
	return func(ctx context.Context) []Finding {
		ctx, cancel := context.WithTimeout(ctx, checkTimeout)
		defer cancel()
		return check(ctx)
	}
}

func mapConcurrently[T, R any](items []T, transform func(T) R) []R {
	results := make([]R, len(items))
	var wg sync.WaitGroup
	for i, item := range items {
		wg.Go(func() { results[i] = transform(item) })
	}
	wg.Wait()
	return results
}

// downgradeRedundantFailures turns failures into warnings if any alternative works.
func downgradeRedundantFailures(alternatives []Finding) []Finding {
	if slices.ContainsFunc(alternatives, func(f Finding) bool { return f.Severity != Failed }) {
		for i := range alternatives {
			if alternatives[i].Severity == Failed {
				alternatives[i].Severity = Warning
			}
		}
	}
	return alternatives
}

// generateRandomName returns a name that is practically certain to be unregistered.
func generateRandomName(suffix string) string { return strings.ToLower(rand.Text()) + "." + suffix }

func formatElapsed(start time.Time) string {
	return fmt.Sprintf("%d ms", time.Since(start).Milliseconds())
}

func (d Dependencies) checkIANA(ctx context.Context) []Finding {
	const check = "IANA files"
	start := time.Now()
	if err := d.TLDs.Refresh(ctx, d.HTTP, d.IANAOrigin); err != nil {
		return []Finding{{check, Warning, err.Error(),
			"Allow HTTPS to " + d.IANAOrigin + ", or set HTTPS_PROXY. Until then the built-in table of TLDs is used, and becomes outdated."}}
	}
	return []Finding{{check, OK, "read the TLD list and the RDAP bootstrap in " + formatElapsed(start), ""}}
}
