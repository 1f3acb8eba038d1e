package price

import (
	"maps"
	"sync"
	"time"

	"namebeta-mcp/internal/ratelimit"
)

// accountShares keeps any one account from spending a source's whole volume window.
// A batch counts as one request of each account that has a name in it.
type accountShares struct {
	limit ratelimit.Limit

	mutex  sync.Mutex
	bucket ratelimit.Bucket               // the requests of all processes, as of this one's latest permit
	usage  map[string]ratelimit.WindowLog // this process's recent requests, by account
}

// chargeAccount counts one request of account, or returns a *ThrottledError if that would
// exceed its share. The local user, whose account is empty, has no other account to share with.
func (s *accountShares) chargeAccount(account string) error {
	if account == "" || s.limit.Volume == 0 {
		return nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	now := time.Now()
	usage := s.usage[account].TrimBefore(now.Add(-s.limit.Window))
	share := s.limit.ComputeShare(max(0, s.bucket.CountEvents(s.limit, now)-len(usage)))
	if len(usage) >= share {
		return &ThrottledError{RetryAfter: usage.GetDelayUntilCount(share-1, s.limit.Window, now)}
	}
	s.usage[account] = usage.Add(now)
	return nil
}

// refundAccount undoes the latest charge of account, for a request that got no permit.
func (s *accountShares) refundAccount(account string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if usage := s.usage[account]; len(usage) > 0 {
		s.usage[account] = usage[:len(usage)-1]
	}
}

// setBucket replaces the copy of the source's bucket, and deletes the accounts with no request in the window.
func (s *accountShares) setBucket(bucket ratelimit.Bucket) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.bucket = bucket
	windowStart := time.Now().Add(-s.limit.Window)
	maps.DeleteFunc(s.usage, func(_ string, usage ratelimit.WindowLog) bool { return len(usage.TrimBefore(windowStart)) == 0 })
}
