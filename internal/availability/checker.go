// Package availability determines whether a domain name can be registered. Its
// invariant: [Available] requires an explicit "not found" from a registry
// service that has passed its canary query, or a registrar's definitive offer.
//
// A name passes through these stages in order, and never returns to an earlier one:
//
//	zone.go          the zone index, if the operator has one
//	cache.go         the in-process cache, then the shared cache
//	delegation.go    DNS
//	registrar.go     a registrar's batch check, if the operator enables one
//	registration.go  RDAP or WHOIS, with routing.go, spread.go, permit.go, query.go and canary.go
//	classify.go      the response and the TLD's policy (policy.go) give a [Result]
//
// pipeline.go connects the stages, and record.go adds the details of a taken name.
// batch.go and list.go run it for many names,
// and screen.go runs the zone and DNS stages alone.
package availability

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"namebeta-mcp/internal/availability/scheduler"
	"namebeta-mcp/internal/cache"
	"namebeta-mcp/internal/config"
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/lookup"
	"namebeta-mcp/internal/lookup/zoneindex"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/store"
)

// Sources are the upstream clients of a [Checker].
type Sources struct {
	DNS         DelegationResolver
	RDAP, WHOIS Registry
	Connections Preconnector   // optional
	Registrars  Registrars     // optional
	Zones       *zoneindex.Set // optional
}

// An Observer receives a [Checker]'s metrics, which never include a domain name.
type Observer interface {
	// ObserveCacheReads reports the in-process cache hits and misses of one batch.
	ObserveCacheReads(hitCount, missCount int)
	// ObserveQuery reports one registry query. errorKind is empty on success.
	ObserveQuery(protocol lookup.Protocol, host string, errorKind lookup.ErrorKind, elapsed time.Duration)
	// ObservePermit reports whether the budget of host allowed a query in time.
	ObservePermit(protocol lookup.Protocol, host string, isGranted bool)
	// ObservePause reports that host gets no query before until.
	ObservePause(protocol lookup.Protocol, host, cause string, until time.Time)
}

// Options configure a [Checker].
type Options struct {
	// Deadline bounds one call. Zero means [config.DefaultDeadline].
	Deadline time.Duration
	// TakenTTL is the age at which a cached [Taken] result becomes stale. Zero means [config.DefaultTakenTTL].
	TakenTTL time.Duration
	// Shared holds results for all replicas. Nil means a single process.
	Shared store.Store
	// Budgets holds each registry host's rate limit and pause, for all processes that share an address. Nil means this process only.
	Budgets store.Store
	// RateLimitPerName keys rate limits and circuit breakers by name as well as by host,
	// so that a simulated fault affects no other name. Never set it for real registries.
	RateLimitPerName bool
	// Sellers shows that a TLD has gone on sale. Nil means that no price list is loaded.
	Sellers Sellers
	// Observer may be nil.
	Observer Observer
	// Logger receives registry failures. Nil discards them.
	Logger *slog.Logger
}

// CheckOptions apply to one call.
type CheckOptions struct {
	// Account selects the queue at each registry and the cache entries.
	Account string
	// Fresh bypasses the zone index and the cache.
	Fresh bool
	// AlwaysDefers defers a name whose permit is far away even if the call has no other
	// result. It is for a caller that combines the results of many calls.
	AlwaysDefers bool
	// Details adds the Record and the Listing of a [Taken] name, at the cost of a registry query.
	Details bool
}

// A Checker determines the [Status] of names. It is safe for concurrent use.
type Checker struct {
	tlds    *tld.Table
	sources Sources
	options Options

	results          *resultCache
	refusals         *cache.Cache[cacheKey, *price.RegistrarQuote]
	lookups          cache.SingleFlight[Result]
	canaries         canaryStates
	whoisProbes      *cache.LoadingCache[bool]      // true if the network blocks port 43
	longRetryAfters  *cache.Cache[string, struct{}] // a set of scheduler host names
	spreadExclusions *cache.Cache[string, struct{}] // a set of canary keys
	scheduler        *scheduler.Scheduler
	breaker          *scheduler.Breaker
}

// NewChecker returns a Checker with empty caches. It sends no query.
func NewChecker(tlds *tld.Table, sources Sources, options Options) *Checker {
	options.Deadline = cmp.Or(options.Deadline, config.DefaultDeadline)
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	c := &Checker{
		tlds:             tlds,
		sources:          sources,
		options:          options,
		results:          newResultCache(cmp.Or(options.TakenTTL, config.DefaultTakenTTL), options.Shared),
		refusals:         cache.New[cacheKey, *price.RegistrarQuote](maxCachedRefusals),
		whoisProbes:      cache.NewLoadingCache[bool](1, whoisProbeTimeout),
		longRetryAfters:  cache.New[string, struct{}](maxServices),
		spreadExclusions: cache.New[string, struct{}](maxServices),
		breaker:          scheduler.NewBreaker(),
	}
	c.scheduler = scheduler.New(scheduler.Options{Store: options.Budgets, StoreTimeout: options.Deadline / 8, OnPause: c.reportPause})
	return c
}

// Deadline returns the time limit of one call.
func (c *Checker) Deadline() time.Duration { return c.options.Deadline }

// Check returns the result for one name.
func (c *Checker) Check(ctx context.Context, name domain.Name, options CheckOptions) Result {
	return c.CheckAll(ctx, []domain.Name{name}, options)[0]
}

// CheckAll checks names concurrently, and returns their results in order within
// [Options.Deadline]. A name whose lookup has not completed by then is [Unknown].
func (c *Checker) CheckAll(ctx context.Context, names []domain.Name, options CheckOptions) []Result {
	return c.checkBatch(ctx, names, checkRequest{CheckOptions: options, timeout: c.options.Deadline, maxAttempts: 2})
}
