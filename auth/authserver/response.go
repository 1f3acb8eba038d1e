package authserver

import (
	"context"
	"net/http"
	"time"

	httphelper "github.com/zitadel/oidc/v3/pkg/http"
	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"namebeta-mcp/internal/httpx"
)

const (
	temporarilyUnavailable = "temporarily_unavailable"

	outageRetryAfter = 5 * time.Second
)

// newUnavailableError reports a store outage. Any other error code would make a client discard
// valid tokens.
func newUnavailableError(ctx context.Context, cause error) error {
	getRequestLog(ctx).cause = cause
	return op.NewStatusError(&oidc.Error{
		ErrorType:   temporarilyUnavailable,
		Description: "The server cannot reach its database. Try again shortly.",
	}, http.StatusServiceUnavailable)
}

// newJSONHandler writes the result of handle as JSON, or its error as an OAuth error response.
func newJSONHandler[T any](status int, handle func(http.ResponseWriter, *http.Request) (T, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := handle(w, r)
		if err != nil {
			op.WriteError(w, r, err, nil)
			return
		}
		httphelper.MarshalJSONWithStatus(w, body, status)
	})
}

// wrapAPIEndpoint enforces the HTTP rules that op leaves to its caller.
func wrapAPIEndpoint(method string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != method {
			w.Header().Set("Allow", method)
			oauthErr := oidc.ErrInvalidRequest().WithDescription("Use %s.", method)
			op.WriteError(w, r, op.NewStatusError(oauthErr, http.StatusMethodNotAllowed), nil)
			return
		}
		// op would also read secrets from the query string, which proxies log.
		r = r.Clone(r.Context())
		r.URL.RawQuery = ""
		next.ServeHTTP(statusHeaderWriter{w}, r)
	})
}

// statusHeaderWriter adds the header that a status requires, because op's errors cannot carry
// headers.
type statusHeaderWriter struct{ http.ResponseWriter }

func (w statusHeaderWriter) WriteHeader(status int) {
	switch status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", `Basic realm="oauth"`)
	case http.StatusServiceUnavailable:
		httpx.SetRetryAfter(w.Header(), outageRetryAfter)
	}
	w.ResponseWriter.WriteHeader(status)
}
