package account

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"namebeta-mcp/auth"
	"namebeta-mcp/auth/authserver"
	"namebeta-mcp/auth/login"
	"namebeta-mcp/quota"
)

const invalidKeyNotice = "invalid_key"

var signInPage = newPage[signInData]("sign_in.html")

type signInData struct {
	ProviderHost string // empty if there is no login provider
	IsKeyInvalid bool
}

func (s *server) writeSignInPage(w http.ResponseWriter, r *http.Request) {
	data := signInData{IsKeyInvalid: r.FormValue("notice") == invalidKeyNotice}
	if s.Login != nil {
		data.ProviderHost = s.Login.Host()
	}
	signInPage.Write(w, r, http.StatusOK, "Sign in", data)
}

func (s *server) signInWithKey(w http.ResponseWriter, r *http.Request) error {
	key, err := s.keys.Identify(r.Context(), strings.TrimSpace(r.PostFormValue("key")))
	isKeyInvalid := auth.IsTokenRejected(err)
	if err == nil {
		err = s.Accounts.CheckAccess(r.Context(), key.Account)
	}
	s.reportSignIn(auth.SignInWithKey, key.Account, err)
	if isKeyInvalid {
		redirectToOverview(w, r, invalidKeyNotice)
		return nil
	}
	if err != nil {
		return err
	}
	return s.enterAccount(w, r, key.Account, key.ID)
}

func (s *server) startProviderLogin(w http.ResponseWriter, r *http.Request) error {
	err := s.Login.Start(w, r, "")
	if err != nil {
		s.reportSignIn(auth.SignInWithProvider, "", err)
	}
	return err
}

// finishProviderLogin continues to the host whose consent page started the sign-in, or else to the account page.
func (s *server) finishProviderLogin(w http.ResponseWriter, r *http.Request) error {
	var account string
	identity, continuation, err := s.Login.Finish(r)
	if err == nil {
		account, err = s.admitIdentity(r.Context(), identity)
	}
	s.reportSignIn(auth.SignInWithProvider, account, err)
	switch {
	case continuation != "" && errors.Is(err, login.ErrDeclined):
		s.AuthServer.ResumeAuthorization(w, r, continuation, func(w http.ResponseWriter, r *http.Request, request *authserver.AuthorizationRequest) {
			request.Deny(w, r, err.Error())
		})
	case err != nil:
		return err
	case continuation != "":
		s.AuthServer.ResumeAuthorization(w, r, continuation, func(w http.ResponseWriter, r *http.Request, request *authserver.AuthorizationRequest) {
			request.Approve(w, r, authserver.Approval{Account: account})
		})
	default:
		return s.enterAccount(w, r, account, "")
	}
	return nil
}

// admitIdentity creates or renews the account of identity, and gives it the plan of its groups.
func (s *server) admitIdentity(ctx context.Context, identity auth.Identity) (account string, err error) {
	if account, err = s.Accounts.RecordSignIn(ctx, identity); err != nil {
		return account, err
	}
	return account, quota.UpdateAssignment(ctx, s.Records, account, func(a *quota.Assignment) { a.GroupPlan = s.Plans.FindGroupPlan(identity.Groups) })
}

func (s *server) enterAccount(w http.ResponseWriter, r *http.Request, account, keyID string) error {
	err := s.startSession(w, r, account, keyID)
	if err == nil {
		redirectToOverview(w, r, "")
	}
	return err
}

// reportSignIn leaves the logging of a dependency's failure to writeError. Anyone can cause a
// refusal, so its level is one that the log samples.
func (s *server) reportSignIn(method auth.SignInMethod, account string, err error) {
	s.OnSignIn.Observe(method, err)
	switch {
	case err == nil:
		s.Logger.Info("sign-in accepted", "method", method, "account", account)
	case auth.IsTokenRejected(err):
		s.Logger.Warn("sign-in refused", "method", method, "account", account, "reason", err.Error())
	}
}
