package doctor

import (
	"context"
	"strings"
	"time"

	"namebeta-mcp/internal/lookup/dns"
)

const (
	fixResolver  = "Check the system's DNS settings and that port 53 is open to the resolver, or name another with --resolver."
	fixRewrite   = "Use --resolver to name one that doesn't rewrite NXDOMAIN. Availability checks compensate, but lookup_dns shows its synthesized records."
	fixDirectDNS = "Allow outbound UDP and TCP port 53 if you can. Without it, names whose name servers are unreachable take longer."
)

// checkResolvers queries each resolver separately, since failover would mask a failure.
func (d Dependencies) checkResolvers(ctx context.Context) []Finding {
	addresses, err := d.DNS.ListResolvers(ctx)
	if err != nil {
		return []Finding{{"Resolver", Failed, formatFirstError(err), fixResolver}}
	}
	return downgradeRedundantFailures(mapConcurrently(addresses, func(address string) Finding { return checkResolver(ctx, address) }))
}

func checkResolver(ctx context.Context, address string) Finding {
	check, start := "Resolver "+address, time.Now()
	resolver := dns.New(dns.Options{Resolvers: []string{address}})
	known, err := resolver.LookupRecords(ctx, "com", "NS")
	if err != nil {
		return Finding{check, Failed, formatFirstError(err), fixResolver}
	}
	if len(known.Records) == 0 {
		return Finding{check, Failed, "returned no name servers for .com, so it doesn't resolve public names", fixResolver}
	}
	elapsed := formatElapsed(start)
	switch unknown, err := resolver.LookupRecords(ctx, generateRandomName("com"), "A"); {
	case err != nil:
		return Finding{check, Failed, formatFirstError(err), fixResolver}
	case len(unknown.Records) > 0:
		return Finding{check, Warning, "synthesizes an address for a name that doesn't exist", fixRewrite}
	}
	return Finding{check, OK, "responded in " + elapsed + ", and doesn't rewrite NXDOMAIN", ""}
}

// checkDirectDNS queries the name servers of .com directly, as a check does when the resolver stalls.
func (d Dependencies) checkDirectDNS(ctx context.Context) []Finding {
	const check = "Direct DNS"
	servers, err := d.DNS.LookupZoneServers(ctx, "com")
	if err != nil {
		return []Finding{{check, Warning, "skipped: the resolver did not return the name servers of .com", fixResolver}}
	}
	start := time.Now()
	if _, err := dns.New(dns.Options{Resolvers: servers}).LookupRecords(ctx, generateRandomName("com"), "NS"); err != nil {
		return []Finding{{check, Warning, formatFirstError(err), fixDirectDNS}}
	}
	return []Finding{{check, OK, "a server of .com responded in " + formatElapsed(start), ""}}
}

// formatFirstError returns the first line of err. Each further line is the error of a retry.
func formatFirstError(err error) string {
	first, _, _ := strings.Cut(err.Error(), "\n")
	return first
}
