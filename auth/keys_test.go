package auth_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"namebeta-mcp/auth"
	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/store"
	"namebeta-mcp/internal/store/storetest"
)

func TestKeyLifecycle(t *testing.T) {
	ctx, records := t.Context(), &store.Memory{}
	keys := auth.NewKeys(records)
	secret, key, err := keys.Create(ctx, "alice", auth.KeyOptions{})
	storetest.RequireNoError(t, err)

	if strings.Contains(fmt.Sprint(storetest.Dump(t, records, "")), secret[len(secret)-20:]) {
		t.Error("the store holds the secret")
	}
	if principal, err := keys.Verify(ctx, secret); err != nil || principal.Account != "alice" {
		t.Errorf("Verify = %v, %v; expected alice", principal, err)
	}
	for _, invalid := range []string{"", "nbk_", key.ID, "nbk_" + key.ID, secret + "x", secret[:len(secret)-1]} {
		if _, err := keys.Verify(ctx, invalid); !nberrors.Is(err, nberrors.TokenInvalid) {
			t.Errorf("Verify(%q) = %v, expected TokenInvalid", invalid, err)
		}
	}
	if list, _ := keys.List(ctx); len(list) != 1 || list[0].ID != key.ID {
		t.Errorf("List = %v, expected %v", list, key)
	}

	storetest.RequireNoError(t, keys.Revoke(ctx, key.ID))
	storetest.RequireNoError(t, keys.Revoke(ctx, secret))
	_, active, _ := keys.GetActive(ctx, key.ID)
	if list, _ := keys.List(ctx); active || len(list) > 0 {
		t.Errorf("after Revoke, IsActive = %t and List = %v", active, list)
	}
	if err := keys.Revoke(ctx, "unknown"); !errors.Is(err, auth.ErrNoKey) {
		t.Errorf("Revoke(unknown) = %v, expected ErrNoKey", err)
	}
}

func TestAccountNames(t *testing.T) {
	subject := auth.BuildSubjectAccount("idp|42")
	for name, local := range map[string]bool{
		"alice": true, "A.b+c@example.com": true,
		"": false, "-x": false, "a b": false, "a\n": false, strings.Repeat("a", 65): false, subject: false,
	} {
		if _, _, err := auth.NewKeys(&store.Memory{}).Create(t.Context(), name, auth.KeyOptions{}); (err == nil) != local {
			t.Errorf("Create(%q) = %v", name, err)
		}
		if err := auth.ValidateAccount(name); (err == nil) != (local || name == subject) {
			t.Errorf("ValidateAccount(%q) = %v", name, err)
		}
	}
}

func TestOwnerKeyIsCreatedOnce(t *testing.T) {
	for _, kind := range storetest.Kinds {
		t.Run(kind.Name, func(t *testing.T) {
			ctx, replicas := t.Context(), kind.Open(t)
			keys := auth.NewKeys(replicas[0].Records())
			errDelivery := errors.New("cannot write")
			if err := keys.EnsureOwner(ctx, func(string) error { return errDelivery }); !errors.Is(err, errDelivery) {
				t.Fatalf("EnsureOwner = %v, expected the delivery error", err)
			}

			secrets := make(chan string, 10)
			deliver := func(secret string) error { secrets <- secret; return ctx.Err() }
			var wg sync.WaitGroup
			for i := range 9 {
				wg.Go(func() {
					if err := auth.NewKeys(replicas[i%len(replicas)].Records()).EnsureOwner(ctx, deliver); err != nil {
						t.Error(err)
					}
				})
			}
			wg.Wait()
			if len(secrets) != 1 {
				t.Fatalf("%d keys were delivered, expected 1", len(secrets))
			}
			key, err := keys.Identify(ctx, <-secrets)
			storetest.RequireNoError(t, err)
			storetest.RequireNoError(t, keys.Revoke(ctx, key.ID))
			if err := keys.EnsureOwner(ctx, deliver); err != nil || len(secrets) > 0 {
				t.Errorf("after revoking, EnsureOwner = %v and created %d keys", err, len(secrets))
			}
		})
	}
}

func FuzzVerifyAcceptsOnlyExactSecret(f *testing.F) {
	keys := auth.NewKeys(new(store.Memory))
	secret, _, err := keys.Create(f.Context(), "ada", auth.KeyOptions{})
	if err != nil {
		f.Fatal(err)
	}
	for prefixLength := range uint8(len(secret) + 1) {
		f.Add(prefixLength, "")
		f.Add(prefixLength, "_x")
	}
	f.Fuzz(func(t *testing.T, prefixLength uint8, suffix string) {
		token := secret[:min(int(prefixLength), len(secret))] + suffix
		_, err := keys.Verify(t.Context(), token)
		if token == secret && err != nil || token != secret && !nberrors.Is(err, nberrors.TokenInvalid) {
			t.Errorf("Verify(%q) = %v, where the secret is %q", token, err, secret)
		}
	})
}
