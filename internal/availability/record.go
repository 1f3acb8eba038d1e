package availability

import (
	"context"
	"time"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/lookup"
	"namebeta-mcp/internal/lookup/aftermarket"
)

// resolveDetails runs the stages of resolveStatus, then adds the record and the listing of a [Taken] name.
func (c *Checker) resolveDetails(ctx context.Context, name domain.Name, entry *tld.Entry, request checkRequest) Result {
	status := c.resolveStatus(ctx, name, entry, request)
	if status.Status != Taken {
		return status
	}
	listings := make(chan *aftermarket.Listing, 1)
	go func() { listings <- c.LookupListing(ctx, name, status) }()

	result := status
	request.needsRecord = true
	if result.Record == nil && hasService(entry) {
		result = c.fetchRecord(ctx, name, entry, request, status)
	}
	if result.Record != nil {
		c.completeRecord(ctx, name, entry, request, &result)
		result.Record.DropWindow = result.Record.EstimateDropWindow(entry.GetDropTimeline(), time.Now())
	}
	if result.Listing = <-listings; result.Listing == nil || result.Phase != "" {
		result.Listing = result.Aftermarket.BuildListing(name)
	}
	result.HasDetails = true
	return result
}

// fetchRecord queries the registry for a name whose result is delegated. The
// delegation overrides every registry response other than a record.
func (c *Checker) fetchRecord(ctx context.Context, name domain.Name, entry *tld.Entry, request checkRequest, delegated Result) Result {
	registration := c.queryRegistration(ctx, name, entry, request, false)
	if registration.response.State == lookup.NotFound && registration.caveat == "" {
		for _, service := range c.listServices(entry) {
			if service.protocol == registration.source && delegated.Source == lookup.DNS {
				c.withdrawCanaryPass(service, "the registry denied a name that DNS delegates")
			}
		}
		// If the service now fails its canary query, the next one may have the record.
		registration = c.queryRegistration(ctx, name, entry, request, true)
	}
	result := classifyRegistration(registration, name, entry)
	if result.Status != Taken {
		delegated.copyFailure(result)
		return delegated
	}
	if result.Phase == "" {
		result.Aftermarket = aftermarket.Merge(result.Aftermarket, delegated.Aftermarket)
	}
	return result
}

// completeRecord queries WHOIS for the dates of a record from RDAP that has no expiry date.
func (c *Checker) completeRecord(ctx context.Context, name domain.Name, entry *tld.Entry, request checkRequest, result *Result) {
	// Where no expiry date is published, WHOIS may still give a lapsing name's release date.
	lacksDates := result.Record.Expires.IsZero() && (!entry.OmitsExpiry || result.Record.IsLapsing(time.Now()))
	if !lacksDates || result.Source != lookup.RDAP || entry.WHOIS == "" || c.isWHOISKnownBlocked() {
		return
	}
	whoisOnly := *entry
	whoisOnly.RDAP = ""
	registration := c.queryRegistration(ctx, name, &whoisOnly, request, false)
	result.Record.FillFrom(registration.response.Record)
	result.copyFailure(classifyRegistration(registration, name, entry))
}

// copyFailure records why the Record of r is missing or incomplete, if other is [Unknown].
func (r *Result) copyFailure(other Result) {
	if other.Status == Unknown {
		r.Reason, r.FailedHosts, r.RetryAfter = other.Reason, other.FailedHosts, other.RetryAfter
	}
}
