package authserver

import (
	"encoding/json/v2"
	"testing"
)

// assertRoundTrip checks that T decodes every member of stored, and encodes the same JSON.
func assertRoundTrip[T any](t *testing.T, stored string) {
	t.Helper()
	var value T
	if err := json.Unmarshal([]byte(stored), &value, json.RejectUnknownMembers(true)); err != nil {
		t.Fatalf("Unmarshal(%s) = %v", stored, err)
	}
	if encoded, err := json.Marshal(value); err != nil || string(encoded) != stored {
		t.Errorf("Marshal(%T) = %s, %v; expected %s", value, encoded, err, stored)
	}
}

// Existing stores hold these member names, regardless of the Go field names.
func TestStoredFormatIsStable(t *testing.T) {
	assertRoundTrip[client](t, `{"client_id":"A","redirect_uris":["https://a.example"],"token_endpoint_auth_method":"none"}`)
	assertRoundTrip[client](t, `{"client_id":"A","client_name":"Host","redirect_uris":["https://a.example"],`+
		`"token_endpoint_auth_method":"client_secret_basic","secret_hash":"AQID"}`)

	const unredeemed = `{"client":"A","account":"ada","key_id":"k","scopes":["domains:read"],` +
		`"code_hash":"AQID","redirect_uri":"https://a.example","challenge":"c"`
	assertRoundTrip[grant](t, unredeemed+`}`)
	assertRoundTrip[grant](t, unredeemed+`,"family_hash":"BAUG","refresh_hash":"BwgJ",`+
		`"rotations":[{"spent_hash":"CgsM","salt":"S","at":"2026-01-02T03:04:05.678Z"}]}`)
}
