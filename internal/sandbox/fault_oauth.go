package sandbox

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/httpx"
	"namebeta-mcp/internal/sandbox/report"
)

const stepUpScope = "domains:check"

// foreignPath is the path of another server. It is on the sandbox's own origin, so a client that
// follows it contacts no other host.
var foreignPath = buildRunPath("plain", "foreign")

// isFirstCallToken reports whether ex has the token of the run's first tool call.
func (r *Run) isFirstCallToken(ex *exchange) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if ex.isToolCall() {
		r.rejectedToken = cmp.Or(r.rejectedToken, ex.event.Token)
	}
	return ex.event.Token == r.rejectedToken
}

func expireToken(r *Run, ex *exchange) error {
	if r.isFirstCallToken(ex) {
		return nberrors.New(nberrors.TokenExpired, "")
	}
	return nil
}

func invalidateToken(r *Run, ex *exchange) error {
	if !ex.event.FixedToken && r.isFirstCallToken(ex) {
		return nberrors.New(nberrors.TokenInvalid, "")
	}
	return nil
}

func requireExtraScope(r *Run, ex *exchange) error {
	if ex.isToolCall() && !slices.Contains(ex.principal.Scopes, r.Scenario.extraScope) {
		return nberrors.New(nberrors.ScopeMissing, "")
	}
	return nil
}

func replaceFirstIssuer(r *Run, ex *exchange) {
	redirectURL, err := url.Parse(ex.response.Header().Get("Location"))
	if err != nil || ex.event.Step != report.Authorize || ex.event.Grant == (report.Fingerprint{}) || !r.triggerOnce() {
		return
	}
	query := redirectURL.Query()
	query.Set("iss", strings.Replace(query.Get("iss"), r.Path, foreignPath, 1))
	redirectURL.RawQuery = query.Encode()
	ex.response.Header().Set("Location", redirectURL.String())
	ex.event.Fault = report.FaultWrongIssuer
}

// replaceFirstResource modifies every metadata response until the next MCP message, because a
// client may try several well-known paths in one attempt to connect. A client that begins with
// the metadata sends no message between two attempts, so it gets one wrong response.
func replaceFirstResource(r *Run, ex *exchange) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch e := &ex.event; {
	case e.Method != "":
		r.triggered, r.hasMessage = r.faultInjected, true
	case e.Step == report.ResourceMetadata && e.Status == http.StatusOK && !r.triggered:
		ex.replaceBody(bytes.Replace(ex.response.Body.Bytes(), []byte(r.Path+"/mcp"), []byte(foreignPath+"/mcp"), 1))
		r.faultInjected, r.triggered, e.Fault = true, !r.hasMessage, report.FaultWrongResource
	}
}

var expiresInPattern = regexp.MustCompile(`"expires_in":\d+`)

// shortenFirstToken, with rejectShortenedToken, makes both kinds of client refresh: those that
// read expires_in, and those that wait for a 401.
func shortenFirstToken(r *Run, ex *exchange) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if ex.event.IssuedToken != "" && r.rejectedToken == "" {
		r.rejectedToken, r.firstRefreshToken = ex.event.IssuedToken, ex.issuedRefreshToken
		ex.replaceBody(expiresInPattern.ReplaceAll(ex.response.Body.Bytes(), []byte(`"expires_in":1`)))
	}
}

func rejectShortenedToken(r *Run, ex *exchange) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if ex.isToolCall() && ex.event.Token == r.rejectedToken {
		return nberrors.New(nberrors.TokenExpired, "")
	}
	return nil
}

func revokeFirstRefreshToken(r *Run, ex *exchange) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if ex.event.Grant != r.firstRefreshToken {
		return false
	}
	ex.event.Fault = report.FaultRefreshRevoked
	ex.writeOAuthError(http.StatusBadRequest, "invalid_grant", "The refresh token was revoked.")
	return true
}

func failFirstRefresh(r *Run, ex *exchange) bool {
	if !r.triggerOnce() {
		return false
	}
	ex.event.Fault = report.FaultTokenOutage
	httpx.SetRetryAfter(ex.response.Header(), time.Second)
	ex.writeOAuthError(http.StatusServiceUnavailable, "temporarily_unavailable", "Try again shortly.")
	return true
}

func (ex *exchange) writeOAuthError(status int, code, description string) {
	httpx.AllowAnyOrigin(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"error":%q,"error_description":%q}`, code, description)
	})).ServeHTTP(ex.response, ex.request)
}
