package authserver

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"net/http"
	"slices"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/zitadel/oidc/v3/pkg/oidc"

	"namebeta-mcp/internal/store"
)

const (
	signingAlgorithm = jose.ES256

	// clockSkew covers clock differences between replicas, and a token signed during a rotation.
	clockSkew = time.Minute

	keyRingID = "ring"
)

// RotateSigningKey replaces the signing key, and returns the new key's ID. Running servers use it
// immediately, and issued tokens remain valid until they expire.
func RotateSigningKey(ctx context.Context, records store.Store) (string, error) {
	newKey, err := newSigningKey()
	if err != nil {
		return "", err
	}
	return newKey.JWK.KeyID, newSigningKeyStore(records).table.Update(ctx, keyRingID, func(row *store.Row[[]signingKey]) error {
		now := time.Now()
		if row.Exists {
			row.Value[0] = signingKey{JWK: row.Value[0].JWK.Public(), RetiredAt: now}
		}
		// A retired public key is retained for grantTTL, so that an idle client's old token is
		// rejected as expired and does not count toward the invalid token limit.
		retired := slices.DeleteFunc(row.Value, func(k signingKey) bool { return now.Sub(k.RetiredAt) > grantTTL })
		row.Value, row.Exists = slices.Insert(retired, 0, newKey), true
		return nil
	})
}

type signingKey struct {
	JWK       jose.JSONWebKey `json:"jwk"`
	RetiredAt time.Time       `json:"retired,omitzero"`
}

func newSigningKey() (signingKey, error) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	return signingKey{JWK: jose.JSONWebKey{
		Key:       private,
		KeyID:     rand.Text(),
		Algorithm: string(signingAlgorithm),
		Use:       oidc.KeyUseSignature,
	}}, err
}

// signingKeyStore holds the key ring in one row, current key first. It is read on each use, so
// replicas are consistent. [auth.Authenticator]'s cache keeps that read off the hot path.
type signingKeyStore struct{ table store.Table[[]signingKey] }

func newSigningKeyStore(records store.Store) signingKeyStore {
	return signingKeyStore{store.NewTable[[]signingKey](records, "oauth-signing")}
}

// getOrCreateKeyRing creates the first key if none exists. Concurrent replicas agree on one.
func (k signingKeyStore) getOrCreateKeyRing(ctx context.Context) ([]signingKey, error) {
	return getOrCreateRow(ctx, k.table, keyRingID, func() ([]signingKey, error) {
		first, err := newSigningKey()
		return []signingKey{first}, err
	})
}

func (k signingKeyStore) getCurrentKey(ctx context.Context) (jose.JSONWebKey, error) {
	ring, err := k.getOrCreateKeyRing(ctx)
	if err != nil {
		return jose.JSONWebKey{}, err
	}
	return ring[0].JWK, nil
}

func (k signingKeyStore) findKey(ctx context.Context, id string) (signingKey, bool, error) {
	row, err := k.table.Get(ctx, keyRingID)
	for _, key := range row.Value {
		if key.JWK.KeyID == id {
			return key, true, nil
		}
	}
	return signingKey{}, false, err
}

// listPublicKeys returns the keys whose tokens may be unexpired.
func (s *Server) listPublicKeys(_ http.ResponseWriter, r *http.Request) (jose.JSONWebKeySet, error) {
	var set jose.JSONWebKeySet
	ring, err := s.signingKeys.getOrCreateKeyRing(r.Context())
	if err != nil {
		return set, newUnavailableError(r.Context(), err)
	}
	for _, key := range ring {
		if key.RetiredAt.IsZero() || time.Since(key.RetiredAt) < s.options.AccessTokenTTL+clockSkew {
			set.Keys = append(set.Keys, key.JWK.Public())
		}
	}
	return set, nil
}
