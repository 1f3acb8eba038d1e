package auth

import (
	"fmt"
	"net/http"
	"strings"

	sdkauth "github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/httpx"
)

// MetadataPath is the well-known path for [Authenticator.NewMetadataHandler]. Mount the handler
// both there and with the resource's path appended, because clients try either.
const MetadataPath = "/.well-known/oauth-protected-resource"

// Challenge returns the WWW-Authenticate header for the error that
// [Authenticator.AuthenticateRequest] returned for r, or "" if the error requires none.
func (a *Authenticator) Challenge(r *http.Request, err error) string {
	var code string
	switch {
	case nberrors.Is(err, nberrors.TokenMissing):
		// A request with no token gets no error code (RFC 6750, section 3.1).
	case nberrors.Is(err, nberrors.TokenInvalid):
		code = `error="invalid_token", error_description="The token is not valid", `
	case nberrors.Is(err, nberrors.TokenExpired):
		code = `error="invalid_token", error_description="The token has expired", `
	case nberrors.Is(err, nberrors.ScopeMissing):
		code = `error="insufficient_scope", `
	default:
		return ""
	}
	metadataURL := a.metadataURL
	if strings.HasSuffix(r.URL.Path, "/") {
		metadataURL += "/"
	}
	challenge := fmt.Sprintf("Bearer %sresource_metadata=%q", code, metadataURL)
	if len(a.options.AdvertisedScopes) > 0 {
		challenge += fmt.Sprintf(", scope=%q", strings.Join(a.options.AdvertisedScopes, " "))
	}
	return challenge
}

// NewMetadataHandler returns the handler of the resource's metadata (RFC 9728), which any
// origin may read. At the path for the resource with a trailing slash it names that URL, because
// a client compares the result with the URL that its user entered (section 3.3).
func (a *Authenticator) NewMetadataHandler() http.Handler {
	document, slashDocument := a.newMetadataDocument(a.options.Resource), a.newMetadataDocument(a.options.Resource+"/")
	_, resourcePath, _ := strings.Cut(a.metadataURL, MetadataPath)
	// The SDK's preflight response does not allow MCP-Protocol-Version, which clients send.
	return httpx.AllowAnyOrigin(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == MetadataPath+resourcePath+"/" {
			slashDocument.ServeHTTP(w, r)
			return
		}
		document.ServeHTTP(w, r)
	}))
}

func (a *Authenticator) newMetadataDocument(resource string) http.Handler {
	metadata := &oauthex.ProtectedResourceMetadata{
		Resource:               resource,
		ScopesSupported:        a.options.AdvertisedScopes,
		BearerMethodsSupported: []string{"header"},
	}
	if a.options.Issuer != "" {
		metadata.AuthorizationServers = []string{a.options.Issuer}
	}
	return sdkauth.ProtectedResourceMetadataHandler(metadata)
}
