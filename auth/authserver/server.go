// Package authserver is the embedded OAuth 2.1 authorization server. A user signs in with an access
// key or at a login provider, and the MCP client receives tokens for that user's account.
//
// It implements the Server interface of zitadel/oidc's op package, which parses and validates
// requests. That package quotes rejected input in warnings to slog's default logger, so a program
// should set that logger's level to error. All state is in a [store.Store], so any replica can
// serve any step.
package authserver

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	httphelper "github.com/zitadel/oidc/v3/pkg/http"
	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"namebeta-mcp/auth"
	"namebeta-mcp/internal/config"
	"namebeta-mcp/internal/httpx"
	"namebeta-mcp/internal/ratelimit"
	"namebeta-mcp/internal/store"
)

// Paths relative to the issuer URL.
const (
	resourcePath  = "/mcp"
	authorizePath = "/oauth/authorize"
	tokenPath     = "/oauth/token"
	revokePath    = "/oauth/revoke"
	registerPath  = "/oauth/register"
	jwksPath      = "/oauth/jwks"

	// A client of MCP 2025-03-26 uses these if it reads no metadata.
	fallbackAuthorizePath = "/authorize"
	fallbackTokenPath     = "/token"
	fallbackRegisterPath  = "/register"
)

const (
	maxAccessTokenTTL = 24 * time.Hour

	// maxMessageBytes bounds a query, a request body and a metadata document.
	maxMessageBytes = 16 << 10
)

// Both limits are per client IP. All users of a hosted client share a few addresses.
var (
	registerLimit  = ratelimit.Limit{Interval: 5 * time.Second, Burst: 300}
	authorizeLimit = ratelimit.Limit{Interval: time.Second, Burst: 120}
)

// approvalLimit is per user of the login provider, who may be anyone. Each approval stores a grant.
var approvalLimit = ratelimit.Limit{Interval: time.Hour, Burst: 100}

// Options configure a [Server].
type Options struct {
	// AccessTokenTTL is between 1s and 24h. Zero means [config.DefaultAccessTokenTTL].
	AccessTokenTTL time.Duration

	// RedirectSchemes are the private-use schemes, in lower case, that a redirect URI may have.
	// Nil means [config.DefaultRedirectSchemes], and an empty slice means none.
	RedirectSchemes []string

	// ClientIPs resolves the address for rate limits. The zero value trusts no proxy.
	ClientIPs auth.ClientIPResolver

	// Logger receives one record per request. Nil discards them.
	Logger *slog.Logger

	// Consent identifies the user and obtains consent. Nil means a page that takes an access key,
	// and also offers Login.
	Consent ConsentHandler

	// Login is the provider at which users may sign in. Nil means none.
	Login LoginProvider

	// Accounts decides whether an account has access. Nil admits no user of a login provider.
	Accounts *auth.Accounts

	// OnSignIn observes the sign-ins of the default consent page. It may be nil.
	OnSignIn auth.SignInObserver

	// Documents resolves client ID metadata documents. Nil fetches them from public addresses.
	Documents DocumentResolver
}

// A Server is an [http.Handler] for the paths in [Server.Paths], and the
// [auth.Verifier] of the tokens that it issues.
type Server struct {
	issuer      string
	origin      string
	resource    string
	options     Options
	keys        *auth.Keys
	clientIDs   clientIDSigner
	clients     store.Table[client]
	consents    store.Table[string] // grant IDs, by consent ID
	grants      store.Table[grant]
	signingKeys signingKeyStore

	registrationLimiter  *auth.IPLimiter
	authorizationLimiter *auth.IPLimiter
	approvalLimiter      *ratelimit.Limiter
	csrfProtection       *http.CrossOriginProtection
	routes               map[string]http.Handler
}

// New returns the authorization server for the resource issuer+"/mcp". issuer is the public URL,
// and may have a path. records must be the store that holds the access keys. New accesses neither
// store.
func New(issuer string, records, counters store.Store, options Options) (*Server, error) {
	issuer = strings.TrimSuffix(issuer, "/")
	u, ok := parseWebURL(issuer)
	if !ok || strings.Contains(issuer, "?") {
		return nil, fmt.Errorf("public URL %q must be https, or http on loopback, with no user, query or fragment", issuer)
	}
	options.AccessTokenTTL = cmp.Or(options.AccessTokenTTL, config.DefaultAccessTokenTTL)
	if options.AccessTokenTTL < time.Second || options.AccessTokenTTL > maxAccessTokenTTL {
		return nil, fmt.Errorf("token lifetime %v must be between 1s and 24h", options.AccessTokenTTL)
	}
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	if options.RedirectSchemes == nil {
		options.RedirectSchemes = config.DefaultRedirectSchemes
	}
	if options.Consent == nil {
		options.Consent = formConsent{}
	}
	options.Accounts = cmp.Or(options.Accounts, auth.NewAccounts(records, auth.LoginPolicy{}))
	if options.Documents == nil {
		options.Documents = NewDocumentFetcher(newSSRFSafeTransport(isLoopback(issuer)), options.RedirectSchemes)
	}
	s := &Server{
		issuer:               issuer,
		origin:               httpx.FormatOrigin(u),
		resource:             issuer + resourcePath,
		options:              options,
		keys:                 auth.NewKeys(records),
		clientIDs:            newClientIDSigner(records),
		consents:             store.NewTable[string](records, "oauth-consent"),
		clients:              store.NewTable[client](records, "oauth-client"),
		grants:               newGrantTable(records),
		signingKeys:          newSigningKeyStore(records),
		registrationLimiter:  auth.NewIPLimiter(nil, "oauth-register", registerLimit), // local, so that registration writes nothing
		authorizationLimiter: auth.NewIPLimiter(counters, "oauth-authorize", authorizeLimit),
		approvalLimiter:      ratelimit.NewLimiter(counters, "rate:oauth-approve:", ratelimit.BasicEncoding),
		csrfProtection:       http.NewCrossOriginProtection(),
	}
	// Origin is otherwise compared with Host, which a proxy may rewrite.
	if err := s.csrfProtection.AddTrustedOrigin(s.origin); err != nil {
		return nil, err
	}
	s.registerRoutes(u.Path)
	return s, nil
}

// Paths returns every path that the server handles. Mount them without stripping a prefix: some
// metadata paths are outside the issuer's own path.
func (s *Server) Paths() []string { return slices.Sorted(maps.Keys(s.routes)) }

// ServeHTTP implements [http.Handler].
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	handler, ok := s.routes[r.URL.Path]
	if !ok {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Cache-Control", "no-store")
	handler.ServeHTTP(w, r)
}

func (s *Server) registerRoutes(basePath string) {
	// No endpoint reads a cookie, so a page on any origin may call them.
	wrapAPI := func(method string, h http.Handler) http.Handler {
		return httpx.AllowAnyOrigin(http.MaxBytesHandler(wrapAPIEndpoint(method, h), maxMessageBytes))
	}
	// op routes by path, so each path of the token endpoint has its own router.
	newTokenHandler := func(path string) http.Handler {
		return wrapAPI(http.MethodPost, http.StripPrefix(basePath, op.RegisterServer(
			tokenEndpoints{Server: s},
			op.Endpoints{Token: op.NewEndpoint(path), Revocation: op.NewEndpoint(revokePath)},
			op.WithServerCORSOptions(nil),
		)))
	}
	tokens := newTokenHandler(tokenPath)
	authorize := s.withRequestLog("authorize", http.MaxBytesHandler(http.HandlerFunc(s.serveAuthorization), maxMessageBytes))
	register := s.withRequestLog("register", wrapAPI(http.MethodPost, newJSONHandler(http.StatusCreated, s.registerClient)))
	s.routes = map[string]http.Handler{
		basePath + authorizePath: authorize,
		basePath + tokenPath:     s.withRequestLog("token", tokens),
		basePath + revokePath:    s.withRequestLog("revoke", tokens),
		basePath + registerPath:  register,
		basePath + jwksPath:      s.withRequestLog("jwks", wrapAPI(http.MethodGet, newJSONHandler(http.StatusOK, s.listPublicKeys))),

		basePath + fallbackAuthorizePath: authorize,
		basePath + fallbackTokenPath:     s.withRequestLog("token", newTokenHandler(fallbackTokenPath)),
		basePath + fallbackRegisterPath:  register,
	}

	// OpenID parsers require two more members, although the server issues no ID token.
	openID := s.buildMetadata()
	openID.SubjectTypesSupported = []string{"public"}
	openID.IDTokenSigningAlgValuesSupported = []string{string(signingAlgorithm)}
	for wellKnown, document := range map[string]*oidc.DiscoveryConfiguration{
		oidc.AuthorizationServerMetadataEndpoint: s.buildMetadata(),
		oidc.DiscoveryEndpoint:                   openID,
	} {
		handler := s.withRequestLog("metadata", wrapAPI(http.MethodGet, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			httphelper.MarshalJSON(w, document)
		})))
		// Clients put the issuer's or the resource's path before or after the well-known path.
		for _, path := range []string{basePath, basePath + resourcePath} {
			s.routes[wellKnown+path] = handler
			s.routes[path+wellKnown] = handler
		}
	}
}

// buildMetadata uses only the public URL, never a request's headers.
func (s *Server) buildMetadata() *oidc.DiscoveryConfiguration {
	methods := []oidc.AuthMethod{oidc.AuthMethodNone, oidc.AuthMethodBasic, oidc.AuthMethodPost}
	return &oidc.DiscoveryConfiguration{
		Issuer:                                     s.issuer,
		AuthorizationEndpoint:                      s.issuer + authorizePath,
		TokenEndpoint:                              s.issuer + tokenPath,
		RevocationEndpoint:                         s.issuer + revokePath,
		RegistrationEndpoint:                       s.issuer + registerPath,
		JwksURI:                                    s.issuer + jwksPath,
		ScopesSupported:                            []string{auth.Scope, oidc.ScopeOfflineAccess},
		ResponseTypesSupported:                     []string{string(oidc.ResponseTypeCode)},
		ResponseModesSupported:                     []string{string(oidc.ResponseModeQuery)},
		GrantTypesSupported:                        grantTypes,
		CodeChallengeMethodsSupported:              []oidc.CodeChallengeMethod{oidc.CodeChallengeMethodS256},
		TokenEndpointAuthMethodsSupported:          methods,
		RevocationEndpointAuthMethodsSupported:     methods,
		ClientIDMetadataDocumentSupported:          true,
		AuthorizationResponseIssParameterSupported: true,
		ResourceIndicatorsSupported:                true,
	}
}

// validateResources accepts each form in which clients send the one resource (RFC 8707). A token's
// audience is always s.resource.
func (s *Server) validateResources(resources []string) error {
	if err := op.ValidateResourceIndicators(resources); err != nil {
		return err
	}
	accepted := []string{httpx.NormalizeURL(s.resource), httpx.NormalizeURL(s.issuer), s.origin}
	for _, resource := range resources {
		if !slices.Contains(accepted, httpx.NormalizeURL(resource)) {
			return oidc.ErrInvalidTarget().WithDescription("resource must be %s.", s.resource)
		}
	}
	return nil
}

// isGrantKeyActive returns false if the access key that approved g has been revoked or has expired.
func (s *Server) isGrantKeyActive(ctx context.Context, g grant) (bool, error) {
	if g.KeyID == "" {
		return true, nil
	}
	_, isActive, err := s.keys.GetActive(ctx, g.KeyID)
	return isActive, err
}
