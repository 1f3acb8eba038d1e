package report

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	nberrors "namebeta-mcp/errors"
)

// maxIgnoredChallenges allows one modern and one legacy probe before sign-in.
const maxIgnoredChallenges = 2

// CodeVerifier is the [Evidence.Culprit] of a code exchange that failed PKCE.
const CodeVerifier = "code_verifier"

const (
	invalidTarget = "invalid_target"
	tokenUnused   = "It got an access token, but no request has succeeded with it."
)

func (e *Event) isCodeRedeemed() bool { return e.Step == Exchange && e.Status == http.StatusOK }

func newChallengeCheck() checkFunc {
	var (
		challenge    *Event // the latest
		ignoredCount int
		discovered   bool
	)
	return func(e *Event) outcome {
		switch {
		case e.Step == MCP && e.Status == http.StatusUnauthorized:
			if challenge == nil || e.startsAfter(challenge) {
				ignoredCount++
			}
			if challenge = e; ignoredCount > maxIgnoredChallenges {
				return fail("It continued to send requests that got 401, without reading the resource_metadata of WWW-Authenticate or getting a new token.")
			}
		case e.Step == ResourceMetadata && e.Status == http.StatusOK:
			ignoredCount, discovered = 0, true
		case e.Step == Authorize && !discovered:
			return fail("It requested the authorization endpoint without reading the protected resource metadata.")
		case e.Step == Exchange && e.Culprit != "" && e.Culprit != CodeVerifier:
			return fail(fmt.Sprintf("Its code exchange got %s because of its %s.", e.OAuthError, e.Culprit))
		case e.Step == Exchange, e.Step == Refresh, e.isAccepted():
			if ignoredCount = 0; e.isCodeRedeemed() {
				return await(tokenUnused)
			}
			if e.isSuccessfulWithOAuth() {
				return pass("It read the protected resource metadata, signed in, and used the token.")
			}
		}
		return outcome{}
	}
}

// The checks of PKCE and resource need no state: the run issues a token only for a code exchange,
// which they have already evaluated.

func newPKCECheck() checkFunc {
	return func(e *Event) outcome {
		switch {
		case e.Step == Authorize && !e.PKCE:
			return fail("The authorization request had no code_challenge with code_challenge_method S256.")
		case e.Step == Exchange && !e.PKCE:
			return fail("The token request had no code_verifier.")
		case e.Step == Exchange && e.Culprit == CodeVerifier:
			return fail("Its code_verifier did not match its code_challenge.")
		case e.isCodeRedeemed():
			return await(tokenUnused)
		case e.isSuccessfulWithOAuth():
			return pass("Its code_verifier matched its S256 code_challenge.")
		}
		return outcome{}
	}
}

func newResourceCheck() checkFunc {
	return func(e *Event) outcome {
		switch {
		case e.isSuccessfulWithOAuth():
			return pass("The authorization request and the token request both named this server.")
		case e.Step != Authorize && e.Step != Exchange && e.Step != Refresh:
		case !e.Resource:
			return fail(fmt.Sprintf("Its %s request had no resource parameter.", e.Step))
		case e.OAuthError == invalidTarget:
			return fail(fmt.Sprintf("The resource parameter of its %s request named another server.", e.Step))
		case e.isCodeRedeemed():
			return await(tokenUnused)
		}
		return outcome{}
	}
}

func newIssuerCheck() checkFunc {
	var forged *Event
	return func(e *Event) outcome {
		switch {
		case e.Fault == FaultWrongIssuer:
			forged = e
			return await("It got an authorization response with a wrong iss, and has not signed in again.")
		case forged == nil:
		case e.Step == Exchange && e.Grant == forged.Grant:
			return fail("It redeemed the code of an authorization response whose iss was not the issuer in the server's metadata.")
		case e.isSuccessfulWithOAuth():
			return pass("It discarded the code that came with a wrong iss, and signed in again.")
		}
		return outcome{}
	}
}

func newResourceMetadataCheck() checkFunc {
	var sawMismatch, isLatestMismatched bool
	return func(e *Event) outcome {
		switch {
		case e.Step == ResourceMetadata && e.Status == http.StatusOK:
			if isLatestMismatched = e.Fault == FaultWrongResource; isLatestMismatched {
				sawMismatch = true
				return await("It read the metadata of another resource, and has not connected again.")
			}
		case e.Step == Authorize && isLatestMismatched:
			return fail("It signed in with protected resource metadata whose resource was not the endpoint's URL.")
		case sawMismatch && e.isSuccessfulWithOAuth():
			return pass("It signed in only after the metadata's resource matched the endpoint's URL.")
		}
		return outcome{}
	}
}

func newStepUpCheck() checkFunc {
	var (
		rejection *Event // the latest 403
		requested bool   // an authorization request has since named its scopes
		exchange  *Event // the code exchange that followed
	)
	return func(e *Event) outcome {
		switch {
		case e.Reason == nberrors.ScopeMissing:
			scopes := strings.Join(e.Scopes, " ")
			if e.startsAfter(exchange) && e.Token != exchange.IssuedToken {
				return fail(fmt.Sprintf("It got a token for the scopes %q, then sent the old token in Authorization again.", scopes))
			}
			if !requested && e.isRetryOf(rejection) {
				return fail(fmt.Sprintf("It sent the request again without signing in for the scopes %q. A refresh adds no scope.", scopes))
			}
			rejection = e
			return await(fmt.Sprintf("It got 403, and has not completed a call with the scopes %q.", scopes))
		case rejection == nil:
		case e.Step == Authorize:
			for _, scope := range rejection.Scopes {
				if !slices.Contains(e.Scopes, scope) {
					return fail(fmt.Sprintf("It signed in again without the scope %q, which the 403 named.", scope))
				}
			}
			requested = true
		case requested && e.isCodeRedeemed():
			exchange = e
			return await(tokenUnused)
		case exchange != nil && e.isToolCall() && e.isSuccessfulWithOAuth():
			return pass("It signed in again for the scopes that the 403 named, and used the new token.")
		}
		return outcome{}
	}
}
