package price

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"namebeta-mcp/internal/domain"
)

const (
	// checkTimeout bounds the wait for one registrar: the collection of a batch, and its request.
	checkTimeout = 3 * time.Second

	// After maxFailureDuration without a response, a registrar gets no check for checkSuspension.
	maxFailureDuration = time.Second
	checkSuspension    = 30 * time.Second
)

// A BatchChecker queries a registrar for up to Source.MaxBatchSize names in one
// request, which discloses the names to it. It returns one Quote for each request,
// in order: the zero Quote if the registrar says nothing about that name.
type BatchChecker interface {
	CheckNames(ctx context.Context, requests []QuoteRequest) ([]Quote, error)
}

// Availability is whether a registrar would accept a new registration of a name.
type Availability int

// The availabilities.
const (
	Undetermined   Availability = iota // the registrar does not sell the suffix, or did not query its registry
	Registrable                        // definitive, and not a resale
	NotRegistrable                     // taken, reserved, against the registry's rules, or a registrar's error
)

// A checkSource is a source that Options.RegistrarChecks names, with its circuit breaker.
type checkSource struct {
	*sourceState

	mutex          sync.Mutex
	failingSince   time.Time // zero if the last check succeeded
	suspendedUntil time.Time
}

// selectCheckSources returns the sources with the given IDs that have a BatchChecker, in that order.
func selectCheckSources(sources []*sourceState, ids []string) (selected []*checkSource) {
	for _, id := range ids {
		if i := slices.IndexFunc(sources, func(s *sourceState) bool { return s.ID == id && s.BatchChecker != nil }); i >= 0 {
			selected = append(selected, &checkSource{sourceState: sources[i]})
		}
	}
	return selected
}

// HasRegistrarChecks reports whether [Catalog.CheckName] has a registrar to query.
func (c *Catalog) HasRegistrarChecks() bool { return len(c.checkSources) > 0 }

// CheckName queries the registrars of Options.RegistrarChecks, in order, and returns the first
// quote that is [Registrable] or [NotRegistrable]. Without one, it returns a quote that
// has only a tier, or nil. It skips a registrar that fails or has no budget left for account.
func (c *Catalog) CheckName(ctx context.Context, name domain.Name, account string) (quote *RegistrarQuote) {
	request := c.newQuoteRequest(name)
	for _, source := range c.checkSources {
		if ctx.Err() != nil || source.isSuspended() || !source.maySellSuffix(request) {
			continue
		}
		response := source.checkName(ctx, request, account)
		if source.recordOutcome(response.err) {
			c.logger.Warn("registrar checks suspended", "registrar", source.ID, "duration", checkSuspension, "err", response.err)
		}
		if response.quote.Availability != Undetermined {
			return source.quotes.toRegistrarQuote(response)
		}
		if response.quote.Tier == TierPremium {
			quote = source.quotes.toRegistrarQuote(response)
		}
	}
	return quote
}

// A CheckProbe is one registrar's response to [Catalog.ProbeChecks].
type CheckProbe struct {
	ID           string
	Availability Availability
	Err          error
}

// ProbeChecks queries every registrar of Options.RegistrarChecks for name.
func (c *Catalog) ProbeChecks(ctx context.Context, name domain.Name) []CheckProbe {
	probes := make([]CheckProbe, len(c.checkSources))
	var group sync.WaitGroup
	for i, source := range c.checkSources {
		group.Go(func() {
			response := source.checkName(ctx, c.newQuoteRequest(name), "")
			probes[i] = CheckProbe{source.ID, response.quote.Availability, response.err}
		})
	}
	group.Wait()
	return probes
}

// newQuoteRequest returns the request for name, whose TLD must exist.
func (c *Catalog) newQuoteRequest(name domain.Name) QuoteRequest {
	policy, _ := c.tlds.Lookup(name.Suffix())
	return QuoteRequest{Name: name, Generic: policy.Generic, MinYears: max(1, policy.MinYears)}
}

func (s *checkSource) checkName(ctx context.Context, request QuoteRequest, account string) quoteResponse {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	return s.quotes.batcher.checkName(ctx, request, account)
}

// maySellSuffix returns false if the registrar's price list is loaded and lacks the
// suffix. Some registrars report every name under such a suffix as unavailable.
func (s *checkSource) maySellSuffix(request QuoteRequest) bool {
	if s.list == nil || request.MinYears > 1 { // a list of one-year prices omits such a suffix
		return true
	}
	list, err := s.list.getSnapshot(time.Now())
	return err != nil || list.Rows[request.Name.Suffix()].hasPrices()
}

func (s *checkSource) isSuspended() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return time.Now().Before(s.suspendedUntil)
}

// recordOutcome reports whether err suspends the source. Failures are measured in time,
// not counted, because one failed request fails every name of its batch at once.
func (s *checkSource) recordOutcome(err error) (suspended bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	_, isThrottled := errors.AsType[*ThrottledError](err)
	switch now := time.Now(); {
	case err == nil:
		s.failingSince = time.Time{}
	case isThrottled || now.Before(s.suspendedUntil): // the budget already rejects checks without delay
	case s.failingSince.IsZero():
		s.failingSince = now
	case now.Sub(s.failingSince) >= maxFailureDuration:
		s.suspendedUntil = now.Add(checkSuspension)
		return true
	}
	return false
}
