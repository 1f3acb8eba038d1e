package account

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"time"

	"namebeta-mcp/auth"
)

const sessionTTL = 12 * time.Hour

var errNoSession = errors.New("no session")

// A sessionRecord is stored under the hash of the session cookie.
type sessionRecord struct {
	Account string `json:"account"`

	// KeyID is the access key that signed in, if any. It is the parent of the keys that the session
	// creates, and the session ends with it.
	KeyID string `json:"key_id,omitzero"`

	// AccountCreated distinguishes the account from a later one with the same name. It is set if
	// there is no key, whose revocation would end the session when the account is deleted.
	AccountCreated time.Time `json:"account_created,omitzero"`

	CSRFToken string `json:"csrf_token"`
}

// startSession always sets a new cookie, so a value planted before sign-in gains nothing.
func (s *server) startSession(w http.ResponseWriter, r *http.Request, account, keyID string) error {
	secret, session := rand.Text(), sessionRecord{Account: account, KeyID: keyID, CSRFToken: rand.Text()}
	if keyID == "" {
		record, err := s.Accounts.Get(r.Context(), account)
		if err != nil {
			return err
		}
		session.AccountCreated = record.Created
	}
	if err := s.sessions.Put(r.Context(), auth.HashSecret(secret), session, time.Now().Add(sessionTTL)); err != nil {
		return fmt.Errorf("store session: %w", err)
	}
	s.sessionCookie.Set(w, secret)
	return nil
}

// getSession returns errNoSession unless r has a session whose key and account still have access.
func (s *server) getSession(r *http.Request) (sessionRecord, error) {
	row, err := s.sessions.Get(r.Context(), auth.HashSecret(s.sessionCookie.Get(r)))
	session, isActive := row.Value, row.Exists
	if isActive {
		isActive, err = s.isCredentialActive(r.Context(), session)
	}
	if isActive {
		err = s.Accounts.CheckAccess(r.Context(), session.Account)
	}
	if err == nil && !isActive || auth.IsTokenRejected(err) {
		return sessionRecord{}, errNoSession
	}
	return session, err
}

// isCredentialActive reports whether the key or the provider account that opened session still exists.
func (s *server) isCredentialActive(ctx context.Context, session sessionRecord) (bool, error) {
	if session.KeyID != "" {
		_, isActive, err := s.keys.GetActive(ctx, session.KeyID)
		return isActive, err
	}
	account, err := s.Accounts.Get(ctx, session.Account)
	return err == nil && account.Created.Equal(session.AccountCreated), err
}

// An action changes the session's account, and returns the notice to show afterwards.
type action func(http.ResponseWriter, *http.Request, sessionRecord) (notice string, err error)

// wrapAction requires a session and its CSRF token. The token protects a browser that sends neither
// of the headers that [http.CrossOriginProtection] reads.
func (s *server) wrapAction(run action) http.Handler {
	return s.wrapHandler(func(w http.ResponseWriter, r *http.Request) error {
		session, err := s.getSession(r)
		switch {
		case errors.Is(err, errNoSession):
			return message{http.StatusForbidden, "Signed out", "Your session has ended, so nothing was changed. Sign in again."}
		case err != nil:
			return err
		case subtle.ConstantTimeCompare([]byte(r.PostFormValue("csrf_token")), []byte(session.CSRFToken)) != 1:
			return message{http.StatusForbidden, "Request refused", "The form belongs to another session, so nothing was changed."}
		}
		notice, err := run(w, r, session)
		if err == nil {
			redirectToOverview(w, r, notice)
		}
		return err
	})
}

func (s *server) signOut(w http.ResponseWriter, r *http.Request, _ sessionRecord) (string, error) {
	s.sessionCookie.Delete(w)
	return "", s.sessions.Delete(r.Context(), auth.HashSecret(s.sessionCookie.Get(r)))
}
