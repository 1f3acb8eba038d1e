package authserver

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"net/url"
	"sync"

	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"
	"github.com/zitadel/schema"
)

var getFormDecoder = sync.OnceValue(func() *schema.Decoder {
	decoder := schema.NewDecoder()
	decoder.IgnoreUnknownKeys(true)
	return decoder
})

// serveAuthorization validates an authorization request and passes it to the [ConsentHandler].
func (s *Server) serveAuthorization(w http.ResponseWriter, r *http.Request) {
	if page := s.checkPreconditions(w.Header(), r); page != nil {
		page.write(w, r)
		return
	}
	s.serveValidRequest(w, r, s.options.Consent.ServeConsent)
}

// serveValidRequest passes the authorization request in r to next, or reports why it is invalid.
func (s *Server) serveValidRequest(w http.ResponseWriter, r *http.Request, next func(http.ResponseWriter, *http.Request, *AuthorizationRequest)) {
	request, page := s.parseAuthorizationRequest(r)
	if page != nil {
		page.write(w, r)
		return
	}
	if err := s.validateParameters(request.params, r.Form); err != nil {
		request.writeError(w, r, oidc.DefaultToServerError(err, ""), s.options.Consent.TrustsRedirectURI(request.params.RedirectURI))
		return
	}
	next(w, r, request)
}

// checkPreconditions checks the method, size, origin and rate limit before any parsing.
func (s *Server) checkPreconditions(header http.Header, r *http.Request) *errorPage {
	switch {
	case r.Method != http.MethodGet && r.Method != http.MethodPost:
		header.Set("Allow", "GET, POST")
		return &errorPage{status: http.StatusMethodNotAllowed, Message: "Open this address in a browser."}
	case len(r.URL.RawQuery) > maxMessageBytes:
		return &errorPage{status: http.StatusRequestURITooLong, Message: "The application's request is too long."}
	case s.csrfProtection.Check(r) != nil:
		return &errorPage{status: http.StatusForbidden, Message: "The form was sent from another site."}
	}
	if retryAfter := s.authorizationLimiter.Reserve(r.Context(), s.options.ClientIPs.GetClientIP(r)); retryAfter > 0 {
		return &errorPage{status: http.StatusTooManyRequests, retryAfter: retryAfter, Message: "There were too many attempts from your address."}
	}
	return nil
}

func (s *Server) parseAuthorizationRequest(r *http.Request) (*AuthorizationRequest, *errorPage) {
	params, err := op.ParseAuthorizeRequest(r, getFormDecoder())
	if err != nil {
		return nil, newBadRequestPage("The application's request is malformed.")
	}
	redirectURL, ok := parseRedirectURI(params.RedirectURI, s.options.RedirectSchemes)
	if !ok {
		return nil, newBadRequestPage("The application's redirect_uri " + describeRedirectURIs(s.options.RedirectSchemes) + ".")
	}
	c, page := s.resolveClient(r.Context(), params)
	if page != nil {
		return nil, page
	}
	if op.ValidateAuthReqRedirectURI(c, params.RedirectURI, params.ResponseType) != nil {
		return nil, newBadRequestPage("The application's redirect_uri is not registered for it.")
	}
	return &AuthorizationRequest{server: s, params: params, client: c, redirectURL: redirectURL}, nil
}

func (s *Server) resolveClient(ctx context.Context, params *oidc.AuthRequest) (client, *errorPage) {
	if isDocumentURL(params.ClientID) {
		metadata, err := s.options.Documents.ResolveDocument(ctx, params.ClientID, params.RedirectURI)
		if err != nil {
			return client{}, newBadRequestPage("The application's metadata document is unusable: " + err.Error() + ".")
		}
		return newDocumentClient(params.ClientID, metadata), nil
	}
	c, found, err := s.getRegisteredClient(ctx, params.ClientID)
	if err != nil {
		return client{}, newUnavailablePage(ctx, err)
	}
	if !found {
		return client{}, newBadRequestPage("The application is not registered here, or its registration has expired. " +
			"Remove this server from the application and add it again.")
	}
	return c, nil
}

// validateParameters ignores scope. There is one scope and every grant has a refresh token, so a
// client that requests no scope, or other scopes, receives the same grant.
func (s *Server) validateParameters(params *oidc.AuthRequest, form url.Values) error {
	for name, values := range form {
		if len(values) > 1 && name != "resource" {
			return oidc.ErrInvalidRequest().WithDescription("A parameter is repeated.")
		}
	}
	challenge, err := base64.RawURLEncoding.DecodeString(params.CodeChallenge)
	switch {
	case params.ResponseType == "":
		return oidc.ErrInvalidRequest().WithDescription("response_type is missing.")
	case params.ResponseType != oidc.ResponseTypeCode:
		return &oidc.Error{ErrorType: "unsupported_response_type", Description: "response_type must be code."}
	case params.ResponseMode != "" && params.ResponseMode != oidc.ResponseModeQuery:
		return oidc.ErrInvalidRequest().WithDescription("response_mode must be query.")
	case params.RequestParam != "":
		return oidc.ErrRequestNotSupported().WithDescription("Request objects are not supported.")
	case params.CodeChallengeMethod != oidc.CodeChallengeMethodS256 || err != nil || len(challenge) != sha256.Size:
		return oidc.ErrInvalidRequest().WithDescription("PKCE is required, with code_challenge_method S256.")
	}
	return s.validateResources(params.Resource)
}
