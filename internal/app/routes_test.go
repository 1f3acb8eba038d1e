package app

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/config"
	"namebeta-mcp/internal/mcpserver/httptransport"
	"namebeta-mcp/internal/store"
	"namebeta-mcp/quota"
)

func TestChallengeNamesExternalProviderScope(t *testing.T) {
	for scope, expected := range map[string]string{"": `, scope="domains:read"`, "api/read": `, scope="api/read"`, "*": `/mcp"`} {
		builder := HandlerBuilder{
			OAuth:     config.OAuth{Issuer: "https://id.example.com", Scope: scope},
			Transport: httptransport.Options{PublicURL: &url.URL{Scheme: "https", Host: "domains.example.com"}},
			Records:   new(store.Memory), Counters: new(store.Memory),
		}
		authenticator, _ := builder.NewAuthAndQuota(http.NewServeMux(), nil)
		if got := authenticator.Challenge(httptest.NewRequest(http.MethodPost, "/mcp", nil), nberrors.New(nberrors.TokenMissing, "")); !strings.HasSuffix(got, expected) {
			t.Errorf("--issuer-scope %q: challenge = %s, expected the suffix %s", scope, got, expected)
		}
	}
}

func TestConvertLimitDistinguishesZeroFromUnset(t *testing.T) {
	for limit, expected := range map[*config.Limit]quota.Limit{nil: 0, {Calls: 0}: quota.Blocked, {Calls: 7}: 7, {Unlimited: true}: quota.Unlimited} {
		if got := convertLimit(limit); got != expected {
			t.Errorf("convertLimit(%+v) = %v, expected %v", limit, got, expected)
		}
	}
}
