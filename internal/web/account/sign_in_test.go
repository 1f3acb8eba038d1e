package account_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"namebeta-mcp/auth"
	"namebeta-mcp/internal/store"
)

var (
	ada = newClaims("1", "ada@corp.example")
	bob = newClaims("2", "bob@corp.example")
)

func TestCallbackRejectsUserAndCreatesNoAccount(t *testing.T) {
	s := startSite(t)
	for name, tc := range map[string]struct {
		user   claims
		status int
	}{
		"address outside the allowlist": {newClaims("1", "ada@other.example"), http.StatusForbidden},
		"unverified address":            {claims{"sub": "1", "email": "ada@corp.example", "email_verified": false}, http.StatusForbidden},
		"no email_verified claim":       {claims{"sub": "1", "email": "ada@corp.example"}, http.StatusForbidden},
		"another nonce":                 {claims{"sub": "1", "email": "ada@corp.example", "email_verified": true, "nonce": "x"}, http.StatusServiceUnavailable},
		"another audience":              {claims{"sub": "1", "email": "ada@corp.example", "email_verified": true, "aud": "x"}, http.StatusServiceUnavailable},
	} {
		b := s.newBrowser()
		b.get(b.startLogin(tc.user)).assertStatus(t, name, tc.status)
		if b.isSignedIn() || len(must(s.accounts.List(t.Context()))) > 0 {
			t.Errorf("%s: got a session or an account", name)
		}
	}
}

func TestCallbackRejectsReplayedState(t *testing.T) {
	b := startSite(t).newBrowser()
	callback := b.startLogin(ada)
	b.get(callback).assertStatus(t, "the first callback", http.StatusSeeOther)
	b.get(callback).assertStatus(t, "the replay", http.StatusForbidden)
}

func TestCallbackRejectsAnotherBrowser(t *testing.T) {
	s := startSite(t)
	withoutCookie, withOwnCookie := s.newBrowser(), s.newBrowser()
	withOwnCookie.startLogin(bob)
	for _, other := range []browser{withoutCookie, withOwnCookie} {
		other.get(s.newBrowser().startLogin(ada)).assertStatus(t, "the callback", http.StatusForbidden)
		if other.isSignedIn() {
			t.Error("the other browser has a session")
		}
	}
}

func TestSignInsInTwoTabsBothComplete(t *testing.T) {
	b := startSite(t).newBrowser()
	for _, callback := range []string{b.startLogin(ada), b.startLogin(ada)} {
		b.get(callback).assertStatus(t, "the callback", http.StatusSeeOther)
	}
}

func TestAccountIsKeyedBySubjectNotAddress(t *testing.T) {
	s := startSite(t)
	_, keyID := s.signIn(ada).createKey()
	if !strings.Contains(s.signIn(newClaims("1", "renamed@corp.example")).get("/account").body, keyID) {
		t.Error("the same subject with a new address does not see its key")
	}
	if strings.Contains(s.signIn(newClaims("3", "ada@corp.example")).get("/account").body, keyID) {
		t.Error("another subject with the same address sees the key")
	}
}

func TestEachClientNeedsConsentBeforeProvider(t *testing.T) {
	b := startSite(t).signIn(ada)
	b.connectHost(ada)
	_, authorizationURL := b.registerHost()
	b.get(authorizationURL+"&decision=login").assertStatus(t, "a second client's request", http.StatusOK)
	b.post(authorizationURL, "decision=login", "Sec-Fetch-Site", "cross-site").assertStatus(t, "a cross-site consent", http.StatusForbidden)
}

func TestDecliningAtProviderReturnsToHost(t *testing.T) {
	b := startSite(t).newBrowser()
	_, authorizationURL := b.registerHost()
	callback := b.provider.authenticate(b.post(authorizationURL, "decision=login").location, ada)
	location := b.get(callback + "&error=access_denied").location
	if query := must(url.Parse(location)).Query(); query.Get("error") != "access_denied" || query.Get("state") != "host-state" || query.Has("code") {
		t.Errorf("the redirect is %q, expected access_denied with the host's state", location)
	}
}

func TestLossOfAccessEndsSessionKeysAndGrants(t *testing.T) {
	for name, edit := range map[string]func(*auth.Account){
		"suspended":           func(a *auth.Account) { a.IsSuspended = true },
		"lapsed":              func(a *auth.Account) { a.LastSignIn = time.Now().Add(-auth.SignInValidity) },
		"address not allowed": func(a *auth.Account) { a.Email = "ada@other.example" },
	} {
		t.Run(name, func(t *testing.T) {
			s := startSite(t)
			b := s.signIn(ada)
			key, _ := b.createKey()
			tokens := b.connectHost(ada)
			if !s.isAccepted(key) || !s.isAccepted(tokens.Access) {
				t.Fatal("the key or the token is rejected before the change")
			}
			if err := s.accounts.Update(t.Context(), must(s.keys.Identify(t.Context(), key)).Account, edit); err != nil {
				t.Fatal(err)
			}
			if actual := [...]bool{b.isSignedIn(), s.isAccepted(key), s.isAccepted(tokens.Access)}; actual != [3]bool{} {
				t.Errorf("session, key and token accepted = %v, expected none", actual)
			}
			b.post("/account/sign-in", "key="+key).assertStatus(t, "sign in with the key", http.StatusForbidden)
			b.post("/oauth/token", url.Values{"grant_type": {"refresh_token"}, "client_id": {tokens.clientID}, "refresh_token": {tokens.Refresh}}.Encode()).
				assertStatus(t, "a refresh", http.StatusBadRequest)
		})
	}
}

func TestInvitationWorksOnce(t *testing.T) {
	s := startSite(t)
	link := "/invite/" + must(auth.NewInvitations(s.records).Create(t.Context(), "grace", time.Now().Add(time.Hour)))
	b, other := s.newBrowser(), s.newBrowser()
	other.get(link).assertStatus(t, "a link preview", http.StatusOK)
	other.post(link+"x", "").assertStatus(t, "an incorrect secret", http.StatusForbidden)
	b.post(link, "name=Grace").assertStatus(t, "the first use", http.StatusSeeOther)
	if !s.isAccepted(b.readNewKey()) {
		t.Error("the invitation's key is rejected")
	}
	other.post(link, "").assertStatus(t, "the replay", http.StatusForbidden)
}

func TestUnfinishedSignInsStoreNothing(t *testing.T) {
	s := startSite(t)
	_, authorizationURL := s.newBrowser().registerHost()
	for range 50 {
		b := s.newBrowser()
		b.post(authorizationURL+"&padding="+strings.Repeat("x", 3000), "decision=login").assertStatus(t, "the consent", http.StatusSeeOther)
		b.get(strings.Replace(b.startLogin(ada), "code=", "code=x", 1))
	}
	var storedBytes int
	for _, table := range []store.Store{s.records, s.counters} {
		_ = table.Scan(t.Context(), "", func(key string, e store.Entry) error { // store.Memory cannot fail
			storedBytes += len(key) + len(e.Value)
			return nil
		})
	}
	if storedBytes > 200 {
		t.Errorf("the stores hold %d bytes, expected only the client ID key and two rate limit counters", storedBytes)
	}
}

func TestAbandonedSignInsDoNotBlockTheNext(t *testing.T) {
	b := startSite(t).newBrowser()
	_, authorizationURL := b.registerHost()
	for range 30 {
		if cookie := b.post(authorizationURL, "decision=login").header.Get("Set-Cookie"); len(cookie) > 4096 {
			t.Fatalf("the cookie has %d bytes, which a browser would discard", len(cookie))
		}
	}
	b.post(authorizationURL+"&padding="+strings.Repeat("x", 4000), "decision=login").assertStatus(t, "an oversized request", http.StatusBadRequest)
	b.connectHost(ada)
}

// A failure would raise the operator's alert, which an anonymous client must not be able to do.
func TestInvalidCallbackIsRefusalNotFailure(t *testing.T) {
	b := startSite(t).newBrowser()
	b.get(strings.Replace(b.startLogin(ada), "code=", "code=x", 1)).assertStatus(t, "an unknown code", http.StatusForbidden)
	b.get(b.startLogin(ada)+"&error=invalid_scope").assertStatus(t, "an error parameter", http.StatusForbidden)
}

func TestSessionOfDeletedAccountStaysEndedAfterNewSignIn(t *testing.T) {
	s := startSite(t)
	old := s.signIn(ada)
	if err := s.accounts.Delete(t.Context(), must(s.accounts.List(t.Context()))[0].Name); err != nil {
		t.Fatal(err)
	}
	if current := s.signIn(ada); !current.isSignedIn() || old.isSignedIn() {
		t.Errorf("signed in: new session %t, old session %t; expected only the new one", current.isSignedIn(), old.isSignedIn())
	}
}

func TestProviderUserCannotCreateUnboundedGrants(t *testing.T) {
	b := startSite(t).newBrowser()
	_, authorizationURL := b.registerHost()
	approve := func(user claims) response {
		return b.get(b.provider.authenticate(b.post(authorizationURL, "decision=login").location, user))
	}
	for range 100 {
		approve(ada).assertStatus(t, "an approval within the burst", http.StatusFound)
	}
	approve(ada).assertStatus(t, "approval 101", http.StatusTooManyRequests)
	approve(bob).assertStatus(t, "another account's approval", http.StatusFound)
}
