package account

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"namebeta-mcp/auth"
	"namebeta-mcp/auth/authserver"
	"namebeta-mcp/internal/httpx"
	"namebeta-mcp/internal/ratelimit"
)

const (
	maxKeysPerAccount = 20
	maxKeyDays        = 3650
)

// keyCreationLimit is per account. A revoked key's record is permanent, so maxKeysPerAccount alone
// does not bound the store.
var keyCreationLimit = ratelimit.Limit{Interval: time.Hour, Burst: 2 * maxKeysPerAccount}

// notices are the confirmations that the overview shows, by the value of its notice parameter.
var notices = map[string]string{
	"labeled":      "The label is saved.",
	"revoked":      "The key is revoked, with the keys and connections made with it.",
	"disconnected": "The host is disconnected.",
}

// errNotFound does not distinguish another account's key or connection from one that does not exist.
var errNotFound = message{http.StatusNotFound, "Not found", "Your account has no such key or connection. It may already have been removed."}

// createKey passes the secret to the overview in a short-lived cookie, so that it is never stored
// and a reload creates no second key.
func (s *server) createKey(w http.ResponseWriter, r *http.Request, session sessionRecord) (string, error) {
	options := auth.KeyOptions{Label: r.PostFormValue("label"), ParentID: session.KeyID}
	days, err := strconv.Atoi(cmp.Or(r.PostFormValue("days"), "0"))
	if err != nil || days < 0 || days > maxKeyDays {
		return "", message{http.StatusBadRequest, "Cannot create the key", fmt.Sprintf("Its lifetime must be a whole number of days, up to %d.", maxKeyDays)}
	}
	if days > 0 {
		options.Expires = time.Now().AddDate(0, 0, days)
	}
	keys, err := s.listKeys(r.Context(), session.Account)
	if err != nil {
		return "", err
	}
	if len(keys) >= maxKeysPerAccount {
		return "", message{http.StatusConflict, "Cannot create the key", fmt.Sprintf("An account may have %d keys. Revoke one first.", maxKeysPerAccount)}
	}
	if decision := s.keyLimiter.Reserve(r.Context(), session.Account, keyCreationLimit, time.Time{}); !decision.Allowed {
		httpx.SetRetryAfter(w.Header(), decision.RetryAfter)
		return "", message{http.StatusTooManyRequests, "Cannot create the key", "Your account has created too many keys. Try again in an hour."}
	}
	secret, _, err := s.keys.Create(r.Context(), session.Account, options)
	if errors.Is(err, auth.ErrKeyChainTooLong) {
		return "", message{http.StatusConflict, "Cannot create the key", "The key that you signed in with is too far from your first one. Sign in with an earlier key."}
	}
	if err == nil {
		s.newKeyCookie.Set(w, secret)
	}
	return "", err
}

func (s *server) labelKey(_ http.ResponseWriter, r *http.Request, session sessionRecord) (string, error) {
	key, err := s.getOwnKey(r, session)
	if err != nil {
		return "", err
	}
	return "labeled", s.keys.SetLabel(r.Context(), key.ID, r.PostFormValue("label"))
}

func (s *server) revokeKey(_ http.ResponseWriter, r *http.Request, session sessionRecord) (string, error) {
	key, err := s.getOwnKey(r, session)
	if err != nil {
		return "", err
	}
	return "revoked", s.keys.Revoke(r.Context(), key.ID)
}

func (s *server) disconnectHost(_ http.ResponseWriter, r *http.Request, session sessionRecord) (string, error) {
	err := s.connections.Revoke(r.Context(), session.Account, r.PostFormValue("id"))
	if errors.Is(err, authserver.ErrNoConnection) {
		err = errNotFound
	}
	return "disconnected", err
}

// getOwnKey returns the key that the form names, if it belongs to the session's account.
func (s *server) getOwnKey(r *http.Request, session sessionRecord) (auth.Key, error) {
	key, isActive, err := s.keys.GetActive(r.Context(), r.PostFormValue("id"))
	if err == nil && (!isActive || key.Account != session.Account) {
		err = errNotFound
	}
	return key, err
}

func (s *server) listKeys(ctx context.Context, account string) ([]auth.Key, error) {
	keys, err := s.keys.List(ctx)
	return slices.DeleteFunc(keys, func(key auth.Key) bool { return key.Account != account }), err
}
