package scheduler

import (
	"time"

	"namebeta-mcp/internal/ratelimit"
	"namebeta-mcp/internal/store"
)

// A Cause is the kind of response that paused a host. Its values are stored.
type Cause byte

// The causes.
const (
	Throttled   Cause = iota // HTTP 429, or a WHOIS server's equivalent
	Forbidden                // HTTP 403, which some registries send to a client that they throttle or block
	ServerError              // HTTP 5xx with a Retry-After
)

func (c Cause) String() string {
	switch c {
	case Forbidden:
		return "forbidden"
	case ServerError:
		return "server_error"
	}
	return "throttled"
}

// A Rejection is a response that requires a backoff.
type Rejection struct {
	Cause      Cause
	RetryAfter time.Duration // zero if the response specified no delay, or a delay of 0
	IsRetry    bool          // the same name was rejected before, so the fault may be specific to it
}

const (
	initialBackoff = time.Second
	maxBackoff     = time.Hour // does not limit a Retry-After

	// serverErrorProbeInterval limits a pause after a 5xx. Such a Retry-After is an estimate,
	// often a proxy's constant, and an earlier query does not risk a ban.
	serverErrorProbeInterval = 30 * time.Second
	// probeDuration separates the first query after a 403 or 5xx from the second, so that its response arrives first.
	probeDuration = 500 * time.Millisecond

	// Each penalty after the first halves the host's rate. One penalty expires per penaltyTTL after the pause.
	maxPenaltyCount = 4
	penaltyTTL      = 5 * time.Minute
	// repeatWindow is the period after a pause in which a rejection shows that the rate is still too high.
	repeatWindow = time.Minute
	// maxRoutineRetryAfter is the longest Retry-After that can result from network jitter alone.
	maxRoutineRetryAfter = 5 * time.Second

	maxRejectionCount = 16 // its backoff exceeds maxBackoff
)

// getMinPenaltyCount returns a count that halves the rate, unless r is a routine 429.
func (r Rejection) getMinPenaltyCount() int {
	if r.Cause == Throttled && r.RetryAfter > 0 && r.RetryAfter <= maxRoutineRetryAfter {
		return 1
	}
	return 2
}

// A budget is the state of one host that processes share: its rate limit, and the backoff after its rejections.
type budget struct {
	bucket ratelimit.Bucket

	cause          Cause // of the latest pause
	rejectionCount byte  // consecutive pauses with no response in between
	penaltyCount   byte  // at the end of the latest pause
	isProbeDue     bool
}

func (b *budget) isPaused(now time.Time) bool { return now.Before(b.bucket.PausedUntil()) }

func (b *budget) countPenalties(now time.Time) int {
	expiredCount := max(0, now.Sub(b.bucket.PausedUntil())) / penaltyTTL
	return int(max(0, time.Duration(b.penaltyCount)-expiredCount))
}

// applyPenalties returns limit, lowered according to the host's recent rejections.
func (b *budget) applyPenalties(limit ratelimit.Limit, now time.Time) ratelimit.Limit {
	halvingCount := max(0, b.countPenalties(now)-1)
	limit.Interval <<= halvingCount
	limit.Burst = max(1, limit.Burst>>halvingCount)
	if limit.Volume > 0 {
		limit.Volume = max(1, limit.Volume>>halvingCount)
	}
	return limit
}

// reserve is like [ratelimit.Bucket.Reserve].
func (b *budget) reserve(limit ratelimit.Limit, now, deadline time.Time) ratelimit.Decision {
	limit = b.applyPenalties(limit, now)
	decision := b.bucket.Reserve(limit, now, deadline)
	if decision.Allowed && b.isProbeDue {
		b.isProbeDue = false
		b.bucket.Postpone(limit, now.Add(decision.RetryAfter+probeDuration))
	}
	return decision
}

// estimateDelay returns the time until the last of permitCount further permits.
func (b *budget) estimateDelay(limit ratelimit.Limit, now time.Time, permitCount int) time.Duration {
	if b.isProbeDue && permitCount > 1 {
		afterProbe := *b
		afterProbe.reserve(limit, now, now.Add(b.estimateDelay(limit, now, 1)))
		return afterProbe.estimateDelay(limit, now, permitCount-1)
	}
	return b.bucket.EstimateDelay(b.applyPenalties(limit, now), now, permitCount)
}

// backOff pauses the host, exponentially longer while it rejects every query, and lowers its rate.
func (b *budget) backOff(limit ratelimit.Limit, now time.Time, rejection Rejection) {
	penaltyCount := b.countPenalties(now)
	// A rejection during a pause is of a query that was in flight when the pause began.
	if rejection.Cause != ServerError && !rejection.IsRetry && !b.isPaused(now) {
		b.rejectionCount = min(b.rejectionCount+1, maxRejectionCount)
		if now.Sub(b.bucket.PausedUntil()) < repeatWindow {
			penaltyCount = min(penaltyCount+1, maxPenaltyCount)
		}
		penaltyCount = max(penaltyCount, rejection.getMinPenaltyCount())
	}
	until := now.Add(computePause(rejection, int(b.rejectionCount)))
	if until.After(b.bucket.PausedUntil()) {
		b.cause, b.isProbeDue = rejection.Cause, rejection.Cause != Throttled
	}
	b.penaltyCount = byte(penaltyCount)
	b.bucket.Pause(ratelimit.Limit{Burst: 1}, until) // applyPenalties depends on the end of the pause
	b.bucket.Postpone(b.applyPenalties(limit, now), until)
}

// computePause returns the duration of the pause after the last of rejectionCount consecutive rejections.
func computePause(rejection Rejection, rejectionCount int) time.Duration {
	doublingCount := max(0, rejectionCount-1)
	switch rejection.Cause {
	case ServerError:
		return min(rejection.RetryAfter, serverErrorProbeInterval)
	case Forbidden:
		doublingCount = 2*doublingCount + 1 // 2 s, 8 s, 32 s: a block rarely ends soon
	}
	return max(rejection.RetryAfter, min(initialBackoff<<doublingCount, maxBackoff))
}

// merge makes b at least as restrictive as other, a copy of b that has diverged.
func (b *budget) merge(other budget) {
	if other.bucket.PausedUntil().After(b.bucket.PausedUntil()) {
		*b, other = other, *b
	}
	b.bucket.Merge(other.bucket)
}

// trailerSize is the number of bytes that follow the bucket in the entry of a host that has been paused.
const trailerSize = 4

func (b *budget) encodeEntry(limit ratelimit.Limit) store.Entry {
	var trailer []byte
	if b.cause != Throttled || b.penaltyCount > 0 {
		trailer = []byte{byte(b.cause), b.rejectionCount, b.penaltyCount, 0}
		if b.isProbeDue {
			trailer[3] = 1
		}
	}
	expires := b.bucket.GetExpiry(limit)
	if penaltiesEnd := b.bucket.PausedUntil().Add(time.Duration(b.penaltyCount) * penaltyTTL); penaltiesEnd.After(expires) {
		expires = penaltiesEnd
	}
	return store.Entry{Value: b.bucket.Encode(trailer), Expires: expires}
}

// decodeBudget returns the zero budget for an absent or malformed entry.
func decodeBudget(entry store.Entry) budget {
	bucket, trailer := ratelimit.DecodeBucket(entry.Value)
	if len(trailer) < trailerSize {
		return budget{bucket: bucket}
	}
	return budget{bucket, Cause(trailer[0]), min(trailer[1], maxRejectionCount), min(trailer[2], maxPenaltyCount), trailer[3] != 0}
}
