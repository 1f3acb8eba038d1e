package availability

import (
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/lookup"
)

// classifyRegistration converts the output of the registration stage to a result.
func classifyRegistration(registration registration, name domain.Name, entry *tld.Entry) (result Result) {
	switch response := registration.response; {
	case registration.errorKind == lookup.Unreadable && entry.OmitsNotFound:
		result = classifyWithoutLookup(name, entry)
	case registration.errorKind != "":
		reason := Reason("registry_" + registration.errorKind)
		result = Result{Status: Unknown, Reason: reason, FailedHosts: registration.failedHosts, RetryAfter: registration.retryAfter}
	case response.State == lookup.Registered:
		result = Result{Status: Taken, Phase: response.Record.Phase, Record: &response.Record, Aftermarket: classifyRecord(name, &response.Record)}
	case response.State == lookup.Reserved:
		result = Result{Status: Reserved, Reason: RegistryReserved}
	case response.State == lookup.NotFound:
		result = classifyNotFound(name, entry)
		if result.Status == Available && registration.caveat != "" {
			result.Status, result.Reason = Unconfirmed, registration.caveat
		}
	default:
		result = Result{Status: Unknown, Reason: RegistryUnreadable}
	}
	result.Source = registration.source
	return result
}

// classifyUndelegated returns the result for a name with no known delegation and no registry service.
func classifyUndelegated(delegation delegation, name domain.Name, entry *tld.Entry) Result {
	if delegation.err != nil {
		return Result{Status: Unknown, Source: lookup.DNS, Reason: DNSFailed, FailedHosts: []string{"the DNS resolver"}}
	}
	result := classifyWithoutLookup(name, entry)
	result.Source = lookup.DNS
	return result
}

// classifyWithoutLookup applies the TLD's policy to a name that its registry cannot report as not found.
func classifyWithoutLookup(name domain.Name, entry *tld.Entry) Result {
	result := classifyNotFound(name, entry)
	if result.Status != Reserved && result.Reason != UnlistedSuffix {
		result.Status, result.Reason = Unconfirmed, NoLookup
	}
	return result
}
