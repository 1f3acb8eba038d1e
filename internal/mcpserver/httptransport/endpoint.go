// Package httptransport serves MCP over stateless Streamable HTTP. [NewEndpoint]
// lists the middleware that a request passes through before it reaches the MCP
// SDK; each middleware is in the file of the same name.
package httptransport

import (
	"cmp"
	"log/slog"
	"net/http"
	"net/url"

	"namebeta-mcp/internal/httpx"
	"namebeta-mcp/internal/mcpserver"
)

// Options configure an endpoint.
type Options struct {
	// PublicURL is the URL at which clients reach the server. Its host and origin
	// are allowed. Nil means that the server is reached over loopback.
	PublicURL *url.URL
	// Origins may call from a browser, in addition to claude.ai and chatgpt.com. An example
	// is https://app.example.com. "*" allows all.
	Origins []string
	// Hosts are additional values of the Host header, with any port.
	Hosts []string
	// Logger receives one record per request. Nil means slog.Default.
	Logger *slog.Logger
	// Observer receives the outcome of each request. Nil means none.
	Observer Observer
}

// NewEndpoint returns the HTTP handler for server. It serves any path that it is mounted on.
func NewEndpoint(server *mcpserver.Server, authenticator Authenticator, limiter QuotaLimiter, options Options) http.Handler {
	// The order determines which error a request with several defects receives.
	handle := chainMiddleware(callSDK(server),
		writeAccessLog(server, cmp.Or(options.Logger, slog.Default()), options.Observer),
		sendResponse,
		recoverPanic,
		parseEnvelope,
		checkOrigin(newOriginPolicy(options)),
		requirePOST,
		authenticateBearer(authenticator),
		checkContent,
		reserveQuota(server, limiter),
		checkMirroredHeaders,
		validateMessage(server),
	)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		req := &request{http: r, response: httpx.NewResponseBuffer(w)}
		req.RequestID = mcpserver.NewRequestID()
		_ = handle(req) // sendResponse has sent any error
	})
}

// Mount serves handler at path, with and without a trailing slash. It does not
// redirect, because some clients drop the body or the token when they follow one.
func Mount(mux *http.ServeMux, path string, handler http.Handler) {
	mux.Handle(path, handler)
	mux.Handle(path+"/{$}", handler)
}
