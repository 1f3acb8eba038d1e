package authserver

import (
	"context"
	_ "embed" // the page template
	"html/template"
	"net/http"
	"time"

	"namebeta-mcp/internal/httpx"
	"namebeta-mcp/internal/web/layout"
)

var (
	//go:embed error_page.html
	errorHTML     string
	errorTemplate = layout.New[*errorPage](errorHTML)
)

// An errorPage reports an authorization error to the user instead of redirecting to the client.
// error_page.html reads the exported members by name.
type errorPage struct {
	status     int
	retryAfter time.Duration // zero if a retry cannot succeed

	Message    string
	ReturnURL  template.URL // an optional link to the client
	ReturnHost string
}

func newBadRequestPage(message string) *errorPage {
	return &errorPage{status: http.StatusBadRequest, Message: message}
}

// newUnavailablePage reports a store outage, whose cause goes only to the request log.
func newUnavailablePage(ctx context.Context, cause error) *errorPage {
	getRequestLog(ctx).cause = cause
	return &errorPage{status: http.StatusServiceUnavailable, retryAfter: outageRetryAfter, Message: "The server cannot reach its database."}
}

// IsRetryable reports whether the page should suggest a reload.
func (p *errorPage) IsRetryable() bool { return p.retryAfter > 0 }

func (p *errorPage) write(w http.ResponseWriter, r *http.Request) {
	if p.IsRetryable() {
		httpx.SetRetryAfter(w.Header(), p.retryAfter)
	}
	errorTemplate.Write(w, r, p.status, "Cannot sign in", p)
}
