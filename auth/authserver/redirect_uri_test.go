package authserver_test

import (
	"net/http"
	"testing"

	"namebeta-mcp/auth/authserver"
)

func TestPrivateSchemeRequiresExactMatchAndPKCE(t *testing.T) {
	const localhostURI = "vscode://localhost/callback"
	s := newTestServer(t, publicURL, authserver.Options{})
	client := s.registerClient(`{"redirect_uris":["` + editorURI + `","` + localhostURI + `"]}`).ClientID

	s.assertPage(s.getConsentPage(client, "redirect_uri", editorURI), http.StatusOK, "<strong>cursor://anysphere.cursor-mcp</strong>")
	for _, uri := range []string{
		editorURI + "/", editorURI + "?x=1", "vscode://anysphere.cursor-mcp/oauth/callback", "vscode://localhost:1/callback", "http://localhost/callback",
	} {
		s.assertPage(s.submitConsent(client, "redirect_uri", uri), http.StatusBadRequest, "not registered")
	}
	// An invalid request gets a link, so that a visit alone cannot open the editor.
	s.assertPage(s.submitConsent(client, "redirect_uri", localhostURI, "code_challenge", ""), http.StatusBadRequest, `href="`+localhostURI+"?")
}

func TestRedirectSchemesOption(t *testing.T) {
	s := newTestServer(t, publicURL, authserver.Options{})
	editor := s.registerPublicClient(editorURI)

	s = s.newReplica(publicURL, authserver.Options{RedirectSchemes: []string{"com.example.app"}})

	s.signIn(s.registerPublicClient("com.example.app:/callback"), "redirect_uri", "com.example.app:/callback")
	s.assertPage(s.getConsentPage(editor, "redirect_uri", editorURI), http.StatusBadRequest, "one of the schemes com.example.app")
	for _, uri := range []string{
		editorURI, "com.example.apps:/callback", "com.example.app:opaque", "com.example.app://user@host/", "com.example.app:/callback#x", "/callback",
	} {
		s.assertResponse(s.registerClient(`{"redirect_uris":["`+uri+`"]}`), http.StatusBadRequest, "invalid_redirect_uri")
	}
}
