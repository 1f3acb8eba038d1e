package authserver

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"namebeta-mcp/internal/httpx"
)

// storedClientTTL lets a client that is a row outlive its grants, so that its user can sign in again.
const storedClientTTL = 3 * grantTTL

// registrationResponse is the response of RFC 7591, section 3.2.1.
type registrationResponse struct {
	ClientMetadata
	IssuedAt      int64               `json:"client_id_issued_at"`
	Secret        string              `json:"client_secret,omitempty"`
	SecretExpires *int64              `json:"client_secret_expires_at,omitempty"` // zero means never
	GrantTypes    []oidc.GrantType    `json:"grant_types"`
	ResponseTypes []oidc.ResponseType `json:"response_types"`
}

// registerClient stores nothing for the client. See [clientIDSigner].
func (s *Server) registerClient(w http.ResponseWriter, r *http.Request) (*registrationResponse, error) {
	if retryAfter := s.registrationLimiter.Reserve(r.Context(), s.options.ClientIPs.GetClientIP(r)); retryAfter > 0 {
		httpx.SetRetryAfter(w.Header(), retryAfter)
		oauthErr := &oidc.Error{ErrorType: temporarilyUnavailable, Description: "Too many registrations from this address."}
		return nil, op.NewStatusError(oauthErr, http.StatusTooManyRequests)
	}
	metadata, err := parseClientMetadata(r.Body)
	if err != nil {
		return nil, &oidc.Error{ErrorType: "invalid_client_metadata", Description: err.Error()}
	}
	if err := metadata.sanitize(s.options.RedirectSchemes); err != nil {
		return nil, &oidc.Error{ErrorType: "invalid_redirect_uri", Description: err.Error()}
	}

	switch metadata.TokenAuthMethod {
	case oidc.AuthMethodBasic, oidc.AuthMethodPost:
	case "":
		metadata.TokenAuthMethod = oidc.AuthMethodBasic // RFC 7591, section 2
	default:
		metadata.TokenAuthMethod = oidc.AuthMethodNone // replaces any unsupported method
	}
	response := &registrationResponse{ClientMetadata: metadata, IssuedAt: time.Now().Unix(), GrantTypes: grantTypes, ResponseTypes: client{}.ResponseTypes()}
	if response.ID, response.Secret, err = s.clientIDs.issueCredentials(r.Context(), metadata); err != nil {
		return nil, newUnavailableError(r.Context(), err)
	}
	if response.Secret != "" {
		response.SecretExpires = new(int64)
	}
	return response, nil
}

// parseClientMetadata reads body, which the caller must bound with [http.MaxBytesReader].
func parseClientMetadata(body io.Reader) (ClientMetadata, error) {
	var m ClientMetadata
	if json.UnmarshalRead(body, &m, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) != nil {
		return m, fmt.Errorf("client metadata must be a JSON object as in RFC 7591, of at most %d bytes", maxMessageBytes)
	}
	return m, nil
}

// getRegisteredClient returns the dynamically registered client with id, or false. A signed ID
// holds its registration. An existing store may also hold clients as rows, under generated IDs.
func (s *Server) getRegisteredClient(ctx context.Context, id string) (client, bool, error) {
	if !isGeneratedID(id) {
		return s.clientIDs.parseClientID(ctx, id)
	}
	row, err := s.clients.Get(ctx, id)
	return row.Value, row.Exists, err
}

// extendClientExpiry resets the TTL of a client that is a row, at most once per grantTTL.
func (s *Server) extendClientExpiry(ctx context.Context, id string) error {
	if !isGeneratedID(id) {
		return nil
	}
	row, err := s.clients.Get(ctx, id)
	if err != nil || !row.Exists || time.Until(row.Expires) > storedClientTTL-grantTTL {
		return err
	}
	return s.clients.Put(ctx, id, row.Value, time.Now().Add(storedClientTTL))
}
