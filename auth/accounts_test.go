package auth_test

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"namebeta-mcp/auth"
	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/store"
	"namebeta-mcp/internal/store/storetest"
)

func TestAllowlistMatchesWholeDomainsAndAddresses(t *testing.T) {
	allowlist := auth.Allowlist{"work.example", "Guest@other.example"}
	for email, expected := range map[string]bool{
		"ada@work.example": true, "Ada@WORK.example": true, "guest@other.example": true,
		"ada@other.example": false, "ada@sub.work.example": false, "ada@homework.example": false, "ada@work.example.org": false,
		"ada@work.example@other.example": false, "ada@wor\u212a.example": false, "work.example": false, "": false,
	} {
		if actual := allowlist.Allows(email); actual != expected {
			t.Errorf("Allows(%q) = %t, expected %t", email, actual, expected)
		}
	}
	if !(auth.Allowlist{"*"}).Allows("") || (auth.Allowlist{}).Allows("ada@work.example") {
		t.Error("* must admit every user, and an empty list none")
	}
}

func TestProviderUserHasAccessOnlyWhilePolicyHolds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		records, identity := new(store.Memory), auth.Identity{Issuer: "https://id.example", Subject: "1", Email: "ada@work.example"}
		policy := auth.LoginPolicy{Issuer: identity.Issuer, Allowlist: auth.Allowlist{"work.example"}}
		accounts := auth.NewAccounts(records, policy)
		name, err := accounts.RecordSignIn(t.Context(), identity)
		storetest.RequireNoError(t, err)
		assertAccess := func(description string, policy auth.LoginPolicy, expected bool) {
			t.Helper()
			if err := auth.NewAccounts(records, policy).CheckAccess(t.Context(), name); (err == nil) != expected {
				t.Errorf("%s: CheckAccess = %v, expected access %t", description, err, expected)
			}
		}
		assertAccess("another allowlist", auth.LoginPolicy{Issuer: identity.Issuer, Allowlist: auth.Allowlist{"other.example"}}, false)
		assertAccess("another issuer", auth.LoginPolicy{Issuer: "https://new.example", Allowlist: auth.Allowlist{"*"}}, false)
		time.Sleep(auth.SignInValidity - time.Second)
		assertAccess("a second before the lapse", policy, true)
		time.Sleep(time.Second)
		assertAccess("at the lapse", policy, false)

		_, err = accounts.RecordSignIn(t.Context(), identity)
		storetest.RequireNoError(t, err)
		assertAccess("after another sign-in", policy, true)

		identity.Email = "ada@home.example"
		if _, err := accounts.RecordSignIn(t.Context(), identity); !auth.IsTokenRejected(err) {
			t.Errorf("RecordSignIn with an unlisted address = %v, expected a rejection", err)
		}
		assertAccess("after that sign-in", policy, false)
	})
}

func TestDescendantKeysEndWithTheirAncestor(t *testing.T) {
	for _, isRevoked := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			ctx, keys := t.Context(), auth.NewKeys(new(store.Memory))
			secret, root, err := keys.Create(ctx, "ada", auth.KeyOptions{Expires: time.Now().Add(time.Hour)})
			leaf := root
			for range 4 {
				storetest.RequireNoError(t, err)
				secret, leaf, err = keys.Create(ctx, "ada", auth.KeyOptions{ParentID: leaf.ID})
			}
			if _, _, err := keys.Create(ctx, "ada", auth.KeyOptions{ParentID: leaf.ID}); !errors.Is(err, auth.ErrKeyChainTooLong) {
				t.Errorf("a fifth generation = %v, expected ErrKeyChainTooLong", err)
			}
			_, err = keys.Verify(ctx, secret)
			storetest.RequireNoError(t, err)

			expected := nberrors.TokenExpired
			if isRevoked {
				expected = nberrors.TokenInvalid
				storetest.RequireNoError(t, keys.Revoke(ctx, root.ID))
			} else {
				time.Sleep(time.Hour)
			}
			_, err = keys.Verify(ctx, secret)
			if active, _ := keys.List(ctx); !nberrors.Is(err, expected) || len(active) > 0 {
				t.Errorf("Verify = %v and List = %v, expected %s and no key", err, active, expected)
			}
		})
	}
}

func TestInvitationYieldsOneKeyAndExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, records := t.Context(), new(store.Memory)
		invitations := auth.NewInvitations(records)
		secret, _ := invitations.Create(ctx, "ada", time.Now().Add(time.Hour))
		unusedSecret, _ := invitations.Create(ctx, "bob", time.Now().Add(time.Hour))
		invitation, err := invitations.Identify(ctx, secret)
		storetest.RequireNoError(t, err)

		var successCount atomic.Int64
		var wg sync.WaitGroup
		for range 8 {
			wg.Go(func() {
				if _, _, err := invitations.Redeem(ctx, invitation); err == nil {
					successCount.Add(1)
				}
			})
		}
		wg.Wait()
		if keys, _ := auth.NewKeys(records).List(ctx); successCount.Load() != 1 || len(keys) != 1 {
			t.Errorf("%d redemptions and %d keys, expected 1 of each", successCount.Load(), len(keys))
		}

		time.Sleep(time.Hour)
		if _, err := invitations.Identify(ctx, unusedSecret); !auth.IsTokenRejected(err) {
			t.Errorf("Identify after the expiry = %v, expected a rejection", err)
		}
	})
}
