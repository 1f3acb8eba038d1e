package rdap

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/httpx"
	"namebeta-mcp/internal/lookup"
)

// An httpResponse is a fully read response, after redirects.
type httpResponse struct {
	status            int
	header            http.Header
	body              []byte
	crossHostRedirect bool // the response came from a host other than the registry's
}

func (r httpResponse) parse(name domain.Name, entry *tld.Entry) (lookup.Response, error) {
	errorKind := lookup.Refused
	switch {
	case r.status == http.StatusOK:
		return r.parseRegistration(name)
	case r.status == http.StatusNotFound:
		return r.parseNotFound(entry)
	case r.status == http.StatusUnauthorized && entry.HasQuirk(tld.TakenOn401) && !r.crossHostRedirect:
		return lookup.Response{State: lookup.Registered}, nil
	case r.status == http.StatusTooManyRequests:
		errorKind = lookup.Throttled
	case r.status >= http.StatusInternalServerError:
		errorKind = lookup.Unreachable
	case r.status < http.StatusBadRequest:
		errorKind = lookup.Unreadable
	}
	if r.crossHostRedirect { // another host's failure must not pause the registry
		return lookup.Response{}, lookup.NewUnreadableError("HTTP %d after a redirect to another host", r.status)
	}
	retryAfter := httpx.ParseRetryAfter(r.header, lookup.MaxRetryAfter)
	return lookup.Response{}, &lookup.Error{Kind: errorKind, RetryAfter: retryAfter, HTTPStatus: r.status, Cause: fmt.Errorf("HTTP %d", r.status)}
}

// parseRegistration classifies a 200, which some registries also send for a reserved name.
func (r httpResponse) parseRegistration(name domain.Name) (lookup.Response, error) {
	var object domainObject
	if !decodeJSON(r.body, &object) {
		return lookup.Response{}, lookup.NewUnreadableError("HTTP 200 body is not JSON")
	}
	record := object.toRecord(name.TLD())
	// Registro.br gives the state of a lapsed name only in this header, as "state;date=...".
	state, _, _ := strings.Cut(r.header.Get("Nicbr-Resource"), ";")
	record.AddStatuses(state)

	isMatch, isAnonymous := object.matchesName(name), object.LDHName+object.UnicodeName == ""
	hasRegistration := !record.Created.IsZero() || !record.Expires.IsZero() || len(record.NameServers) > 0
	switch {
	case (isMatch || isAnonymous) && !hasRegistration && object.indicatesReserved(),
		isMatch && len(record.NameServers) == 0 && slices.Contains(record.Statuses, lookup.StatusReserved):
		return lookup.Response{State: lookup.Reserved}, nil
	case isMatch, isAnonymous && state != "" && record.Phase != "":
		return lookup.Response{State: lookup.Registered, Record: record}, nil
	}
	return lookup.Response{}, lookup.NewUnreadableError("HTTP 200 body is not the domain object of the queried name")
}
