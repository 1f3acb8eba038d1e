package searchdomains

import (
	"context"
	"fmt"
	"slices"
	"time"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/mcpserver"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/tools/checkavailability"
)

const (
	// hedgeDelay is how long a lookup may take before the next candidate starts in addition.
	hedgeDelay = 2 * time.Second

	// minLookupDuration is the time before the deadline at which no further lookup starts.
	minLookupDuration = 500 * time.Millisecond

	// maxMissesPerSuffix is the number of consecutive slow, failed or unconfirmed lookups
	// after which the other candidates of a suffix are skipped, until one succeeds.
	maxMissesPerSuffix = 5
)

// A lookupEvent is the result of one candidate's lookup, or the expiry of its hedgeDelay.
type lookupEvent struct {
	index  int
	result availability.Result
	isSlow bool
}

// A confirmation runs the registry lookups of a search. It has one slot for each name that is still
// needed, so that it spends few queries. Only the goroutine of confirmCandidates uses its fields.
type confirmation struct {
	*search
	pricer  *checkavailability.Pricer
	queries *queryPlanner
	events  chan lookupEvent

	promising, unpromising []int          // queues of candidate indexes
	slotHolders            map[int]bool   // the promising lookups that are in flight and not slow
	missCounts             map[string]int // by suffix

	matchCount       int // names that are available, within any price limit
	unpromisingCount int // such a lookup never releases its slot
	inFlightCount    int
}

// confirmCandidates checks the candidates that DNS did not find, in rank order, until s.limit of them match.
func (s *search) confirmCandidates(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c := confirmation{
		search:      s,
		pricer:      checkavailability.NewPricer(s.prices, s.query),
		events:      make(chan lookupEvent, 2*len(s.candidates)), // so that no sender blocks
		slotHolders: map[int]bool{},
		missCounts:  map[string]int{},
		queries:     newQueryPlanner(s.checker),
	}
	c.promising, c.unpromising = s.listUndecided()
	c.fillSlots(ctx)
	for deadline, _ := ctx.Deadline(); c.inFlightCount > 0 && c.matchCount < s.limit; {
		c.handleEvent(ctx, <-c.events)
		if ctx.Err() == nil && time.Until(deadline) > minLookupDuration {
			c.fillSlots(ctx)
		}
	}
}

// fillSlots starts a lookup for each free slot.
func (c *confirmation) fillSlots(ctx context.Context) {
	for c.matchCount+c.unpromisingCount+len(c.slotHolders) < c.limit {
		var index int
		switch position := c.selectPromising(); {
		case position >= 0:
			index = c.promising[position]
			c.promising = slices.Delete(c.promising, position, position+1)
			c.slotHolders[index] = true
		case len(c.unpromising) > 0:
			index, c.unpromising = c.unpromising[0], c.unpromising[1:]
			c.unpromisingCount++
		default:
			return
		}
		c.inFlightCount++
		go c.lookupCandidate(ctx, index, c.events)
	}
}

// selectPromising returns the position in c.promising of the next candidate, or -1. If there are more
// candidates than slots, it prefers one whose registry's budget permits a query soon.
func (c *confirmation) selectPromising() int {
	if len(c.promising) > c.limit-c.matchCount-len(c.slotHolders) {
		for position, index := range c.promising {
			if c.isSuffixResponsive(index) && c.queries.planQuery(c.candidates[index].name.Suffix()) {
				return position
			}
		}
	}
	return slices.IndexFunc(c.promising, c.isSuffixResponsive)
}

func (c *confirmation) isSuffixResponsive(index int) bool {
	return c.missCounts[c.candidates[index].name.Suffix()] < maxMissesPerSuffix
}

func (c *confirmation) handleEvent(ctx context.Context, event lookupEvent) {
	candidate := &c.candidates[event.index]
	if !event.isSlow {
		c.inFlightCount--
		candidate.result = event.result
	}
	switch status := event.result.Status; {
	case status == availability.Available:
		c.missCounts[candidate.name.Suffix()] = 0
		if !hasPriceLimit(c.query) || c.pricer.BuildRow("", candidate.name, event.result).PriceMatch == price.Matched {
			c.matchCount++
			c.reportProgress(ctx, len(c.candidates)+c.matchCount, fmt.Sprintf("Found %d available", c.matchCount))
		}
	case c.slotHolders[event.index] && status != availability.Taken && status != availability.Reserved:
		c.missCounts[candidate.name.Suffix()]++
	}
	delete(c.slotHolders, event.index)
}

// listUndecided returns the indexes of the candidates that need a registry query. A promising
// one can match: policy allows its name, and its list price is within any limit.
func (s *search) listUndecided() (promising, unpromising []int) {
	for i, c := range s.candidates {
		if c.result.Status == availability.Taken || c.result.Status == availability.Reserved {
			continue
		}
		_, match := s.prices.FindBestOffer(c.name.Suffix(), s.query)
		if s.checker.ClassifyUnregistered(c.name).Status == availability.Available && (!hasPriceLimit(s.query) || match == price.Matched) {
			promising = append(promising, i)
		} else {
			unpromising = append(unpromising, i)
		}
	}
	return promising, unpromising
}

func (s *search) lookupCandidate(ctx context.Context, index int, events chan<- lookupEvent) {
	hedgeTimer := time.AfterFunc(hedgeDelay, func() { events <- lookupEvent{index: index, isSlow: true} })
	options := availability.CheckOptions{Account: mcpserver.AccountFromContext(ctx), AlwaysDefers: true}
	result := s.checker.Check(ctx, s.candidates[index].name, options)
	hedgeTimer.Stop()
	events <- lookupEvent{index: index, result: result}
}
