package authserver

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"namebeta-mcp/internal/store"
)

// errConsentRedeemed means that the client has already redeemed a code of the same consent.
var errConsentRedeemed = errors.New("the consent's grant has been redeemed")

// issueCode stores g and returns its authorization code. If consentID is not empty and already has
// a grant, as after a double click, it returns another code for that grant instead.
//
// It cannot return the same code again, because a client that received both redirects would redeem
// it twice, which revokes the grant.
func (s *Server) issueCode(ctx context.Context, consentID string, g grant) (string, error) {
	// A browser cancels the first request of a double click, which must not leave a second grant.
	ctx = context.WithoutCancel(ctx)
	grantID, secret, expires := rand.Text(), rand.Text(), time.Now().Add(codeTTL)
	g.CodeHash = hashSecret(secret)
	// The grant is stored before consentID refers to it, so a missing grant has been revoked.
	if err := s.grants.Put(ctx, grantID, g, expires); err != nil || consentID == "" {
		return grantID + "." + secret, err
	}
	firstID, err := createRowIfAbsent(ctx, s.consents, consentID, grantID, expires)
	if err != nil || firstID == grantID {
		return grantID + "." + secret, err
	}
	if err := s.grants.Delete(ctx, grantID); err != nil {
		return "", err
	}
	return firstID + "." + secret, s.grants.Update(ctx, firstID, func(row *store.Row[grant]) error {
		if !row.Exists || row.Value.isRedeemed() {
			return errConsentRedeemed
		}
		row.Value.addCode(secret)
		row.Expires = expires
		return nil
	})
}
