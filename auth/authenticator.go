package auth

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/singleflight"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/httpx"
	"namebeta-mcp/internal/ratelimit"
	"namebeta-mcp/internal/store"
)

const (
	// tokenCacheTTL is how long a verification is cached, and so the delay of a revocation.
	tokenCacheTTL = 3 * time.Second
	// staleIfErrorTTL is how long after its last verification a token is accepted during an outage.
	staleIfErrorTTL = 5 * time.Minute

	// reverifyTimeout is shorter, because it applies when a stale cache entry is available.
	verifyTimeout   = 5 * time.Second
	reverifyTimeout = 2 * time.Second

	outageRetryAfter = 5 * time.Second
	tokenCacheSize   = 16384
)

// invalidTokenLimit allows each client IP a burst of 20 invalid tokens, then 10 per minute.
var invalidTokenLimit = ratelimit.Limit{Interval: 6 * time.Second, Burst: 20}

// AuthenticatorOptions configures an [Authenticator].
type AuthenticatorOptions struct {
	// Resource is the public URL of the endpoint, such as https://example.com/mcp.
	Resource string

	// Issuer is the URL of the authorization server. Empty means that there is none.
	Issuer string

	// AdvertisedScopes are the scopes that clients should request, for an issuer that uses its own
	// in place of [Scope]. Nil means Scope, and an empty slice means none.
	AdvertisedScopes []string

	// Counters stores the invalid token rate limit. Nil keeps it in process memory.
	Counters store.Store

	// ClientIPs resolves the address for that rate limit. The zero value trusts no proxy.
	ClientIPs ClientIPResolver

	// Accounts, if set, rejects the valid tokens of accounts that have no access.
	Accounts *Accounts

	// OnVerified, if set, is called each time the verifier accepts a token.
	OnVerified func(ctx context.Context, account string)

	// IsStoreSlow, if set, reports whether a cached token should be verified again in the background.
	IsStoreSlow func() bool
}

// An Authenticator verifies the bearer token of each request, and caches the results.
type Authenticator struct {
	verifier            Verifier
	options             AuthenticatorOptions
	metadataURL         string
	invalidTokenLimiter *IPLimiter

	verifications singleflight.Group
	tokenCache    *lru.Cache[tokenHash, cachedToken]
	// rejectedTokens is a separate cache, so that invalid tokens cannot evict valid ones.
	rejectedTokens *lru.Cache[tokenHash, struct{}]
}

// A cachedToken is a successful verification.
type cachedToken struct {
	principal  Principal
	verifiedAt time.Time
	recheckAt  time.Time
}

// NewAuthenticator returns an authenticator that verifies tokens with verifier. It panics if
// options.Resource is not a URL.
func NewAuthenticator(verifier Verifier, options AuthenticatorOptions) *Authenticator {
	resource, err := url.Parse(options.Resource)
	if err != nil {
		panic(err)
	}
	if options.AdvertisedScopes == nil {
		options.AdvertisedScopes = []string{Scope}
	}
	// lru.New fails only for a size below one.
	tokenCache, _ := lru.New[tokenHash, cachedToken](tokenCacheSize)
	rejectedTokens, _ := lru.New[tokenHash, struct{}](tokenCacheSize)
	return &Authenticator{
		verifier:            verifier,
		options:             options,
		metadataURL:         httpx.BuildWellKnownURL(resource, MetadataPath),
		invalidTokenLimiter: NewIPLimiter(options.Counters, "guess", invalidTokenLimit),
		tokenCache:          tokenCache,
		rejectedTokens:      rejectedTokens,
	}
}

// AuthenticateRequest returns the principal of r, or an *nberrors.Error with the reason
// TokenMissing, TokenInvalid, TokenExpired, ScopeMissing, TooManyInvalidTokens or Unavailable.
func (a *Authenticator) AuthenticateRequest(r *http.Request) (Principal, error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	token = strings.TrimSpace(token)
	if !strings.EqualFold(scheme, "Bearer") || token == "" {
		return Principal{}, nberrors.New(nberrors.TokenMissing, "")
	}

	hash := hashToken(token)
	entry, ok := a.tokenCache.Get(hash)
	switch {
	case ok && time.Now().Before(entry.recheckAt):
	case ok && a.options.IsStoreSlow != nil && a.options.IsStoreSlow() && time.Since(entry.verifiedAt) < staleIfErrorTTL:
		go a.verifyTokenOnce(r.Context(), token, hash) //nolint:errcheck // a rejection removes the cached token
	default:
		var err error
		if entry, err = a.verifyTokenOnce(r.Context(), token, hash); err != nil {
			return Principal{}, a.limitInvalidTokens(r, hash, err)
		}
	}

	switch expires := entry.principal.Expires; {
	case !expires.IsZero() && !time.Now().Before(expires):
		return Principal{}, nberrors.New(nberrors.TokenExpired, "")
	case !slices.Contains(entry.principal.Scopes, Scope):
		return Principal{}, nberrors.New(nberrors.ScopeMissing, "")
	}
	return entry.principal, nil
}

// verifyTokenOnce calls verifyToken once for all concurrent requests with the same token.
func (a *Authenticator) verifyTokenOnce(ctx context.Context, token string, hash tokenHash) (cachedToken, error) {
	entry, err, _ := a.verifications.Do(string(hash[:]), func() (any, error) {
		// Cancellation must not count as an outage. Otherwise a client could disconnect to keep a
		// revoked token valid for staleIfErrorTTL.
		return a.verifyToken(context.WithoutCancel(ctx), token, hash)
	})
	return entry.(cachedToken), err
}

func (a *Authenticator) verifyToken(ctx context.Context, token string, hash tokenHash) (cachedToken, error) {
	start := time.Now()
	entry, isCached := a.tokenCache.Peek(hash)
	staleDeadline := entry.verifiedAt.Add(staleIfErrorTTL)
	canServeStale := isCached && start.Before(staleDeadline)
	timeout := verifyTimeout
	if canServeStale {
		timeout = reverifyTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	principal, err := a.verifier.Verify(ctx, token)
	if err == nil {
		err = a.admitAccount(ctx, principal.Account)
	}
	switch {
	case err == nil:
		entry = cachedToken{principal: principal, verifiedAt: start, recheckAt: start.Add(tokenCacheTTL)}
	case IsTokenRejected(err):
		if a.tokenCache.Remove(hash) {
			a.rejectedTokens.Add(hash, struct{}{}) // A formerly valid token is exempt from invalidTokenLimit.
		}
		return cachedToken{}, err
	case canServeStale:
		entry.recheckAt = time.Now().Add(min(tokenCacheTTL, time.Until(staleDeadline)))
	default:
		unavailableErr := nberrors.Wrap(nberrors.Unavailable, err)
		unavailableErr.RetryAfter = outageRetryAfter
		return cachedToken{}, unavailableErr
	}
	a.tokenCache.Add(hash, entry)
	return entry, nil
}

// admitAccount checks the account's access while OnVerified runs, so that it adds no round trip.
func (a *Authenticator) admitAccount(ctx context.Context, account string) error {
	var group errgroup.Group
	if a.options.Accounts != nil {
		group.Go(func() error { return a.options.Accounts.CheckAccess(ctx, account) })
	}
	if a.options.OnVerified != nil {
		a.options.OnVerified(ctx, account)
	}
	return group.Wait()
}

// limitInvalidTokens counts an invalid token against the client IP. A repeated token is not
// counted, because its client needs the 401 to start a new authorization.
func (a *Authenticator) limitInvalidTokens(r *http.Request, hash tokenHash, err error) error {
	if !nberrors.Is(err, nberrors.TokenInvalid) {
		return err
	}
	if isRepeat, _ := a.rejectedTokens.ContainsOrAdd(hash, struct{}{}); isRepeat {
		return err
	}
	retryAfter := a.invalidTokenLimiter.Reserve(r.Context(), a.options.ClientIPs.GetClientIP(r))
	if retryAfter == 0 {
		return err
	}
	limitErr := nberrors.New(nberrors.TooManyInvalidTokens, "")
	limitErr.RetryAfter = retryAfter
	return limitErr
}
