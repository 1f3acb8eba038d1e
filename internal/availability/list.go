package availability

import (
	"context"
	"slices"
	"sync"
	"time"

	"namebeta-mcp/internal/domain"
)

const (
	maxWorkersPerHost  = 20  // saturates the fastest registry, and bounds the queries in flight when a host starts to reject them
	maxListWorkers     = 512 // bounds the sockets of a list that spans many registries; each host still gets one
	maxListAttempts    = 4
	maxShortListLength = 20 // a short list is cheap to rerun, so it has no screening and no retry pass
	listNameTimeout    = 10 * time.Minute
	retryPassDelay     = 2500 * time.Millisecond // exceeds the circuit breaker's open duration

	estimateInterval    = time.Second
	maxEstimatedQueries = 10_000 // an estimate takes linear time, so that of a longer queue is extrapolated
)

// ListOptions apply to one call of [Checker.CheckList].
type ListOptions struct {
	CheckOptions
	// DNSOnly gives the results of [Checker.Screen], and queries no registry.
	DNSOnly bool
	// OnEstimate periodically receives the registry host whose queue will take longest, and
	// that duration. host is empty if no name is queued. It may be nil.
	OnEstimate func(host string, duration time.Duration)
}

// CheckList checks any number of names, which queue at each registry instead of timing out.
// It calls onResult with each name's index and result, serially and in unspecified order, and
// retains no result. After ctx is done, it reports no failure.
func (c *Checker) CheckList(ctx context.Context, names []domain.Name, options ListOptions, onResult func(int, Result)) {
	isLong := len(names) > maxShortListLength
	indexes := make([]int, len(names))
	for i := range indexes {
		indexes[i] = i
	}
	var retryIndexes []int
	c.runListPass(ctx, names, indexes, options, func(i int, result Result) {
		// A brief outage fails many consecutive names of a long list.
		if isLong && result.HasFailed() {
			retryIndexes = append(retryIndexes, i)
			return
		}
		onResult(i, result)
	})
	if len(retryIndexes) == 0 {
		return
	}
	select {
	case <-ctx.Done():
	case <-time.After(retryPassDelay):
		slices.Sort(retryIndexes)
		c.runListPass(ctx, names, retryIndexes, options, onResult)
	}
}

// HasFailed reports whether r is [Unknown], or lacks details because a lookup failed.
func (r *Result) HasFailed() bool { return r.Status == Unknown || r.Status == Taken && r.Reason != "" }

// A listPass checks each name once. Each host has its own queue and workers, so that a slow host blocks no other.
type listPass struct {
	checker *Checker
	names   []domain.Name
	request checkRequest
	workers sync.WaitGroup

	mu          sync.Mutex // guards the fields below, and serializes onResult
	onResult    func(int, Result)
	queues      map[string]*listQueue // by host
	workerCount int
	routedCount int // of the names that were queued, or resolved by screening
}

type listQueue struct {
	indexes                 []int
	totalCount, workerCount int
	isConnected             bool
}

// runListPass checks the names at indexes. In a long list, DNS screening keeps delegated names out of the queues.
func (c *Checker) runListPass(ctx context.Context, names []domain.Name, indexes []int, options ListOptions, onResult func(int, Result)) {
	pass := &listPass{checker: c, names: names, onResult: onResult, queues: map[string]*listQueue{}}
	pass.request = checkRequest{CheckOptions: options.CheckOptions, timeout: listNameTimeout, maxAttempts: maxListAttempts, waitsForPermit: true}
	pass.request.isBulk = len(names) > maxShortListLength
	if options.OnEstimate != nil {
		defer pass.startEstimates(len(indexes), options.OnEstimate)()
	}
	defer pass.workers.Wait()

	if !options.DNSOnly && (options.Details || len(indexes) <= maxShortListLength) {
		pass.mu.Lock()
		defer pass.mu.Unlock()
		for _, i := range indexes {
			pass.enqueueName(ctx, i)
		}
		return
	}
	c.screenNames(ctx, func(yield func(int, domain.Name) bool) {
		for _, i := range indexes {
			if !yield(i, names[i]) {
				return
			}
		}
	}, options.CheckOptions, func(i int, result Result) {
		pass.mu.Lock()
		defer pass.mu.Unlock()
		if options.DNSOnly || result.Status == Taken {
			pass.routedCount++
			onResult(i, result)
		} else {
			pass.enqueueName(ctx, i)
		}
	})
}

// enqueueName queues the name at index for its host, and starts a worker if the limits allow. The caller holds p.mu.
func (p *listPass) enqueueName(ctx context.Context, index int) {
	host := p.checker.findPreferredService(p.names[index]).host
	queue := p.queues[host]
	if queue == nil {
		queue = &listQueue{}
		p.queues[host] = queue
	}
	queue.indexes = append(queue.indexes, index)
	queue.totalCount++
	p.routedCount++
	if queue.workerCount == 0 || queue.workerCount < maxWorkersPerHost && p.workerCount < maxListWorkers {
		queue.workerCount++
		p.workerCount++
		p.workers.Go(func() { p.drainQueue(ctx, queue) })
	}
}

// drainQueue runs the whole pipeline for each name. That repeats its DNS lookup, which may be hours old by then.
func (p *listPass) drainQueue(ctx context.Context, queue *listQueue) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !queue.isConnected {
		queue.isConnected = true
		p.checker.preconnect(p.names, queue.indexes[:min(len(queue.indexes), queue.workerCount)])
	}
	for len(queue.indexes) > 0 && ctx.Err() == nil {
		i := queue.indexes[0]
		queue.indexes = queue.indexes[1:]
		p.mu.Unlock()
		result := p.checker.checkBatch(ctx, p.names[i:i+1], p.request)[0]
		p.mu.Lock()
		if !result.HasFailed() || ctx.Err() == nil {
			p.onResult(i, result)
		}
	}
	queue.workerCount--
	p.workerCount--
}

// startEstimates calls onEstimate every estimateInterval until stop is called.
func (p *listPass) startEstimates(nameCount int, onEstimate func(string, time.Duration)) (stop func()) {
	done := make(chan struct{})
	go func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(estimateInterval):
				onEstimate(p.estimateSlowestHost(nameCount))
			}
		}
	}()
	return func() { done <- struct{}{} }
}

// estimateSlowestHost assumes that the names not yet screened will be distributed like the others.
func (p *listPass) estimateSlowestHost(nameCount int) (slowestHost string, longest time.Duration) {
	queryCounts := map[string]int{} // by one suffix of each host
	p.mu.Lock()
	for _, queue := range p.queues {
		if len(queue.indexes) > 0 {
			queryCounts[p.names[queue.indexes[0]].Suffix()] = len(queue.indexes) + queue.totalCount*(nameCount-p.routedCount)/p.routedCount
		}
	}
	p.mu.Unlock()
	for suffix, queryCount := range queryCounts {
		estimatedCount := min(queryCount, maxEstimatedQueries)
		host, duration := p.checker.EstimateQueryDuration(suffix, estimatedCount)
		if duration = duration / time.Duration(estimatedCount) * time.Duration(queryCount); duration > longest {
			slowestHost, longest = host, duration
		}
	}
	return slowestHost, longest
}
