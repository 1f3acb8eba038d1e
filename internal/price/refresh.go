package price

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	downloadTimeout    = 3 * time.Minute // allows for a 30 MB list on a slow connection
	cliDownloadTimeout = time.Minute
	callTimeout        = 3 * time.Second        // how long a tool call waits for any source
	slowListTimeout    = 500 * time.Millisecond // how long it waits for the other lists once one has loaded

	// Timers stop while the system is suspended, so Run polls the clock at this interval.
	maxPollInterval = 5 * time.Minute
)

var errTimeout = errors.New("request timed out")

// Load reads the snapshots in the cache directory. It downloads nothing.
func (c *Catalog) Load() { c.loadSnapshots(c.lists...) }

func (c *Catalog) loadSnapshots(lists ...*listCache) {
	var changed atomic.Bool
	var wg sync.WaitGroup
	for _, list := range lists {
		wg.Go(func() {
			stored := c.files.readSnapshot(list.id)
			if cached, _ := list.getState(); stored != nil && (cached == nil || stored.FetchedAt.After(cached.FetchedAt)) && list.setSnapshot(stored) {
				changed.Store(true)
			}
		})
	}
	if wg.Wait(); changed.Load() {
		c.rebuildIndex()
	}
	for _, list := range lists {
		if _, err := list.getSnapshot(time.Now()); err == nil {
			list.markReady()
		}
	}
}

// Run calls Load, then refreshes each list when it is due, until ctx is canceled.
func (c *Catalog) Run(ctx context.Context) {
	c.Load()
	var wg sync.WaitGroup
	for _, list := range c.lists {
		wg.Go(func() { c.runRefreshLoop(ctx, list) })
	}
	wg.Wait()
}

func (c *Catalog) runRefreshLoop(ctx context.Context, list *listCache) {
	for ctx.Err() == nil {
		if list.getRefreshDelay() <= 0 {
			c.loadSnapshots(list) // another process may have refreshed the file
		}
		if delay := list.getRefreshDelay(); delay > 0 {
			select {
			case <-time.After(min(delay, maxPollInterval)):
			case <-ctx.Done():
			}
		} else if err := c.downloadList(ctx, list, downloadTimeout); err != nil && ctx.Err() == nil {
			c.logger.Warn("price list not refreshed", "source", list.id, "err", err)
		}
	}
}

// Refresh is the one-shot form of Run, for CLI commands. It returns within
// cliDownloadTimeout, and honors the backoff that an earlier command persisted.
//
// If any list is due and onProgress is not nil, onProgress receives the titles of
// the pending lists at the start and after each download.
func (c *Catalog) Refresh(ctx context.Context, onProgress func(pending []string)) {
	c.Load()
	c.downloadDueLists(ctx, c.lists, onProgress)
}

func (c *Catalog) downloadDueLists(ctx context.Context, lists []*listCache, onProgress func(pending []string)) {
	var pending []string
	done := make(chan string)
	for _, list := range lists {
		if list.getRefreshDelay() <= 0 {
			list.setBackoff(c.files.readBackoff(list.id))
		}
		if list.getRefreshDelay() > 0 {
			list.markReady()
			continue
		}
		pending = append(pending, list.title)
		go func() {
			_ = c.downloadList(ctx, list, cliDownloadTimeout) // list records the error
			done <- list.title
		}()
	}
	if onProgress == nil || len(pending) == 0 {
		onProgress = func([]string) {}
	}
	for len(pending) > 0 {
		onProgress(slices.Clone(pending))
		index := slices.Index(pending, <-done)
		pending = slices.Delete(pending, index, index+1)
	}
	onProgress(pending)
}

// LoadOrFetch is for a command that shows prices beside its main result. It calls Load, and
// downloads for at most callTimeout: every list if no prices are on disk, or else missing rates.
func (c *Catalog) LoadOrFetch(ctx context.Context) {
	c.Load()
	for _, list := range c.lists {
		if !list.isValid() {
			list.setBackoff(c.files.readBackoff(list.id)) // for IsLoading
		}
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if !c.hasPrices() {
		c.downloadDueLists(ctx, c.lists, nil)
	} else if c.rates != nil && !c.rates.isValid() {
		c.downloadDueLists(ctx, []*listCache{c.rates}, nil)
	}
}

// downloadList replaces the snapshot of list, or records the failure.
func (c *Catalog) downloadList(ctx context.Context, list *listCache, timeout time.Duration) error {
	defer list.markReady()
	start := time.Now()
	fetchCtx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	next, err := fetchSafely(fetchCtx, list.fetch)
	if err != nil && fetchCtx.Err() != nil {
		if ctx.Err() != nil {
			return ctx.Err() // cancellation is not a failure of the source
		}
		err = errTimeout
	}
	if previous, _ := list.getSnapshot(time.Now()); err == nil && previous != nil && next.countRows()*2 < previous.countRows() {
		err = fmt.Errorf("price list shrank from %d rows to %d", previous.countRows(), next.countRows())
	}

	var writeErr error
	if err != nil {
		writeErr = c.files.writeBackoff(list.id, list.recordFailure(err, time.Since(start)))
	} else if list.setSnapshot(next) {
		c.rebuildIndex()
		writeErr = c.files.writeSnapshot(list.id, next)
	}
	if writeErr != nil {
		c.logger.Warn("price cache not written", "source", list.id, "err", writeErr)
	}
	return err
}

// WaitUntilLoaded blocks, for at most callTimeout, until every list is ready or
// there are some
// prices and the exchange rates are ready. It tests the latter every slowListTimeout.
func (c *Catalog) WaitUntilLoaded(ctx context.Context) {
	for range callTimeout / slowListTimeout {
		if c.waitForLists(ctx, slowListTimeout) || c.hasPrices() && (c.rates == nil || !c.rates.isLoading()) {
			return
		}
	}
}

// IsLoading reports whether some list has neither a valid snapshot nor a failed download.
func (c *Catalog) IsLoading() bool { return slices.ContainsFunc(c.lists, (*listCache).isLoading) }

// hasPrices reports whether some downloaded price list is valid.
func (c *Catalog) hasPrices() bool {
	return slices.ContainsFunc(c.lists, func(list *listCache) bool { return list != c.rates && list.isValid() })
}

// waitForLists reports whether every list became ready within timeout.
func (c *Catalog) waitForLists(ctx context.Context, timeout time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for _, list := range c.lists {
		select {
		case <-list.ready:
		case <-ctx.Done():
			return false
		}
	}
	return true
}
