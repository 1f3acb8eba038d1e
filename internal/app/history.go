package app

import (
	"context"
	"sync"

	"namebeta-mcp/quota"
)

// startHistory records usage until stop is called, which stores what is pending.
func (b *HandlerBuilder) startHistory(ctx context.Context) (stop func()) {
	b.history = quota.NewHistory(b.Records, b.Counters)
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx)) // draining calls are recorded too
	var wg sync.WaitGroup
	wg.Go(func() { b.history.Run(ctx, b.Transport.Logger) })
	return func() {
		cancel()
		wg.Wait()
	}
}
