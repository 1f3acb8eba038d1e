package httptransport

import (
	"net/http"

	"namebeta-mcp/auth"
	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/httpserver"
)

// An Authenticator identifies the sender of a request. [auth.Authenticator] implements it.
type Authenticator interface {
	AuthenticateRequest(*http.Request) (auth.Principal, error)
	// Challenge returns the WWW-Authenticate value for an error from AuthenticateRequest, or "".
	Challenge(*http.Request, error) string
}

// authenticateBearer sets req.Account from the bearer token, or rejects req.
func authenticateBearer(authenticator Authenticator) middleware {
	return func(req *request, next handler) *nberrors.Error {
		principal, err := authenticator.AuthenticateRequest(req.http)
		if err != nil {
			if challenge := authenticator.Challenge(req.http, err); challenge != "" {
				req.response.Header().Set("WWW-Authenticate", challenge)
			}
			return convertDependencyError(err)
		}
		httpserver.MarkAuthenticated(req.http.Context())
		req.Account = principal.Account
		return next(req)
	}
}
