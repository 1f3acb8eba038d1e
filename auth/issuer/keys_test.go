package issuer

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-jose/go-jose/v4"
)

// A fakeKeySource simulates a provider with a latency of one second.
type fakeKeySource struct {
	cache keyCache

	mu         sync.Mutex
	id         string // of its one key; "" while it is down
	fetchCount int
}

func newFakeKeySource(id string) *fakeKeySource {
	s := &fakeKeySource{id: id}
	s.cache.fetch = func(context.Context) ([]jose.JSONWebKey, error) {
		time.Sleep(time.Second)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.fetchCount++
		if s.id == "" {
			return nil, errors.New("down")
		}
		return []jose.JSONWebKey{{KeyID: s.id, Key: make(ed25519.PublicKey, ed25519.PublicKeySize)}}, nil
	}
	return s
}

func (s *fakeKeySource) publishKey(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.id = id
}

func (s *fakeKeySource) assertLookup(t *testing.T, id, expected string) {
	t.Helper()
	got := "unknown"
	if _, found, err := s.cache.findKey(t.Context(), jose.Header{KeyID: id, Algorithm: "EdDSA"}); err != nil {
		got = "outage"
	} else if found {
		got = "found"
	}
	if got != expected {
		t.Errorf("findKey(%s) = %s, expected %s", id, got, expected)
	}
}

func TestKeyCacheFollowsRotation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newFakeKeySource("first")
		s.assertLookup(t, "first", "found")

		s.publishKey("second")
		time.Sleep(minFetchInterval)
		s.assertLookup(t, "second", "found")
		s.assertLookup(t, "first", "unknown")

		// A revoked key is removed even if no token references its successor.
		s.publishKey("third")
		time.Sleep(keyRefreshInterval + time.Second)
		s.assertLookup(t, "second", "found")
		time.Sleep(2 * time.Second)
		s.assertLookup(t, "second", "unknown")
	})
}

func TestUnknownKeyIDsDoNotExceedFetchRate(t *testing.T) {
	for id, expected := range map[string]string{"key": "unknown", "": "outage"} {
		synctest.Test(t, func(t *testing.T) {
			s := newFakeKeySource(id)
			var wg sync.WaitGroup
			for i := range 600 {
				wg.Go(func() { s.assertLookup(t, fmt.Sprint(i), expected) })
				time.Sleep(100 * time.Millisecond)
			}
			wg.Wait()
			if s.fetchCount > 12 {
				t.Errorf("%d fetches in one minute, expected at most 12", s.fetchCount)
			}
		})
	}
}

func TestOutageUsesCachedKeysUntilMaxAge(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newFakeKeySource("")
		s.assertLookup(t, "key", "outage")
		s.publishKey("key")
		time.Sleep(minFetchInterval)
		s.assertLookup(t, "key", "found")

		s.publishKey("")
		time.Sleep(maxKeyAge - time.Minute)
		s.assertLookup(t, "key", "found")
		s.assertLookup(t, "newer", "outage")
		time.Sleep(time.Minute)
		s.assertLookup(t, "key", "outage")

		s.publishKey("key")
		time.Sleep(minFetchInterval)
		s.assertLookup(t, "key", "found")
	})
}
