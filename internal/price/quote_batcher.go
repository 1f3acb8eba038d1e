package price

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

var errQuoteCount = errors.New("quote count differs from the name count")

// A quoteBatcher combines the names of concurrent calls, from any accounts, into
// requests to one BatchChecker. Each caller receives only its own name's quote.
type quoteBatcher struct {
	client *quoteClient

	mutex     sync.Mutex
	openBatch *batch // nil unless a batch accepts names
}

// A batch is the names of one request.
type batch struct {
	requests []QuoteRequest
	accounts []string      // those that were charged for it
	full     chan struct{} // closed when requests has Source.MaxBatchSize elements

	done      chan struct{} // closed when the following fields are set
	quotes    []Quote
	fetchedAt time.Time
	err       error
}

// checkName adds request to a batch, and returns its quote, or errTimeout when ctx is done.
func (b *quoteBatcher) checkName(ctx context.Context, request QuoteRequest, account string) quoteResponse {
	batch, index, err := b.enqueueRequest(request, account)
	if err != nil {
		return quoteResponse{err: err}
	}
	select {
	case <-ctx.Done():
		return quoteResponse{err: errTimeout}
	case <-batch.done:
	}
	if batch.err != nil {
		return quoteResponse{err: batch.err}
	}
	return quoteResponse{quote: batch.quotes[index], fetchedAt: batch.fetchedAt}
}

// enqueueRequest returns the batch that holds request, and its index there.
// It fails if account has no share of the budget left.
func (b *quoteBatcher) enqueueRequest(request QuoteRequest, account string) (_ *batch, index int, _ error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	isCharged := b.openBatch != nil && slices.Contains(b.openBatch.accounts, account)
	if !isCharged {
		if err := b.client.budget.shares.chargeAccount(account); err != nil {
			return nil, 0, err
		}
	}
	if b.openBatch == nil {
		b.openBatch = &batch{full: make(chan struct{}), done: make(chan struct{})}
		go b.runBatch(b.openBatch)
	}
	batch := b.openBatch
	if !isCharged {
		batch.accounts = append(batch.accounts, account)
	}
	if index = slices.Index(batch.requests, request); index < 0 {
		index, batch.requests = len(batch.requests), append(batch.requests, request)
	}
	if len(batch.requests) >= b.client.source.MaxBatchSize {
		b.openBatch = nil
		close(batch.full)
	}
	return batch, index, nil
}

// runBatch collects names until it has a permit and batch is full or its linger
// time has passed, and then sends it. No caller's cancellation affects it.
func (b *quoteBatcher) runBatch(batch *batch) {
	defer close(batch.done)
	ctx, cancel := context.WithTimeout(context.Background(), quoteTimeout)
	defer cancel()

	openedAt := time.Now()
	if batch.err = b.client.budget.acquirePermit(ctx, maxPermitDelay); batch.err == nil {
		select {
		case <-batch.full:
		case <-time.After(time.Until(openedAt.Add(b.client.budget.computeLinger(ctx)))):
		}
	}
	b.closeBatch(batch)
	if batch.err != nil {
		for _, account := range batch.accounts {
			b.client.budget.shares.refundAccount(account)
		}
		return
	}
	batch.err = b.client.callSource(ctx, func() (err error) {
		batch.quotes, err = b.client.source.BatchChecker.CheckNames(ctx, batch.requests)
		if err == nil && len(batch.quotes) != len(batch.requests) {
			return errQuoteCount
		}
		return err
	})
	batch.fetchedAt = time.Now()
}

// closeBatch makes later names start a new batch.
func (b *quoteBatcher) closeBatch(batch *batch) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.openBatch == batch {
		b.openBatch = nil
	}
}
