package httptransport

import (
	"net/http"
	"slices"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/httpx"
)

// checkOrigin rejects an Origin or Host that policy does not allow, which prevents
// DNS rebinding. It also sets the CORS headers and responds to preflight requests.
func checkOrigin(policy originPolicy) middleware {
	cors := httpx.NewCORS(policy.allowsOrigin)
	return func(req *request, next handler) *nberrors.Error {
		cors.HandlerFunc(req.response, req.http)
		switch origin := req.http.Header.Get("Origin"); {
		case origin != "" && !policy.allowsOrigin(origin):
			return nberrors.New(nberrors.ForeignOrigin, "")
		case !policy.allowsHost(req.http.Host):
			return nberrors.New(nberrors.ForeignHost, "")
		case req.response.Status == http.StatusNoContent: // set by cors for a preflight request
			return nil
		}
		return next(req)
	}
}

// hostOrigins are always allowed, because these MCP hosts send them as Origin.
var hostOrigins = []string{"https://claude.ai", "https://chatgpt.com"}

// An originPolicy holds the normalized hostnames and origins that are allowed.
type originPolicy struct {
	hostnames, origins []string
	// allowLoopbackOrigins is true for a server on loopback, where clients such as
	// the MCP Inspector serve their pages from other ports.
	allowLoopbackOrigins bool
}

func newOriginPolicy(options Options) originPolicy {
	policy := originPolicy{origins: slices.Clone(hostOrigins), allowLoopbackOrigins: true}
	for _, host := range options.Hosts {
		policy.hostnames = append(policy.hostnames, httpx.ParseHostname(host))
	}
	for _, origin := range options.Origins {
		policy.origins = append(policy.origins, httpx.NormalizeURL(origin))
	}
	if publicURL := options.PublicURL; publicURL != nil {
		hostname := httpx.ParseHostname(publicURL.Host)
		policy.hostnames = append(policy.hostnames, hostname)
		policy.origins = append(policy.origins, httpx.FormatOrigin(publicURL))
		policy.allowLoopbackOrigins = httpx.IsLoopback(hostname)
	}
	return policy
}

func (p originPolicy) allowsOrigin(origin string) bool {
	if slices.Contains(p.origins, "*") {
		return true
	}
	u, ok := httpx.ParseOrigin(origin)
	return ok && (slices.Contains(p.origins, httpx.FormatOrigin(u)) || p.allowLoopbackOrigins && httpx.IsLoopback(u.Hostname()))
}

// allowsHost ignores the port, because proxies add and remove it.
func (p originPolicy) allowsHost(host string) bool {
	hostname := httpx.ParseHostname(host)
	return slices.Contains(p.hostnames, hostname) || httpx.IsLoopback(hostname)
}
