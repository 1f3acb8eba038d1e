package authserver

import (
	"errors"
	"maps"
	"net/http"

	"namebeta-mcp/auth"
	"namebeta-mcp/auth/login"
)

// A LoginProvider identifies users who have no access key. *login.Provider implements it.
type LoginProvider interface {
	// Host names the provider on the consent page.
	Host() string

	// Start redirects to the provider. The handler of its callback must pass continuation to
	// [Server.ResumeAuthorization], and only for the browser that sent r.
	Start(w http.ResponseWriter, r *http.Request, continuation string) error
}

// startProviderLogin runs only after the user has consented to this client. The provider may skip
// its own prompt, because all clients share our client ID there (the confused deputy problem).
func (s *Server) startProviderLogin(w http.ResponseWriter, r *http.Request) {
	parameters := maps.Clone(r.Form)
	parameters.Del("key") // a secret that the authorization request does not need
	switch err := s.options.Login.Start(w, r, parameters.Encode()); {
	case errors.Is(err, login.ErrContinuationTooLong):
		newBadRequestPage("The application's request is too long for a sign-in at the identity provider. Use an access key instead.").write(w, r)
	case err != nil:
		s.options.OnSignIn.Observe(auth.SignInWithProvider, err)
		page := newUnavailablePage(r.Context(), err)
		page.Message = "The server cannot reach the identity provider."
		page.write(w, r)
	}
}

// ResumeAuthorization validates the request in continuation again, and passes it to decide, which
// must call its Approve or Deny method.
func (s *Server) ResumeAuthorization(w http.ResponseWriter, r *http.Request, continuation string, decide func(http.ResponseWriter, *http.Request, *AuthorizationRequest)) {
	resumed := r.Clone(r.Context())
	resumed.URL.RawQuery, resumed.Form = continuation, nil
	s.withRequestLog("authorize", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.serveValidRequest(w, r, decide)
	})).ServeHTTP(w, resumed)
}
