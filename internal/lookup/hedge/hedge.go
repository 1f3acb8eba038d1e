// Package hedge implements hedged requests: a slow attempt runs concurrently with the next.
package hedge

import (
	"context"
	"errors"
	"sync"
)

// An Attempt is one way to obtain a value. It may call startNext at any time, typically after
// a hedge delay, to start the next attempt concurrently.
type Attempt[T any] func(ctx context.Context, startNext func()) (T, error)

// Run returns the value of the first attempt to succeed, and cancels the others. Each attempt
// starts when the previous one fails or calls startNext. If all fail, Run joins their errors
// in order. Attempts must return promptly once ctx is done.
func Run[T any](ctx context.Context, attempts ...Attempt[T]) (T, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	// Attempt i owns values[i] and errs[i] until it sends i on finished.
	values, errs := make([]T, len(attempts)), make([]error, len(attempts))
	finished := make(chan int, len(attempts))
	var runAttempt func(int)
	runAttempt = func(i int) {
		if i == len(attempts) {
			return
		}
		startNext := sync.OnceFunc(func() { go runAttempt(i + 1) })
		if errs[i] = ctx.Err(); errs[i] == nil {
			values[i], errs[i] = attempts[i](ctx, startNext)
		}
		if errs[i] != nil {
			startNext()
		}
		finished <- i
	}
	go runAttempt(0)

	for range attempts {
		if i := <-finished; errs[i] == nil {
			return values[i], nil
		}
	}
	var zero T
	return zero, errors.Join(errs...)
}
