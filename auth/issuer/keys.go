package issuer

import (
	"context"
	"sync"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/zitadel/oidc/v3/pkg/oidc"
)

const (
	// minFetchInterval bounds the fetch rate, regardless of the tokens received.
	minFetchInterval = 5 * time.Second

	// Keys older than keyRefreshInterval are used while a background fetch replaces them. During an
	// outage they are used only until maxKeyAge, because the provider may have revoked one.
	keyRefreshInterval = 5 * time.Minute
	maxKeyAge          = time.Hour

	fetchTimeout = 10 * time.Second
)

// A keyCache holds the provider's keys. The libraries' caches fetch again for each unknown key ID,
// and do not distinguish an outage from an invalid token.
type keyCache struct {
	fetch func(context.Context) ([]jose.JSONWebKey, error)

	mu        sync.Mutex
	state     keyState
	fetchDone chan struct{} // closed when the fetch ends; nil if none is in flight
}

type keyState struct {
	keys        []jose.JSONWebKey
	fetchedAt   time.Time // the last success
	attemptedAt time.Time // the end of the last attempt
	err         error     // of the last attempt
}

func (s keyState) matchKey(h jose.Header) (jose.JSONWebKey, bool) {
	key, err := oidc.FindMatchingKey(h.KeyID, oidc.KeyUseSignature, h.Algorithm, s.keys...)
	return key, err == nil && time.Since(s.fetchedAt) < maxKeyAge && (key.Algorithm == "" || key.Algorithm == h.Algorithm)
}

// findKey returns the key that matches the token header h. An error means that the key is not
// cached and the provider is unavailable.
func (c *keyCache) findKey(ctx context.Context, h jose.Header) (jose.JSONWebKey, bool, error) {
	state := c.getState()
	if key, ok := state.matchKey(h); ok {
		if time.Since(state.fetchedAt) > keyRefreshInterval {
			c.startFetch()
		}
		return key, true, nil
	}
	state, err := c.refreshKeys(ctx)
	if err != nil {
		return jose.JSONWebKey{}, false, err
	}
	if key, ok := state.matchKey(h); ok {
		return key, true, nil
	}
	return jose.JSONWebKey{}, false, state.err
}

// refreshKeys waits for a fetch, unless one ended within minFetchInterval.
func (c *keyCache) refreshKeys(ctx context.Context) (keyState, error) {
	if done := c.startFetch(); done != nil {
		select {
		case <-done:
		case <-ctx.Done():
			return keyState{}, ctx.Err()
		}
	}
	return c.getState(), nil
}

func (c *keyCache) getState() keyState {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state
}

// startFetch starts a fetch if one is due, and returns c.fetchDone.
func (c *keyCache) startFetch() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.fetchDone == nil && time.Since(c.state.attemptedAt) >= minFetchInterval {
		c.fetchDone = make(chan struct{})
		go c.runFetch()
	}
	return c.fetchDone
}

// runFetch is shared by all waiting callers, so it uses no caller's context.
func (c *keyCache) runFetch() {
	ctx, cancel := context.WithTimeout(context.Background(), fetchTimeout)
	defer cancel()
	keys, err := c.fetch(ctx)

	c.mu.Lock()
	defer c.mu.Unlock()
	c.state.attemptedAt, c.state.err = time.Now(), err
	if err == nil {
		c.state.keys, c.state.fetchedAt = keys, c.state.attemptedAt
	}
	close(c.fetchDone)
	c.fetchDone = nil
}
