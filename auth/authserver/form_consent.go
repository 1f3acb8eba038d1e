package authserver

import (
	"crypto/rand"
	_ "embed" // the page template
	"net/http"
	"net/url"
	"strings"

	"namebeta-mcp/auth"
	"namebeta-mcp/internal/web/layout"
)

// invalidKeyParameter in the query makes the form report an invalid access key.
const invalidKeyParameter = "invalid_key"

var (
	//go:embed consent.html
	consentHTML     string
	consentTemplate = layout.New[consentPage](consentHTML)
)

// consentPage holds the fields that consent.html reads by name.
type consentPage struct {
	ClientName     string // chosen by the client, and not verified
	DocumentHost   string // the host of the client's metadata document, if it has one
	RedirectTarget string
	PrivateScheme  string // the redirect URI's scheme, unless it is http or https
	IsLoopback     bool
	ServerName     string
	ProviderHost   string // empty if there is no login provider
	IsKeyInvalid   bool
	IdempotencyKey string
}

// formConsent is the default [ConsentHandler]: a form that takes an access key, or leads to the login provider.
type formConsent struct{}

func (formConsent) TrustsRedirectURI(uri string) bool { return isLoopback(uri) }

func (formConsent) ServeConsent(w http.ResponseWriter, r *http.Request, request *AuthorizationRequest) {
	if r.Method != http.MethodPost {
		renderConsentPage(w, r, request, r.URL.Query().Has(invalidKeyParameter))
		return
	}
	if r.PostFormValue("decision") == "deny" {
		request.Deny(w, r, "The user declined.")
		return
	}
	server := request.server
	if r.PostFormValue("decision") == "login" && server.options.Login != nil {
		server.startProviderLogin(w, r)
		return
	}
	key, err := server.keys.Identify(r.Context(), strings.TrimSpace(r.PostFormValue("key")))
	if err == nil {
		err = server.options.Accounts.CheckAccess(r.Context(), key.Account)
	}
	server.options.OnSignIn.Observe(auth.SignInWithKey, err)
	switch {
	case auth.IsTokenRejected(err):
		redirectToInvalidKeyForm(w, r)
	case err != nil:
		newUnavailablePage(r.Context(), err).write(w, r)
	default:
		request.Approve(w, r, Approval{Account: key.Account, KeyID: key.ID, IdempotencyKey: r.PostFormValue("idempotency_key")})
	}
}

// redirectToInvalidKeyForm applies Post/Redirect/Get. If the form were the response to the POST,
// the browser's Back button would lead to a resubmission error.
func redirectToInvalidKeyForm(w http.ResponseWriter, r *http.Request) {
	getRequestLog(r.Context()).reason = invalidKeyParameter
	query := r.URL.Query()
	query.Set(invalidKeyParameter, "1")
	writeRedirect(w, r, r.URL.Path+"?"+query.Encode())
}

func renderConsentPage(w http.ResponseWriter, r *http.Request, request *AuthorizationRequest, isKeyInvalid bool) {
	page := consentPage{
		ClientName:     request.client.Name,
		RedirectTarget: formatRedirectTarget(request.redirectURL),
		IsLoopback:     isLoopback(request.params.RedirectURI),
		IsKeyInvalid:   isKeyInvalid,
		IdempotencyKey: rand.Text(),
	}
	if hasPrivateScheme(request.redirectURL) {
		page.PrivateScheme = request.redirectURL.Scheme
	}
	if provider := request.server.options.Login; provider != nil {
		page.ProviderHost = provider.Host()
	}
	_, page.ServerName, _ = strings.Cut(request.server.issuer, "://")
	if documentURL, err := url.Parse(request.client.ID); err == nil {
		page.DocumentHost = documentURL.Host
	}
	consentTemplate.Write(w, r, http.StatusOK, "Sign in", page)
}
