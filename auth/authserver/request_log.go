package authserver

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json/v2"
	"log/slog"
	"net/http"
	"time"
)

// A requestLog collects the one log record of a request. The endpoints are unauthenticated, so it
// holds no client-supplied text.
type requestLog struct {
	http.ResponseWriter
	status  int
	account string
	reason  string // an OAuth error code, invalid_key, or why a metadata document was not fetched
	cause   error  // of a store outage
}

type requestLogKey struct{}

// getRequestLog returns the requestLog in ctx. Outside a request it returns one that is discarded.
func getRequestLog(ctx context.Context) *requestLog {
	if r, ok := ctx.Value(requestLogKey{}).(*requestLog); ok {
		return r
	}
	return new(requestLog)
}

// withRequestLog assigns a request ID to each request for endpoint, and logs its outcome.
func (s *Server) withRequestLog(endpoint string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start, id, entry := time.Now(), rand.Text(), &requestLog{ResponseWriter: w}
		w.Header().Set("X-Request-Id", id)
		next.ServeHTTP(entry, r.WithContext(context.WithValue(r.Context(), requestLogKey{}, entry)))

		level, attrs := slog.LevelInfo, []slog.Attr{
			slog.String("request_id", id),
			slog.Int("status", cmp.Or(entry.status, http.StatusOK)),
			slog.Duration("took", time.Since(start)),
			slog.String("endpoint", endpoint),
		}
		if entry.account != "" {
			attrs = append(attrs, slog.String("account", entry.account))
		}
		if entry.reason != "" {
			attrs = append(attrs, slog.String("reason", entry.reason))
		}
		if entry.cause != nil {
			level, attrs = slog.LevelError, append(attrs, slog.Any("err", entry.cause))
		}
		s.options.Logger.LogAttrs(r.Context(), level, "oauth request", attrs...)
	})
}

func (r *requestLog) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

// Write records the OAuth error code in body, because op writes many errors without a callback.
func (r *requestLog) Write(body []byte) (int, error) {
	var oauthErr struct {
		Code string `json:"error"`
	}
	if r.status >= http.StatusBadRequest && json.Unmarshal(body, &oauthErr) == nil {
		r.reason = oauthErr.Code
	}
	return r.ResponseWriter.Write(body)
}
