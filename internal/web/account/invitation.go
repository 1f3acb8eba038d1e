package account

import (
	"cmp"
	"net/http"

	"namebeta-mcp/auth"
)

var invitationPage = newPage[auth.Invitation]("invitation.html")

// serveInvitation changes nothing, because mail scanners and chat previews open links.
func (s *server) serveInvitation(w http.ResponseWriter, r *http.Request) error {
	invitation, err := s.invitations.Identify(r.Context(), r.PathValue("secret"))
	if err == nil {
		invitationPage.Write(w, r, http.StatusOK, "Invitation", invitation)
	}
	return err
}

func (s *server) acceptInvitation(w http.ResponseWriter, r *http.Request) error {
	secret, key, err := s.redeemInvitation(r)
	s.reportSignIn(auth.SignInWithInvitation, key.Account, err)
	if err != nil {
		return err
	}
	s.newKeyCookie.Set(w, secret)
	return s.enterAccount(w, r, key.Account, key.ID)
}

func (s *server) redeemInvitation(r *http.Request) (secret string, key auth.Key, err error) {
	ctx := r.Context()
	invitation, err := s.invitations.Identify(ctx, r.PathValue("secret"))
	if err != nil {
		return "", auth.Key{}, err
	}
	if err := s.Accounts.CheckAccess(ctx, invitation.Account); err != nil {
		return "", auth.Key{}, err
	}
	err = s.Accounts.Update(ctx, invitation.Account, func(account *auth.Account) {
		account.DisplayName = cmp.Or(account.DisplayName, auth.SanitizeLabel(r.PostFormValue("name")))
	})
	if err != nil {
		return "", auth.Key{}, err
	}
	return s.invitations.Redeem(ctx, invitation)
}
