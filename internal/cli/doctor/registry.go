package doctor

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"time"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/lookup"
)

// SampleSuffixes lists the suffixes whose registries are probed. Each has a different operator.
var SampleSuffixes = []string{"com", "org", "io", "dev", "xyz", "uk", "de"}

const (
	fixRDAP            = "Allow outbound HTTPS, or set HTTPS_PROXY. If other registries respond, this one may be down or have moved: see --tld-rules."
	fixWHOIS           = "Allow outbound TCP port 43, which no HTTP proxy carries. Many country codes can be checked only there."
	fixHostResolution  = "The system can't resolve the registry's host name. Check its DNS settings, which --resolver doesn't change."
	fixCertificates    = "Install the system's CA certificates, with your proxy's if it inspects TLS, and check the clock."
	fixThrottle        = "The registry rate-limits this address. Wait a minute; if it persists, set a slower [[host]] rate in --tld-rules."
	fixAccessDenied    = "The registry blocks this address, as some do for cloud hosts. Use another address, or another server in --tld-rules."
	fixInvalidResponse = "The server's responses are invalid, or a proxy intercepts them. Replace or disable it in --tld-rules."
)

// A service is one server of a registry.
type service struct {
	protocol, host string
	client         availability.Registry
	fixConnection  string
}

func (d Dependencies) checkRegistry(ctx context.Context, entry *tld.Entry, getPauses pauseLister) []Finding {
	var services []service
	if base, err := url.Parse(entry.RDAP); err == nil && base.Host != "" {
		services = append(services, service{"RDAP", base.Host, d.RDAP, fixRDAP})
	}
	if entry.WHOIS != "" {
		services = append(services, service{"WHOIS", entry.WHOIS, d.WHOIS, fixWHOIS})
	}
	return downgradeRedundantFailures(mapConcurrently(services, func(s service) Finding {
		check, start := s.protocol+" ."+entry.Suffix, time.Now()
		if isPaused(getPauses, s) {
			return Finding{check, Failed, s.host + " was not queried, because it is paused", fixPause}
		}
		if err := s.probe(ctx, entry); err != nil {
			return Finding{check, Failed, s.host + ": " + err.Error(), s.suggestFix(err)}
		}
		return Finding{check, OK, s.host + " distinguished a registered name from an unregistered one in " + formatElapsed(start), ""}
	}))
}

// probe queries a registered name and then an unregistered one, sequentially.
func (s service) probe(ctx context.Context, entry *tld.Entry) error {
	var err error
	for _, canaryName := range entry.ListCanaryNames(entry.Suffix) {
		// A registry may have a nonstandard record of its own name, or none: try the next canary.
		err = s.verifyState(ctx, entry, canaryName, true)
		if lookupErr, ok := errors.AsType[*lookup.Error](err); err == nil || ok && lookupErr.Kind != lookup.Unreadable {
			break
		}
	}
	if err != nil {
		return err
	}
	return s.verifyState(ctx, entry, generateRandomName(entry.Suffix), false)
}

func (s service) verifyState(ctx context.Context, entry *tld.Entry, name string, exists bool) error {
	n, err := domain.Parse(name)
	if err != nil {
		return fmt.Errorf("canary name %q: %w", name, err)
	}
	response, err := s.client.Lookup(ctx, n, entry)
	if err == nil && exists == (response.State == lookup.NotFound) {
		return fmt.Errorf("reported that %s is %s", n, response.State)
	}
	return err
}

func (s service) suggestFix(err error) string {
	lookupErr, failed := errors.AsType[*lookup.Error](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, unresolved := errors.AsType[*net.DNSError](err)
	switch {
	case !failed, lookupErr.Kind == lookup.Unreadable:
		return fixInvalidResponse
	case lookupErr.Kind == lookup.Throttled:
		return fixThrottle
	case lookupErr.Kind == lookup.Refused:
		return fixAccessDenied
	case untrusted:
		return fixCertificates
	case unresolved:
		return fixHostResolution
	}
	return s.fixConnection
}
