// Package auth authenticates requests. It holds accounts, access keys, invitations, bearer token
// verification and rate limits per client IP address.
package auth

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	nberrors "namebeta-mcp/errors"
)

// Scope is the OAuth scope that every tool requires.
const Scope = "domains:read"

// A Principal is the authenticated holder of a token.
type Principal struct {
	Account string
	Scopes  []string

	// Expires is the token's expiry. Zero means that it never expires.
	Expires time.Time
}

// A Verifier maps a bearer token to its principal.
type Verifier interface {
	// Verify rejects a token with nberrors.TokenInvalid or nberrors.TokenExpired. Any other error
	// means that the token could not be verified.
	Verify(ctx context.Context, token string) (Principal, error)
}

// IsTokenRejected reports whether err is a [Verifier]'s rejection of a token, not a failure to verify it.
func IsTokenRejected(err error) bool {
	return nberrors.Is(err, nberrors.TokenInvalid) || nberrors.Is(err, nberrors.TokenExpired)
}

// VerifierFunc adapts a function to [Verifier].
type VerifierFunc func(ctx context.Context, token string) (Principal, error)

// Verify calls f.
func (f VerifierFunc) Verify(ctx context.Context, token string) (Principal, error) {
	return f(ctx, token)
}

// Each prefix ends in a character that is invalid in a local account name.
const (
	subjectPrefix = "sub:"
	loginPrefix   = "oidc:"
)

var localAccountPattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._@+-]{0,63}$`)

// BuildSubjectAccount returns the account name for a subject of an external identity provider. It
// never equals a local account name.
func BuildSubjectAccount(subject string) string { return subjectPrefix + subject }

// IsSubjectAccount reports whether name comes from [BuildSubjectAccount].
func IsSubjectAccount(name string) bool {
	return strings.HasPrefix(name, subjectPrefix) && name != subjectPrefix
}

// buildLoginAccount returns the account name for a user of the login provider. It does not depend on
// an e-mail address, which a provider may reassign. Its 96 bits make a collision infeasible.
func buildLoginAccount(issuer, subject string) string {
	return loginPrefix + HashSecret(issuer + "\n" + subject)[:24]
}

// IsLoginAccount reports whether name belongs to a user of the login provider.
func IsLoginAccount(name string) bool { return strings.HasPrefix(name, loginPrefix) }

// ValidateAccount returns an error unless name is valid for any kind of account.
func ValidateAccount(name string) error {
	if IsSubjectAccount(name) || IsLoginAccount(name) {
		return nil
	}
	return ValidateLocalAccount(name)
}

// ValidateLocalAccount returns an error unless name is valid for an account that the operator names.
func ValidateLocalAccount(name string) error {
	if !localAccountPattern.MatchString(name) {
		return fmt.Errorf("%q is not an account name: use up to 64 letters, digits and . _ @ + -, starting with a letter or digit", name)
	}
	return nil
}
