package searchdomains

import "time"

// maxQueueWait is the wait at a registry beyond which lower-ranked candidates go first.
const maxQueueWait = 400 * time.Millisecond

// A queryPlanner tracks how much of each registry's budget one search has claimed.
type queryPlanner struct {
	checker     Checker
	hosts       map[string]string // by suffix
	queryCounts map[string]int    // by host
	isSaturated map[string]bool   // by host
}

func newQueryPlanner(checker Checker) *queryPlanner {
	return &queryPlanner{checker, map[string]string{}, map[string]int{}, map[string]bool{}}
}

// planQuery reports whether one more query for suffix would start within maxQueueWait, and counts it.
func (p *queryPlanner) planQuery(suffix string) bool {
	host, isKnown := p.hosts[suffix]
	if !isKnown {
		host, _ = p.checker.EstimateQueryDuration(suffix, 0)
		p.hosts[suffix] = host
		p.queryCounts[host]++ // the suffix's canary query
	}
	if !p.isSaturated[host] {
		_, wait := p.checker.EstimateQueryDuration(suffix, p.queryCounts[host]+1)
		p.queryCounts[host]++
		p.isSaturated[host] = wait > maxQueueWait
	}
	return !p.isSaturated[host]
}
