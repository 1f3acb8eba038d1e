// Package scheduler grants permits to query a registry host, within the host's budget
// and fairly among accounts. It also provides a circuit breaker.
//
//	budget.go    a host's rate limit and backoff, which processes share through a store
//	queue.go     the order of this process's callers, and each account's share
//	dispatch.go  moves permits from the budget to the queue
//	operator.go  the budget that several hosts share
//	pause.go     records rejections and lists pauses
package scheduler

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"namebeta-mcp/internal/cache"
	"namebeta-mcp/internal/ratelimit"
	"namebeta-mcp/internal/store"
)

const (
	// spreadThreshold is how much sooner another host's permit must be to displace the
	// preferred host. It is about the time by which a WHOIS query exceeds an RDAP query.
	spreadThreshold = 100 * time.Millisecond
	// rerouteThreshold is the unexpected delay after which a caller chooses among its hosts again.
	rerouteThreshold = time.Second
	// queueTTL is how long the queue of an unused host is kept.
	queueTTL = 24 * time.Hour
)

// A Host identifies one budget.
type Host struct {
	Name  string
	Limit ratelimit.Limit

	// Operator, if not nil, is a second budget, which the host names of one operator share. A query needs a permit of both.
	Operator *Host
}

// A QueueTimeoutError reports that no permit is available before the deadline.
type QueueTimeoutError struct {
	RetryAfter time.Duration
	IsPaused   bool // the host with the earliest permit is paused
}

func (e *QueueTimeoutError) Error() string {
	return fmt.Sprintf("queue wait %v exceeds the deadline", e.RetryAfter)
}

// Options configure a [Scheduler].
type Options struct {
	// Store holds the budgets, for all schedulers that share it. Nil means process memory.
	Store store.Store
	// StoreTimeout bounds an update of a budget, which then continues from this process's copy.
	StoreTimeout time.Duration
	// OnPause is called when the scheduler starts a pause, or first reads one that another process started.
	OnPause func(Pause)
}

// A Scheduler grants permits.
type Scheduler struct {
	options Options

	mu     sync.Mutex
	queues *cache.Cache[string, *hostQueue] // by host name
}

// New returns a Scheduler. It does not access the store.
func New(options Options) *Scheduler {
	if options.Store == nil {
		options.Store = new(store.Memory)
	}
	return &Scheduler{options: options, queues: cache.New[string, *hostQueue](maxHosts)}
}

// AcquirePermit blocks until account may send one query to one of hosts, which are
// equivalent and in order of preference, and returns that host's index. It returns a
// [QueueTimeoutError] as soon as it determines that this would be after deadline.
func (s *Scheduler) AcquirePermit(ctx context.Context, hosts []Host, account string, deadline time.Time) (int, error) {
	for ctx.Err() == nil {
		s.mu.Lock()
		now := time.Now()
		route := s.chooseRoute(hosts, account, now, deadline)
		q := route.queue
		if !route.canWait {
			err := &QueueTimeoutError{RetryAfter: route.delay, IsPaused: route.isPaused}
			s.mu.Unlock()
			return 0, err
		}
		if route.admissionDelay > 0 {
			s.mu.Unlock()
			select {
			case <-time.After(min(route.admissionDelay, rerouteThreshold)):
			case <-ctx.Done():
			}
			continue
		}
		queueDeadline := deadline
		if rerouteAt := now.Add(route.delay + rerouteThreshold); len(hosts) > 1 && rerouteAt.Before(deadline) {
			queueDeadline = rerouteAt
		}
		w := q.enqueue(account, now, queueDeadline)
		if !q.isDispatching {
			q.isDispatching = true
			go s.dispatchPermits(q)
		}
		s.mu.Unlock()

		select {
		case isGranted := <-w.granted:
			if isGranted && s.tryOperatorPermit(ctx, hosts[route.hostIndex], account) {
				return route.hostIndex, nil
			}
		case <-ctx.Done():
			s.mu.Lock()
			q.waiters = slices.DeleteFunc(q.waiters, func(other *waiter) bool { return other == w })
			s.mu.Unlock()
		}
	}
	return 0, ctx.Err()
}

// A route is the estimated wait of a caller at one host.
type route struct {
	hostIndex      int
	queue          *hostQueue
	delay          time.Duration // until the permit; at least admissionDelay
	admissionDelay time.Duration // until the account may enter the queue
	isPaused       bool
	canWait        bool
}

// chooseRoute returns the route with the earliest permit, allowing for spreadThreshold.
func (s *Scheduler) chooseRoute(hosts []Host, account string, now, deadline time.Time) (best route) {
	for i, host := range hosts {
		q := s.getQueue(host)
		index, _ := q.findPosition(account, now)
		r := route{hostIndex: i, queue: q, admissionDelay: s.estimateAdmissionDelay(q, account, now, index, 1)}
		r.delay = max(q.estimateDelay(index, now), r.admissionDelay)
		r.isPaused = q.budget.isPaused(now) || host.Operator != nil && s.getQueue(*host.Operator).budget.isPaused(now)
		r.canWait = q.canWait(r.delay, now, deadline)
		if i == 0 || r.canWait && !best.canWait || r.canWait == best.canWait && r.delay+spreadThreshold < best.delay {
			best = r
		}
	}
	return best
}

// EstimateDelay returns the time until account could have the last of permitCount permits from hosts,
// if no other caller arrived. It uses this process's copy of each budget; see [Scheduler.LoadBudget].
func (s *Scheduler) EstimateDelay(hosts []Host, account string, permitCount int) (delay time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now, queues, assignedCounts := time.Now(), make([]*hostQueue, len(hosts)), make([]int, len(hosts))
	for i, host := range hosts {
		queues[i] = s.getQueue(host)
	}
	delays := make([]time.Duration, len(hosts))
	for range permitCount {
		for i, q := range queues {
			delays[i] = max(q.estimateDelay(len(q.waiters)+assignedCounts[i], now), s.estimateAdmissionDelay(q, account, now, len(q.waiters), assignedCounts[i]+1))
		}
		delay = slices.Min(delays)
		assignedCounts[slices.Index(delays, delay)]++
	}
	return delay
}

// LoadBudget refreshes this process's copy of host's budget from the store.
func (s *Scheduler) LoadBudget(host Host) {
	if host.Operator != nil {
		s.LoadBudget(*host.Operator)
	}
	s.mu.Lock()
	q := s.getQueue(host)
	s.mu.Unlock()
	s.updateBudget(q, func(*budget, time.Time) {}, nil)
}

// getQueue returns the queue of host, which it creates if necessary. The caller holds s.mu.
func (s *Scheduler) getQueue(host Host) *hostQueue {
	now := time.Now()
	q, ok := s.queues.Get(host.Name, now)
	if !ok {
		q = &hostQueue{host: host, usage: map[string]ratelimit.WindowLog{}}
	}
	s.queues.Put(host.Name, q, now.Add(queueTTL))
	return q
}
