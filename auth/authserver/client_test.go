package authserver

import (
	"net/netip"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"namebeta-mcp/auth"
)

// The guard only classifies the addresses. No connection is made.
func TestSSRFGuardClassifiesAddresses(t *testing.T) {
	for _, tc := range []struct {
		addrs         string
		hosted, local bool
	}{
		{"93.184.216.34 2606:2800:220:1::1", true, true},
		{"127.0.0.1 127.9.9.9 ::1", false, true},
		{"0.0.0.0 10.0.0.1 172.16.0.1 192.168.0.1 100.64.0.1 169.254.0.1 224.0.0.1 255.255.255.255", false, false},
		{":: fc00::1 fe80::1 ff02::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::1", false, false},
	} {
		for addr := range strings.FieldsSeq(tc.addrs) {
			for loopback, expected := range map[bool]bool{false: tc.hosted, true: tc.local} {
				if err := newSSRFGuard(loopback).SafeAddr(netip.MustParseAddr(addr)); (err == nil) != expected {
					t.Errorf("newSSRFGuard(%t) on %s = %v", loopback, addr, err)
				}
			}
		}
	}
}

func FuzzClientMetadata(f *testing.F) {
	f.Add(`{"client_name":"a\u202eb","redirect_uris":["cursor://x","https://a.example/cb?x=1","http://[::1]:1/"]}`)
	f.Add(`{"redirect_uris":["HTTP://localhost","https://a.example\\@b.example/","https://localhost/"]}`)
	f.Fuzz(func(t *testing.T, body string) {
		m, err := parseClientMetadata(strings.NewReader(body))
		if err != nil || m.sanitize(nil) != nil {
			return
		}
		if utf8.RuneCountInString(m.Name) > auth.MaxLabelRunes || strings.ContainsFunc(m.Name, func(r rune) bool { return unicode.In(r, unicode.C) }) {
			t.Errorf("sanitize accepted the name %q", m.Name)
		}
		for _, uri := range m.RedirectURIs {
			scheme, rest, _ := strings.Cut(strings.ToLower(uri), "://")
			authority := rest[:strings.IndexAny(rest+"/", "/?")]
			if (scheme != "https" && scheme != "http") || strings.ContainsAny(authority, `@\ `) {
				t.Errorf("sanitize accepted the redirect URI %q", uri)
			}
		}
	})
}
