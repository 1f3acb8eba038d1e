package availability

import (
	"context"
	"time"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/lookup"
	"namebeta-mcp/internal/lookup/aftermarket"
)

// dnsTimeout bounds the DNS lookup if a registry service can be queried instead.
const dnsTimeout = 1200 * time.Millisecond

// A DelegationResolver is the DNS client of a [Checker].
type DelegationResolver interface {
	// LookupDelegation returns the name servers to which name is delegated, if any.
	LookupDelegation(ctx context.Context, name domain.Name) ([]string, error)
	// ScreenDelegation is LookupDelegation under a limit for bulk work, with its own timeout.
	ScreenDelegation(ctx context.Context, name domain.Name) ([]string, error)
	// LookupTXT returns the text of each TXT record of host.
	LookupTXT(ctx context.Context, host string) ([]string, error)
}

// A delegation is the output of the delegation stage.
type delegation struct {
	exists bool
	class  aftermarket.Class
	err    error // if not nil, exists is false and proves nothing
}

// lookupDelegation determines whether name is delegated in its parent zone.
func (c *Checker) lookupDelegation(ctx context.Context, name domain.Name, entry *tld.Entry) delegation {
	if hasService(entry) {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, min(dnsTimeout, c.options.Deadline/3))
		defer cancel()
	}
	return c.queryDNS(ctx, name, c.sources.DNS.LookupDelegation)
}

func (c *Checker) queryDNS(ctx context.Context, name domain.Name, lookupNameServers func(context.Context, domain.Name) ([]string, error)) (result delegation) {
	defer c.recoverPanic(&result.err)
	nameServers, err := lookupNameServers(ctx, name)
	return delegation{exists: err == nil && len(nameServers) > 0, class: aftermarket.Classify(name.ASCII(), nameServers...), err: err}
}

// newTakenResult returns the result for a delegation that exists.
func newTakenResult(delegation delegation) Result {
	return Result{Status: Taken, Source: lookup.DNS, Aftermarket: delegation.class}
}
