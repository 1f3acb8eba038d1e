package price

import (
	"context"
	"sync"
	"time"

	"namebeta-mcp/internal/cache"
)

const (
	quoteTimeout       = 10 * time.Second
	quoteTTL           = 5 * time.Minute
	aggregatorTTL      = time.Hour
	maxCachedResponses = 2048
)

// A quoteClient sends all per-name and per-suffix queries of one Source, for
// comparisons and for registrar checks, under one budget.
type quoteClient struct {
	source    *Source
	budget    *quoteBudget
	batcher   *quoteBatcher // nil without a BatchChecker
	responses *cache.LoadingCache[quoteResponse]
	premiums  *premiumCache

	mutex  sync.Mutex
	health Health
}

// A quoteResponse is the result of a call to a BatchChecker, a Quoter or an Aggregator.
type quoteResponse struct {
	quote          Quote
	aggregatedRows []RegistrarRow
	fetchedAt      time.Time
	err            error
}

func newQuoteClient(source *Source, options Options, premiums *premiumCache) *quoteClient {
	q := &quoteClient{
		source:    source,
		budget:    newQuoteBudget(source, options.Budgets),
		responses: cache.NewLoadingCache[quoteResponse](maxCachedResponses, quoteTimeout),
		premiums:  premiums,
		health:    Health{ID: source.ID, Role: RoleLookup},
	}
	if source.BatchChecker != nil {
		q.batcher = &quoteBatcher{client: q}
	}
	return q
}

// getQuote returns the cached or fetched response, or errTimeout when ctx is done.
// The request outlives ctx, so that its response is cached for the next call.
func (q *quoteClient) getQuote(ctx context.Context, request QuoteRequest, options FetchOptions) quoteResponse {
	// Quotes are cached per account. The timestamp of a shared entry would reveal
	// that another account had queried the name.
	account := options.Account
	key, ttl := request.Name.ASCII()+" "+account, quoteTTL
	if q.source.Aggregator != nil {
		key, ttl = request.Name.Suffix(), aggregatorTTL
	} else if options.Fresh {
		q.responses.Delete(key)
	}
	response, err := q.responses.GetOrLoad(ctx, key, func(ctx context.Context) (quoteResponse, time.Duration, error) {
		response := q.sendRequest(ctx, request, account)
		q.premiums.record(ctx, request.Name, account, q.toRegistrarQuote(response))
		return response, ttl, response.err
	})
	if err != nil && response.err == nil {
		response.err = errTimeout
	}
	// A failure or an older response must not restore the list price of a name that the account knows to be premium.
	if response.quote.Tier != TierPremium {
		if premium := q.premiums.load(ctx, request.Name, account); premium != nil && premium.SourceID == q.source.ID {
			return premium.toResponse()
		}
	}
	return response
}

func (q *quoteClient) toRegistrarQuote(response quoteResponse) *RegistrarQuote {
	return &RegistrarQuote{SourceID: q.source.ID, FetchedAt: response.fetchedAt, Quote: response.quote}
}

// sendRequest queries the source, bypassing the cache. A source with both a
// BatchChecker and a Quoter gets a second request if the check has no prices.
func (q *quoteClient) sendRequest(ctx context.Context, request QuoteRequest, account string) quoteResponse {
	if q.batcher == nil {
		return q.sendSingleRequest(ctx, request, account, 0)
	}
	check := q.batcher.checkName(ctx, request, account)
	if check.err != nil || check.quote.hasPrices() || q.source.Quoter == nil {
		return check
	}
	// The second response must not lose the tier that the check reported.
	response := q.sendSingleRequest(ctx, request, account, maxPermitDelay)
	if tier := check.quote.Tier; tier != TierUnknown && response.quote.Tier != tier && response.quote.Tier != TierPremium {
		return check
	}
	return response
}

// sendSingleRequest calls the Aggregator or the Quoter, if a permit is at most maxDelay away.
func (q *quoteClient) sendSingleRequest(ctx context.Context, request QuoteRequest, account string, maxDelay time.Duration) (response quoteResponse) {
	if err := q.budget.shares.chargeAccount(account); err != nil {
		return quoteResponse{err: err}
	}
	if err := q.budget.acquirePermit(ctx, maxDelay); err != nil {
		q.budget.shares.refundAccount(account)
		return quoteResponse{err: err}
	}
	err := q.callSource(ctx, func() (err error) {
		if q.source.Aggregator != nil {
			response.aggregatedRows, err = q.source.Aggregator.ListRegistrarPrices(ctx, request.Name.Suffix())
		} else {
			response.quote, err = q.source.Quoter.FetchQuote(ctx, request)
		}
		return err
	})
	if err != nil {
		return quoteResponse{err: err} // a partial result must not be used
	}
	response.fetchedAt = time.Now()
	return response
}

// callSource runs call, converts a panic to an error, and records the outcome.
func (q *quoteClient) callSource(ctx context.Context, call func() error) error {
	err := func() (err error) {
		defer recoverPanic(&err)
		return call()
	}()
	if err != nil && ctx.Err() != nil {
		err = errTimeout
	}
	q.budget.pauseIfThrottled(ctx, err)

	q.mutex.Lock()
	defer q.mutex.Unlock()
	if err != nil {
		q.health.Error = err.Error()
	} else {
		q.health.Updated, q.health.Error = time.Now(), ""
	}
	return err
}

func (q *quoteClient) getHealth() Health {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	return q.health
}
