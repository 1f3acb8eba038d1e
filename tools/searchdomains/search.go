package searchdomains

import (
	"context"
	"fmt"
	"slices"
	"sync"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/mcpserver"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/tools/checkavailability"
	"namebeta-mcp/tools/internal/pricing"
)

// progressInterval is the number of screened candidates between two progress notifications.
const progressInterval = 100

// A search is the state of one call.
type search struct {
	searcher
	plan
	query price.Query
	limit int
}

func (s searcher) searchDomains(ctx context.Context, in Input) (Output, error) {
	if in.Name == "" && len(in.Names) == 0 {
		return Output{}, mcpserver.NewArgumentError("name", "Either name or names is required")
	}
	var priceLoad sync.WaitGroup
	priceLoad.Go(func() { s.prices.WaitUntilLoaded(ctx) })
	if in.MaxPrice > 0 || in.MaxRenewal > 0 {
		priceLoad.Wait() // the price filter precedes the lookups
	}
	query, err := s.parseQuery(in)
	if err != nil {
		return Output{}, err
	}
	call := search{searcher: s, plan: s.planCandidates(in, query), query: query, limit: in.Limit}
	if err := call.validatePlan(); err != nil {
		return Output{}, err
	}

	lookupCtx, cancel := context.WithTimeout(ctx, s.checker.Deadline())
	defer cancel()
	call.screenCandidates(lookupCtx)
	call.confirmCandidates(lookupCtx)
	if err := call.joinFailures(); err != nil {
		return Output{}, err
	}
	priceLoad.Wait()
	return call.buildOutput(checkavailability.NewPricer(s.prices, query), in.OnlyAvailable), nil
}

func (s searcher) parseQuery(in Input) (price.Query, error) {
	currency, err := pricing.ParseCurrency(s.prices, in.Currency)
	return price.Query{Currency: currency, MaxRegister: in.MaxPrice, MaxRenew: in.MaxRenewal}, err
}

func hasPriceLimit(query price.Query) bool { return query.MaxRegister > 0 || query.MaxRenew > 0 }

// validatePlan rejects a search that has no candidates because its input is invalid. If filters
// removed them, the output says which.
func (s *search) validatePlan() error {
	isClosed := func(skipped Skipped) bool { return skipped.Reason == availability.ClosedSuffix }
	switch {
	case len(s.candidates) > 0, s.overPriceCount > 0:
		return nil
	case !s.hasValidName:
		return availability.NewInvalidInputError(s.parseErrs...)
	case slices.ContainsFunc(s.skipped, isClosed):
		return nil
	}
	return nberrors.New(nberrors.InvalidDomain, "")
}

// screenCandidates sets each candidate's result from DNS. It leaves most of the deadline to the
// registries, so the result of a candidate that it did not reach stays the zero value.
func (s *search) screenCandidates(ctx context.Context) {
	isReserved := func(c candidate) bool { return s.checker.ClassifyUnregistered(c.name).Status == availability.Reserved }
	if len(s.candidates) <= s.limit && !slices.ContainsFunc(s.candidates, isReserved) {
		// Every candidate will get a full check, which reads the cache and then DNS.
		s.reportProgress(ctx, len(s.candidates), fmt.Sprintf("Checking %d candidates", len(s.candidates)))
		return
	}
	screenCtx, cancel := context.WithTimeout(ctx, s.checker.Deadline()*2/5)
	defer cancel()
	names := make([]domain.Name, len(s.candidates))
	for i := range s.candidates {
		names[i] = s.candidates[i].name
	}
	screenedCount := 0
	s.checker.Screen(screenCtx, slices.All(names), func(i int, result availability.Result) {
		s.candidates[i].result = result
		if screenedCount++; screenedCount%progressInterval == 0 || screenedCount == len(names) {
			s.reportProgress(ctx, screenedCount, fmt.Sprintf("Screened %d of %d candidates", screenedCount, len(names)))
		}
	})
}

// reportProgress counts one step for each screened candidate, then one for each available name.
func (s *search) reportProgress(ctx context.Context, stepCount int, message string) {
	mcpserver.ReportProgress(ctx, stepCount, len(s.candidates)+min(s.limit, len(s.candidates)), message)
}

// joinFailures returns a retryable error if every lookup failed.
func (s *search) joinFailures() error {
	var results []availability.Result
	for _, c := range s.candidates {
		if c.result.Status != "" && c.result.Reason != availability.DNSOnly {
			results = append(results, c.result)
		}
	}
	return availability.JoinFailures(results...)
}
