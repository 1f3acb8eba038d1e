package doctor

import (
	"context"
	"time"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/price"
)

const (
	recommendRegistrarChecks = "For a hosted server, set --registrar-check: a registrar checks 20 to 200 names a request, and knows reserved and premium names. " +
		"It sees the names, and its terms apply: Name.com's API is for resellers, and Vercel forbids service-bureau use. docs/registrar-checks.md has each registrar's terms."
	fixRegistrarCheck = "Check the registrar's credentials and its account's API access, or remove it from --registrar-check. Until then the registries are queried."
)

// checkRegistrars expects each registrar of --registrar-check to offer a random .org name.
func (d Dependencies) checkRegistrars(ctx context.Context) (findings []Finding) {
	name, _ := domain.Parse(generateRandomName("org")) // always valid
	start := time.Now()
	for _, probe := range d.Catalog.ProbeChecks(ctx, name) {
		finding := Finding{"Registrar check " + probe.ID, Warning, "did not confirm an unregistered .org name", fixRegistrarCheck}
		if probe.Err != nil {
			finding.Detail = probe.Err.Error()
		} else if probe.Availability == price.Registrable {
			finding.Severity, finding.Detail, finding.Fix = OK, "confirmed an unregistered name within "+formatElapsed(start), ""
		}
		findings = append(findings, finding)
	}
	if len(findings) == 0 {
		return []Finding{{"Registrar checks", OK, "off; recommended for a hosted server", recommendRegistrarChecks}}
	}
	return findings
}
