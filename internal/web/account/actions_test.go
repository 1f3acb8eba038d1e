package account_test

import (
	"net/http"
	"strings"
	"testing"
)

func TestAccountCannotActOnAnothersKeysOrGrants(t *testing.T) {
	s := startSite(t)
	owner, other := s.signIn(ada), s.signIn(bob)
	key, keyID := owner.createKey()
	tokens := owner.connectHost(ada)
	grantID := owner.get("/account").findText(`id="host-(\w+)"`)

	if page := other.get("/account").body; strings.Contains(page, keyID) || strings.Contains(page, grantID) {
		t.Error("the other account's page lists the key or the grant")
	}
	for _, id := range []string{keyID, key} {
		other.submitAction("keys/revoke", "id="+id).assertStatus(t, "revoke", http.StatusNotFound)
		other.submitAction("keys/label", "label=changed&id="+id).assertStatus(t, "label", http.StatusNotFound)
	}
	other.submitAction("hosts/disconnect", "id="+grantID).assertStatus(t, "disconnect", http.StatusNotFound)
	if must(s.keys.Identify(t.Context(), key)).Label != "laptop" || !s.isAccepted(tokens.Access) {
		t.Fatal("the key or the grant has changed")
	}

	owner.submitAction("keys/label", "label=<b>&id="+keyID).assertStatus(t, "the owner's label", http.StatusSeeOther)
	if !strings.Contains(owner.get("/account").body, "<bdi>&lt;b&gt;</bdi>") {
		t.Error("the page does not show the label as text")
	}
	owner.submitAction("keys/revoke", "id="+keyID)
	owner.submitAction("hosts/disconnect", "id="+grantID)
	if s.isAccepted(key) || s.isAccepted(tokens.Access) {
		t.Error("the key or the token works after its owner revoked it")
	}
}

func TestActionsRejectForgedRequests(t *testing.T) {
	s := startSite(t)
	b := s.signIn(ada)
	for name, r := range map[string]response{
		"no token":                b.post("/account/keys/create", ""),
		"another session's token": b.post("/account/keys/create", "csrf_token="+s.signIn(bob).getCSRFToken()),
		"another origin":          b.post("/account/keys/create", "csrf_token="+b.getCSRFToken(), "Origin", "https://other.example"),
		"no session":              s.newBrowser().post("/account/keys/create", "csrf_token="),
		"cross-site sign-in":      b.post("/account/sign-in", "key=x", "Sec-Fetch-Site", "cross-site"),
	} {
		r.assertStatus(t, name, http.StatusForbidden)
	}
	if keys := must(s.keys.List(t.Context())); len(keys) > 0 {
		t.Errorf("keys = %v, expected none", keys)
	}
	if policy := b.get("/account").header.Get("Content-Security-Policy"); !strings.Contains(policy, "frame-ancestors 'none'") {
		t.Errorf("the policy %q allows framing", policy)
	}
}

func TestRevokingKeyEndsItsSessionAndKeys(t *testing.T) {
	s := startSite(t)
	owner, b := s.signIn(ada), s.newBrowser()
	parent, parentID := owner.createKey()
	cookie := b.post("/account/sign-in", "key=+"+parent+"+").header.Get("Set-Cookie")
	if !strings.HasPrefix(cookie, "__Host-") || !strings.HasSuffix(cookie, "HttpOnly; Secure; SameSite=Lax") {
		t.Errorf("the session cookie is %q", cookie)
	}
	child, _ := b.createKey()

	owner.submitAction("keys/revoke", "id="+parentID)

	if b.isSignedIn() || s.isAccepted(child) {
		t.Error("the revoked key's session or child key still works")
	}
}

func TestSignOutEndsSessionOnServer(t *testing.T) {
	b := startSite(t).newBrowser()
	cookie, _, _ := strings.Cut(b.get(b.startLogin(ada)).header.Get("Set-Cookie"), ";")
	b.submitAction("sign-out", "").assertStatus(t, "sign out", http.StatusSeeOther)
	if strings.Contains(b.sendRequest(http.MethodGet, "/account", "", "Cookie", cookie).body, "csrf_token") {
		t.Error("a copy of the cookie still works")
	}
}

func TestCreateKeyEnforcesLimits(t *testing.T) {
	b := startSite(t).signIn(ada)
	b.submitAction("keys/create", "days=-1").assertStatus(t, "a negative lifetime", http.StatusBadRequest)
	b.submitAction("keys/create", "label="+strings.Repeat("x", 5000)).assertStatus(t, "an oversized form", http.StatusBadRequest)
	for range 20 {
		b.createKey()
	}
	b.submitAction("keys/create", "").assertStatus(t, "key 21", http.StatusConflict)
}

func TestRevokingKeysDoesNotAllowUnboundedCreation(t *testing.T) {
	s := startSite(t)
	b := s.signIn(ada)
	for range 40 {
		_, id := b.createKey()
		if err := s.keys.Revoke(t.Context(), id); err != nil {
			t.Fatal(err)
		}
	}
	b.submitAction("keys/create", "").assertStatus(t, "key 41", http.StatusTooManyRequests)
	s.signIn(bob).createKey()
}
