package authserver

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"slices"
	"strings"
	"time"

	"code.dny.dev/ssrf"
	"github.com/zitadel/oidc/v3/pkg/oidc"
	"golang.org/x/sync/semaphore"

	"namebeta-mcp/internal/cache"
)

const (
	documentTimeout   = 5 * time.Second
	documentTTL       = 5 * time.Minute
	documentCacheSize = 256

	// maxDocumentFetches bounds the descriptors that anonymous requests can take from the lookups.
	maxDocumentFetches = 128
)

// A DocumentResolver obtains the metadata of a client whose ID is the URL of a client ID metadata document.
type DocumentResolver interface {
	// ResolveDocument is called for each authorization request. The server then checks the
	// request's redirectURI against the result. An error's text is shown to the user.
	ResolveDocument(ctx context.Context, clientID, redirectURI string) (ClientMetadata, error)
}

// isDocumentURL reports whether id is the URL of a client ID metadata document: https, with a path
// that has no dot segments.
func isDocumentURL(id string) bool {
	u, ok := parseWebURL(id)
	if !ok || u.Scheme != "https" || len(u.Path) < 2 {
		return false
	}
	segments := strings.Split(u.Path, "/")
	return !slices.Contains(segments, ".") && !slices.Contains(segments, "..")
}

// newDocumentClient returns a public client even if the document specifies private_key_jwt, as
// ChatGPT's does: PKCE and the redirect URI protect its authorization codes.
func newDocumentClient(id string, m ClientMetadata) client {
	m.ID, m.TokenAuthMethod = id, oidc.AuthMethodNone
	return client{ClientMetadata: m}
}

// newSSRFGuard allows public addresses, and with allowLoopback, for local development, loopback
// addresses.
func newSSRFGuard(allowLoopback bool) *ssrf.Guardian {
	options := []ssrf.Option{ssrf.WithAnyPort()}
	if allowLoopback {
		options = append(options,
			ssrf.WithAllowedV4Prefixes(netip.MustParsePrefix("127.0.0.0/8")),
			ssrf.WithAllowedV6Prefixes(netip.MustParsePrefix("::1/128")))
	}
	return ssrf.New(options...)
}

// newSSRFSafeTransport checks the address at dial time, which prevents DNS rebinding. It uses no
// proxy, because a proxy would hide the address.
func newSSRFSafeTransport(allowLoopback bool) *http.Transport {
	return &http.Transport{
		DialContext:            (&net.Dialer{Control: newSSRFGuard(allowLoopback).Safe, Timeout: documentTimeout}).DialContext,
		TLSHandshakeTimeout:    documentTimeout,
		DisableKeepAlives:      true,
		MaxResponseHeaderBytes: maxMessageBytes,
	}
}

type documentFetcher struct {
	httpClient     *http.Client
	fetchSlots     *semaphore.Weighted
	privateSchemes []string
	cache          *cache.Cache[string, ClientMetadata]
}

// NewDocumentFetcher returns a resolver that fetches documents through transport, validates them
// and caches the valid ones. Anyone can choose the URL, so transport must prevent SSRF.
// privateSchemes is as [Options.RedirectSchemes], but nil means none.
func NewDocumentFetcher(transport http.RoundTripper, privateSchemes []string) DocumentResolver {
	return &documentFetcher{
		fetchSlots:     semaphore.NewWeighted(maxDocumentFetches),
		privateSchemes: privateSchemes,
		cache:          cache.New[string, ClientMetadata](documentCacheSize),
		httpClient: &http.Client{
			Transport:     transport,
			Timeout:       documentTimeout,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
}

func (f *documentFetcher) ResolveDocument(ctx context.Context, clientID, _ string) (ClientMetadata, error) {
	if metadata, ok := f.cache.Get(clientID, time.Now()); ok {
		return metadata, nil
	}
	metadata, err := f.fetchDocument(ctx, clientID)
	if err != nil {
		return ClientMetadata{}, err
	}
	if metadata.ID != clientID {
		return ClientMetadata{}, errors.New("its client_id is not its own URL")
	}
	if err := metadata.sanitize(f.privateSchemes); err != nil {
		return ClientMetadata{}, err
	}
	f.cache.Put(clientID, metadata, time.Now().Add(documentTTL))
	return metadata, nil
}

func (f *documentFetcher) fetchDocument(ctx context.Context, documentURL string) (ClientMetadata, error) {
	waitCtx, cancel := context.WithTimeout(ctx, documentTimeout)
	defer cancel()
	if f.fetchSlots.Acquire(waitCtx, 1) != nil {
		getRequestLog(ctx).reason = "document_fetches_busy"
		return ClientMetadata{}, errors.New("too many documents are being fetched, so try again shortly")
	}
	defer f.fetchSlots.Release(1)
	// A dial outlives a canceled request, so a disconnect must not release the slot early.
	req, err := http.NewRequestWithContext(context.WithoutCancel(ctx), http.MethodGet, documentURL, nil)
	if err != nil {
		return ClientMetadata{}, err
	}
	req.Header.Set("Accept", "application/json")
	req.Header.Set("User-Agent", "namebeta-mcp")
	resp, err := f.httpClient.Do(req)
	if err != nil {
		// err would disclose the internal network to an unauthenticated client.
		getRequestLog(ctx).reason = classifyFetchError(err)
		return ClientMetadata{}, errors.New("it could not be fetched from a public address")
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return ClientMetadata{}, fmt.Errorf("its server returned status %d, expected 200", resp.StatusCode)
	}
	return parseClientMetadata(http.MaxBytesReader(nil, resp.Body, maxMessageBytes))
}

// classifyFetchError returns a log reason in place of err, which quotes an untrusted URL.
func classifyFetchError(err error) string {
	switch {
	case errors.Is(err, ssrf.ErrProhibitedIP):
		return "document_address_not_public"
	case errors.As(err, new(*net.DNSError)):
		return "document_host_not_resolved"
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return "document_certificate_not_trusted"
	case os.IsTimeout(err):
		return "document_timeout"
	}
	return "document_unreachable"
}
