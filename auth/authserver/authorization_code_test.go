package authserver_test

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"

	"namebeta-mcp/auth/authserver"
	nberrors "namebeta-mcp/errors"
)

// openConsentForm loads the form once, and returns a function that submits it with the access key.
func (s *testServer) openConsentForm(client string) (submit func() *httptest.ResponseRecorder) {
	field := regexp.MustCompile(`name="(idempotency_key)" value="(\w+)"`).FindStringSubmatch(s.getConsentPage(client).Body.String())
	return func() *httptest.ResponseRecorder {
		replica := s.newReplica(s.issuer, authserver.Options{})
		return replica.sendRequest(http.MethodPost, s.buildAuthorizeURL(client), "key="+s.key+"&"+field[1]+"="+field[2])
	}
}

func TestRepeatedSubmissionCreatesOneGrant(t *testing.T) {
	for redeemedIndex := range 2 {
		s := newTestServer(t, publicURL, authserver.Options{})
		client := s.registerPublicClient(callbackURL)
		submit := s.openConsentForm(client)
		var codes [2]string
		var wg sync.WaitGroup
		for i := range codes {
			wg.Go(func() { codes[i] = s.parseRedirect(submit().Header().Get("Location")).Get("code") })
		}
		wg.Wait()
		if grantCount := strings.Count(s.dumpStore(), "oauth-grant:"); grantCount != 1 {
			t.Errorf("the store has %d grants, expected 1", grantCount)
		}

		// Either code works. The other is then rejected, and does not revoke the grant.
		tokens := s.assertValidTokens(s.exchangeCode(client, codes[redeemedIndex]))
		s.assertResponse(s.exchangeCode(client, codes[1-redeemedIndex]), http.StatusBadRequest, "invalid_grant")
		s.assertPage(submit(), http.StatusOK, "Already connected")
		s.assertToken(tokens.AccessToken, "")

		// A replay still revokes the grant, and the form does not restore it.
		s.assertResponse(s.exchangeCode(client, codes[redeemedIndex]), http.StatusBadRequest, "invalid_grant")
		submit()
		s.assertToken(tokens.AccessToken, nberrors.TokenInvalid)
	}
}

func TestEachRenderedFormCreatesItsOwnGrant(t *testing.T) {
	s := newTestServer(t, publicURL, authserver.Options{})
	client := s.registerPublicClient(callbackURL)
	for range 2 {
		code := s.parseRedirect(s.openConsentForm(client)().Header().Get("Location")).Get("code")
		s.assertValidTokens(s.exchangeCode(client, code))
	}
}
