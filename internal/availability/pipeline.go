package availability

import (
	"context"
	"fmt"
	"runtime/debug"
	"strconv"
	"time"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/lookup"
)

// A checkRequest holds the parameters that all names of one call share.
type checkRequest struct {
	CheckOptions
	timeout     time.Duration
	maxAttempts int  // per registry service, while it throttles
	needsRecord bool // the name is known to be taken, and the query is for its record

	waitsForPermit bool // until timeout, instead of for maxPermitWait
	isBulk         bool // the registry is queried only after DNS, to minimize registry queries

	canaryNotBefore time.Time // the earliest start of a canary query whose pass is accepted
}

// lookupDeduplicated runs the stages that follow the cache, or joins the account's
// identical lookup that is in flight, and caches the result.
func (c *Checker) lookupDeduplicated(ctx context.Context, name domain.Name, request checkRequest) Result {
	entry, ok := c.lookupEntry(name.Suffix())
	if !ok {
		return NewInvalidResult(ErrUnknownTLD) // the TLD left the root zone after name was parsed
	}
	// A lookup that another account joined would end early, and so reveal the name to it.
	key, resolve := name.ASCII()+" "+strconv.Quote(request.Account), c.resolveStatus
	if request.Details {
		key, resolve = key+" details", c.resolveDetails
	}
	if request.waitsForPermit {
		key += " waiting" // a caller that does not wait must not join it
	}
	// The lookup times out just before its callers do, so that they learn which upstream failed.
	result, err := c.lookups.Start(ctx, key, request.timeout*97/100, func(ctx context.Context) (Result, error) {
		result := resolve(ctx, name, entry, request)
		result.CheckedAt = time.Now()
		return result, nil
	})(ctx)
	if err != nil {
		hosts := []string{"the ." + name.Suffix() + " registry"}
		return Result{Status: Unknown, Source: lookup.DNS, CheckedAt: time.Now(), Reason: RegistryTimeout, FailedHosts: hosts}
	}
	c.results.put(ctx, name, request.Account, result)
	return result
}

// resolveStatus runs the stages in sequence. Each returns a result or passes the name on.
func (c *Checker) resolveStatus(ctx context.Context, name domain.Name, entry *tld.Entry, request checkRequest) Result {
	awaitRegistration := c.startRegistration(ctx, name, entry, request)
	delegation := c.lookupDelegation(ctx, name, entry)
	if delegation.exists {
		return newTakenResult(delegation)
	}
	check := c.checkAtRegistrar(ctx, name, request.Account)
	if check.isRegistrable() {
		return check.toAvailableResult(entry)
	}
	if !hasService(entry) {
		return markUndelegated(check.amendResult(classifyUndelegated(delegation, name, entry)), delegation)
	}
	// A name on hold is registered but absent from its zone, so NXDOMAIN
	// does not prove availability (RFC 5731, section 2.3).
	registration := awaitRegistration(delegation)
	return markUndelegated(check.amendResult(classifyRegistration(registration, name, entry)), delegation)
}

// recoverPanic, when deferred, converts a panic in an upstream client to *err.
// Lookups run in their own goroutines, outside any handler's recovery.
func (c *Checker) recoverPanic(err *error) {
	if value := recover(); value != nil {
		// Log only the type: value may quote the response, which contains the name.
		c.options.Logger.Error("lookup panicked", "type", fmt.Sprintf("%T", value), "stack", string(debug.Stack()))
		*err = &lookup.Error{Kind: lookup.Unreadable}
	}
}
