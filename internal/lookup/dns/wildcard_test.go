package dns

import (
	"testing"

	"github.com/miekg/dns"

	"namebeta-mcp/internal/domain"
)

func TestFailedWildcardProbeIsNotDelegation(t *testing.T) {
	failProbe := func(m *dns.Msg, host string, tcp bool) bool {
		if host == "free.co.uk." {
			return respondWithRecords("%s NS ns.parking.example.")(m, host, tcp)
		}
		return respondWithRcode(dns.RcodeServerFailure)(m, host, tcp)
	}
	name, _ := domain.Parse("free.co.uk")

	servers, err := newTestClient(t, failProbe, dropQuery).LookupDelegation(t.Context(), name)

	if err == nil || len(servers) > 0 {
		t.Errorf("LookupDelegation(%s) = %q, %v; expected an error", name, servers, err)
	}
}
