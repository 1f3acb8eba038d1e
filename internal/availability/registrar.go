package availability

import (
	"context"
	"slices"
	"time"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/lookup"
	"namebeta-mcp/internal/price"
)

// Registrar is the Source of a result that a registrar's live check decided.
const Registrar lookup.Protocol = "registrar"

const (
	refusalTTL        = 24 * time.Hour
	maxCachedRefusals = 20_000
)

// registryOnlySuffixes have no premium names, and a registry with ample capacity.
var registryOnlySuffixes = []string{"com", "net"}

// Registrars checks names at registrars, and keeps each account's premium quotes. [price.Catalog] implements it.
type Registrars interface {
	HasRegistrarChecks() bool
	CheckName(ctx context.Context, name domain.Name, account string) *price.RegistrarQuote
	FindPremiumQuote(name domain.Name, account string) *price.RegistrarQuote
	SyncPremiumQuote(ctx context.Context, name domain.Name, account string, quote *price.RegistrarQuote)
}

// A registrarCheck is the output of the registrar stage.
type registrarCheck struct {
	quote *price.RegistrarQuote // nil if no registrar was queried, or none responded
}

// prefersRegistrar reports whether a registrar is queried before the registry of name.
func (c *Checker) prefersRegistrar(name domain.Name) bool {
	return c.sources.Registrars != nil && c.sources.Registrars.HasRegistrarChecks() && !slices.Contains(registryOnlySuffixes, name.Suffix())
}

// checkAtRegistrar queries the registrars for a name that DNS did not find. It
// skips a name that the policy reserves, which no response would change, and
// one under an unknown suffix, which a registrar may reduce to another name.
func (c *Checker) checkAtRegistrar(ctx context.Context, name domain.Name, account string) registrarCheck {
	if !c.prefersRegistrar(name) || name.HasUnknownSuffix() || c.ClassifyUnregistered(name).Status == Reserved {
		return registrarCheck{}
	}
	ctx, cancel := context.WithTimeout(ctx, c.options.Deadline/2) // the other half remains for the registry
	defer cancel()
	return registrarCheck{c.applyLastRefusal(cacheKey{name.ASCII(), account}, c.sources.Registrars.CheckName(ctx, name, account))}
}

// applyLastRefusal returns quote or, if that is not definitive, the refusal that the account last
// received. Otherwise a withheld name would become [Available] whenever the registrar fails.
func (c *Checker) applyLastRefusal(key cacheKey, quote *price.RegistrarQuote) *price.RegistrarQuote {
	switch {
	case quote == nil || quote.Availability == price.Undetermined:
		if refusal, ok := c.refusals.Get(key, time.Now()); ok {
			return refusal
		}
	case quote.Availability == price.NotRegistrable:
		c.refusals.Put(key, quote, time.Now().Add(refusalTTL))
	default:
		c.refusals.Delete(key)
	}
	return quote
}

// isRegistrable reports whether a registrar would accept a new registration of the name.
func (r registrarCheck) isRegistrable() bool {
	return r.quote != nil && r.quote.Availability == price.Registrable
}

// toAvailableResult returns the result for a check that is registrable.
func (r registrarCheck) toAvailableResult(entry *tld.Entry) Result {
	return Result{Status: Available, Source: Registrar, Restriction: entry.Restriction, Quote: r.quote}
}

// amendResult applies a check that is not registrable to the result of the later stages.
// A registrar's refusal is ambiguous, so it only excludes [Available].
func (r registrarCheck) amendResult(result Result) Result {
	switch {
	case r.quote == nil || result.Status == Taken || result.Status == Reserved:
	case r.quote.Availability != price.NotRegistrable:
		result.Quote = r.quote
	case result.Status == Available || result.Status == Unconfirmed:
		result.Status, result.Reason = Unconfirmed, RegistrarRefused
	}
	return result
}

// syncPremiumQuote records that account receives result.
func (c *Checker) syncPremiumQuote(ctx context.Context, name domain.Name, account string, result Result) {
	if c.canHavePrice(result) {
		c.sources.Registrars.SyncPremiumQuote(ctx, name, account, result.Quote)
	}
}

// attachPremiumQuotes sets the Quote of each result whose name account knows to be premium.
func (c *Checker) attachPremiumQuotes(names []domain.Name, account string, results []Result) {
	for i, name := range names {
		if !c.canHavePrice(results[i]) {
			continue
		}
		if quote := c.sources.Registrars.FindPremiumQuote(name, account); quote != nil {
			results[i].Quote = quote
		}
	}
}

func (c *Checker) canHavePrice(result Result) bool {
	return c.sources.Registrars != nil && (result.Status == Available || result.Status == Unconfirmed)
}
