package authserver

import (
	_ "embed" // the page template
	"errors"
	"html/template"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"namebeta-mcp/auth"
	"namebeta-mcp/internal/web/layout"
)

var (
	//go:embed connected.html
	connectedHTML     string
	connectedTemplate = layout.New[struct{}](connectedHTML)
)

// A ConsentHandler is the step of authorization that identifies the user and obtains consent.
type ConsentHandler interface {
	// ServeConsent responds to a valid request by calling its Approve or Deny method, or with a
	// page of its own. A form that posts to the same URL is validated again and then passed here,
	// so no state is stored before approval.
	ServeConsent(w http.ResponseWriter, r *http.Request, request *AuthorizationRequest)

	// TrustsRedirectURI reports whether the error for an invalid request may be sent to uri
	// without user interaction. Anyone can register any https URI, so trusting them all makes
	// the server an open redirector (RFC 9700, section 4.11.2).
	TrustsRedirectURI(uri string) bool
}

// An Approval is what a user consented to.
type Approval struct {
	Account string
	KeyID   string   // the access key whose revocation revokes the grant; empty means none
	Scopes  []string // nil means [auth.Scope]

	// IdempotencyKey identifies one rendering of a consent form, so that submitting it twice
	// creates one grant. Empty means that each approval creates a grant.
	IdempotencyKey string
}

// An AuthorizationRequest has a known client, and a redirect URI registered for that client.
// Only such a request may receive a redirect.
type AuthorizationRequest struct {
	server      *Server
	params      *oidc.AuthRequest
	client      client
	redirectURL *url.URL
}

// Approve stores a grant and redirects to the client with its authorization code.
func (a *AuthorizationRequest) Approve(w http.ResponseWriter, r *http.Request, approval Approval) {
	if approval.Scopes == nil {
		approval.Scopes = []string{auth.Scope}
	}
	ctx := r.Context()
	getRequestLog(ctx).account = approval.Account
	if auth.IsLoginAccount(approval.Account) && !a.server.approvalLimiter.Reserve(ctx, approval.Account, approvalLimit, time.Time{}).Allowed {
		page := errorPage{status: http.StatusTooManyRequests, Message: "Your account has connected too many times. Start again in an hour."}
		page.write(w, r)
		return
	}
	if err := a.server.extendClientExpiry(ctx, a.client.ID); err != nil {
		newUnavailablePage(ctx, err).write(w, r)
		return
	}
	code, err := a.server.issueCode(ctx, a.deriveConsentID(approval), grant{
		ClientID:      a.client.ID,
		Account:       approval.Account,
		KeyID:         approval.KeyID,
		Scopes:        approval.Scopes,
		ClientName:    a.client.Name,
		Created:       time.Now().UTC(),
		RedirectURI:   a.params.RedirectURI,
		CodeChallenge: a.params.CodeChallenge,
	})
	switch {
	case errors.Is(err, errConsentRedeemed):
		connectedTemplate.Write(w, r, http.StatusOK, "Already connected", struct{}{})
	case err != nil:
		newUnavailablePage(ctx, err).write(w, r)
	default:
		writeRedirect(w, r, a.buildResponseURL(&op.CodeResponseType{Code: code, State: a.params.State}))
	}
}

// deriveConsentID is equal for two approvals only if they have the same idempotency key, user and
// request. The key alone is not trusted, because it comes from a form.
func (a *AuthorizationRequest) deriveConsentID(approval Approval) string {
	if approval.IdempotencyKey == "" {
		return ""
	}
	fields := []string{approval.Account, approval.KeyID, a.client.ID, a.params.RedirectURI, a.params.CodeChallenge}
	return deriveSecret(approval.IdempotencyKey, strings.Join(append(fields, approval.Scopes...), "\n"))
}

// Deny redirects to the client with the error access_denied.
func (a *AuthorizationRequest) Deny(w http.ResponseWriter, r *http.Request, description string) {
	a.writeError(w, r, oidc.ErrAccessDenied().WithDescription("%s", description), true)
}

// writeError redirects to the client with oauthErr, or else renders a page that links there.
func (a *AuthorizationRequest) writeError(w http.ResponseWriter, r *http.Request, oauthErr *oidc.Error, redirect bool) {
	getRequestLog(r.Context()).reason = string(oauthErr.ErrorType)
	location := a.buildResponseURL(&oidc.Error{ErrorType: oauthErr.ErrorType, Description: oauthErr.Description, State: a.params.State})
	if redirect {
		writeRedirect(w, r, location)
		return
	}
	page := newBadRequestPage("The application's request is invalid. " + oauthErr.Description)
	//nolint:gosec // parseRedirectURI has checked the scheme, which html/template would otherwise remove
	page.ReturnURL, page.ReturnHost = template.URL(location), formatRedirectTarget(a.redirectURL)
	page.write(w, r)
}

// buildResponseURL returns the redirect URI with response and iss (RFC 9207) in its query.
func (a *AuthorizationRequest) buildResponseURL(response any) string {
	location, err := op.AuthResponseURLWithIssuer(
		a.params.RedirectURI, oidc.ResponseTypeCode, oidc.ResponseModeQuery, response, oidc.NewEncoder(), a.server.issuer)
	if err != nil {
		panic(err) // the URI has been parsed, and response is a struct of strings
	}
	return location
}

// writeRedirect never uses 307, which would forward the form and its access key to the client.
func writeRedirect(w http.ResponseWriter, r *http.Request, location string) {
	status := http.StatusFound
	if r.Method == http.MethodPost {
		status = http.StatusSeeOther
	}
	http.Redirect(w, r, location, status)
}
