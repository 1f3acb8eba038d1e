package authserver

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"encoding/base64"
	"strings"

	"github.com/zitadel/oidc/v3/pkg/oidc"

	"namebeta-mcp/internal/store"
)

const clientKeyID = "hmac"

// A clientIDSigner encodes a registration in the client ID itself (RFC 7591, appendix A.5.2), so
// that anonymous requests cannot fill the store.
//
// An ID is base64url(payload) + "." + HMAC. The payload has one field per line: a nonce, the
// authentication method, the name, and each redirect URI. A JWT would be about twice as long, and
// the ID is repeated in each authorization URL and access token.
//
// The HMAC key is one row, which all replicas read. [RotateSigningKey] does not replace it: hosts
// keep their IDs indefinitely, and the key grants nothing that open registration does not.
type clientIDSigner struct{ keys store.Table[string] }

func newClientIDSigner(records store.Store) clientIDSigner {
	return clientIDSigner{store.NewTable[string](records, "oauth-client-key")}
}

// issueCredentials returns a new client ID for m, and its secret, which is empty for a public
// client. m must be sanitized, so that no field contains a newline.
func (s clientIDSigner) issueCredentials(ctx context.Context, m ClientMetadata) (id, secret string, err error) {
	key, err := getOrCreateRow(ctx, s.keys, clientKeyID, func() (string, error) { return rand.Text(), nil })
	if err != nil {
		return "", "", err
	}
	fields := append([]string{rand.Text(), string(m.TokenAuthMethod), m.Name}, m.RedirectURIs...)
	payload := base64.RawURLEncoding.EncodeToString([]byte(strings.Join(fields, "\n")))
	if m.TokenAuthMethod != oidc.AuthMethodNone {
		secret = deriveClientSecret(key, payload)
	}
	return payload + "." + signClientPayload(key, payload), secret, nil
}

// parseClientID returns the client that id encodes, or false if this server did not issue id. An
// error means that the store is unavailable.
func (s clientIDSigner) parseClientID(ctx context.Context, id string) (client, bool, error) {
	payload, signature, _ := strings.Cut(id, ".")
	key, err := s.keys.Get(ctx, clientKeyID)
	if err != nil || !key.Exists || !hmac.Equal([]byte(signature), []byte(signClientPayload(key.Value, payload))) {
		return client{}, false, err
	}
	decoded, err := base64.RawURLEncoding.DecodeString(payload)
	fields := strings.Split(string(decoded), "\n")
	if err != nil || len(fields) < 4 {
		return client{}, false, nil //nolint:nilerr // a malformed ID is unknown, not a store error
	}
	c := client{ID: id, TokenAuthMethod: oidc.AuthMethod(fields[1]), Name: fields[2]}
	c.ClientMetadata.RedirectURIs = fields[3:]
	if c.TokenAuthMethod != oidc.AuthMethodNone {
		c.SecretHash = hashSecret(deriveClientSecret(key.Value, payload))
	}
	return c, true, nil
}

func signClientPayload(key, payload string) string  { return deriveSecret(key, "id:"+payload) }
func deriveClientSecret(key, payload string) string { return deriveSecret(key, "secret:"+payload) }
