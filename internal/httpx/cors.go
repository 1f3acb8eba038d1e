package httpx

import (
	"net/http"

	"github.com/rs/cors"
)

// NewCORS returns the CORS policy of every endpoint, for the origins that
// isAllowed accepts. A nil isAllowed accepts every origin. Cookies are never allowed.
func NewCORS(isAllowed func(origin string) bool) *cors.Cors {
	return cors.New(cors.Options{
		AllowOriginFunc: isAllowed,
		// MCP clients also try GET and DELETE, and must be able to read the 405.
		AllowedMethods: []string{http.MethodPost, http.MethodGet, http.MethodHead, http.MethodDelete},
		// The names of Mcp-Param-* headers cannot be enumerated.
		AllowedHeaders: []string{"*"},
		ExposedHeaders: []string{"WWW-Authenticate", "Retry-After", "RateLimit", "RateLimit-Policy", "X-Request-Id"},
		MaxAge:         7200,
	})
}

// AllowAnyOrigin wraps next so that a page on any origin can call it.
func AllowAnyOrigin(next http.Handler) http.Handler { return NewCORS(nil).Handler(next) }
