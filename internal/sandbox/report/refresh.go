package report

import (
	"fmt"
	"net/http"

	nberrors "namebeta-mcp/errors"
)

func newRefreshCheck() checkFunc {
	var (
		expiry    *Event // not yet followed by a refresh
		refresh   *Event // the latest that succeeded
		isRevoked bool   // the scenario revoked the refresh token, so a new sign-in is correct
	)
	return func(e *Event) outcome {
		switch {
		case e.Reason == nberrors.TokenExpired && !e.FixedToken:
			if e.startsAfter(refresh) && e.Token != refresh.IssuedToken {
				return fail(fmt.Sprintf("It got the token %s by a refresh, then sent the expired token %s in Authorization again.", refresh.IssuedToken, e.Token))
			}
			if e.isRetryOf(expiry) && e.Token == expiry.Token {
				return fail(fmt.Sprintf("It sent the request again with the expired token %s in Authorization.", e.Token))
			}
			expiry = e
			return await("Its token expired, and it has not refreshed it.")
		case e.Step == Refresh:
			expiry, isRevoked = nil, isRevoked || e.Fault == FaultRefreshRevoked
			if e.Status == http.StatusOK {
				refresh = e
				return await(tokenUnused)
			}
			if e.Fault == "" && e.OAuthError != invalidTarget {
				return fail(fmt.Sprintf("Its refresh got %s. It needs the latest refresh_token, and the client_id to which that was issued.", e.OAuthError))
			}
		case e.Step == Authorize && expiry != nil && !isRevoked:
			return fail("After a 401 with invalid_token it sent the user to sign in again, though it had a refresh_token.")
		case refresh != nil && e.isSuccessful() && e.Token == refresh.IssuedToken:
			return pass("It exchanged its refresh token for a new access token, and used it.")
		}
		return outcome{}
	}
}

// maxRevokedRefreshes allows for a client that tries both methods of client authentication.
const maxRevokedRefreshes = 2

func newRevokedRefreshCheck() checkFunc {
	var (
		rejectionCount int
		exchange       *Event // the code exchange after a rejection
	)
	return func(e *Event) outcome {
		switch {
		case e.Fault == FaultRefreshRevoked:
			if rejectionCount++; rejectionCount > maxRevokedRefreshes {
				return fail("It continued to send a refresh_token that had got invalid_grant.")
			}
			return await("Its refresh got invalid_grant, and no request has succeeded after a new sign-in.")
		case rejectionCount > 0 && e.isCodeRedeemed():
			exchange = e
		case e.startsAfter(exchange) && e.Reason == nberrors.TokenExpired && !e.FixedToken:
			return fail(fmt.Sprintf("It signed in again, then sent the expired token %s in Authorization.", e.Token))
		case e.startsAfter(exchange) && e.isSuccessfulWithOAuth():
			return pass("After invalid_grant it signed in again, and used the new token.")
		}
		return outcome{}
	}
}

func newTokenOutageCheck() checkFunc {
	var outage, refresh *Event
	return func(e *Event) outcome {
		switch {
		case e.Fault == FaultTokenOutage:
			outage = e
			return await("Its refresh got 503, and no request has succeeded after another refresh.")
		case outage == nil:
		case e.Step == Authorize && refresh == nil:
			return fail("After a 503 from the token endpoint it sent the user to sign in again, though its refresh_token was valid.")
		case e.Step == Refresh && e.Status == http.StatusOK:
			refresh = e
		case refresh != nil && e.isSuccessful() && e.Token == refresh.IssuedToken:
			return pass("After a 503 it sent the same refresh token again, and used the new access token.")
		}
		return outcome{}
	}
}
