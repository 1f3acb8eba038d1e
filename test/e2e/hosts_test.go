package e2e

import (
	"bufio"
	"encoding/json/v2"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/oauth2"
)

const initializeRequest = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`

// distortedCalls holds pairs of tool name and arguments.
var distortedCalls = [][2]string{
	{"check_availability", `{"domains":["kettlory.com"],"fresh":null}`},
	{"check_availability", `{"domains":"[\"kettlory.com\"]"}`},
	{"check_availability", `{"domains":["kettlory.com"],"fresh":"true"}`},
	{"compare_prices", `{"domain":"kettlory.com","currency":""}`},
	{"compare_prices", `{"domain":"kettlory.com","years":"2"}`},
	{"search_domains", `{"name":"kettlory","tlds":["com"],"max_price":0}`},
}

func TestServeAcceptsDistortedArguments(t *testing.T) {
	t.Parallel()
	env := newEnvironment(t)
	key, n := env.runCommand(t, "key", "create", "ada"), env.startNode(t)
	for _, call := range distortedCalls {
		assertSuccess(t, call[1], n.callTool(key, call[0], call[1]))
	}
	if got := n.callTool(key, "check_availability", `{"domains":"kettlory.com"}`); !strings.Contains(got.body, "expected array, received string at domains") {
		t.Errorf("a string that is not JSON got %v, expected a validation error", got)
	}
}

func TestSandboxRejectsDistortedArguments(t *testing.T) {
	t.Parallel()
	addr := allocateAddress(t)
	sandbox := newEndpoint(t, "http://"+addr, &http.Transport{})
	startProcess(t, newEnvironment(t).newCommand(t, "sandbox", "--listen", addr)).waitUntilReady(t, sandbox)
	for _, call := range distortedCalls {
		if got := sandbox.callTool("sandbox-ok", call[0], call[1]); !strings.Contains(got.body, "Input validation error") {
			t.Errorf("%s: got %v, expected a validation error", call[1], got)
		}
	}
}

func TestEditorSignsInAtRootPaths(t *testing.T) {
	t.Parallel()
	const editorURI = "cursor://anysphere.cursor-mcp/oauth/callback"
	env := newEnvironment(t)
	key, n := env.runCommand(t, "key", "create", "ada"), env.startNode(t)

	challenge := n.sendRequest(http.MethodPost, "/mcp/", "{}").header.Get("WWW-Authenticate")
	metadata := n.get("/.well-known/oauth-protected-resource/mcp/").body
	if !strings.Contains(challenge, `/oauth-protected-resource/mcp/"`) || !strings.Contains(metadata, `"resource":"`+n.origin+`/mcp/"`) {
		t.Errorf("challenge = %s and metadata = %s, expected both to name /mcp/", challenge, metadata)
	}
	assertStatusCode(t, "the server card", n.get("/mcp/server-card"), http.StatusOK)

	config := oauth2.Config{RedirectURL: editorURI, Endpoint: oauth2.Endpoint{AuthURL: "/authorize", TokenURL: n.origin + "/token"}}
	config.ClientID = readOAuthResponse(t, "registration", n.sendRequest(http.MethodPost, "/register",
		`{"token_endpoint_auth_method":"none","redirect_uris":["`+editorURI+`"]}`), http.StatusCreated).ClientID
	verifier, resource := oauth2.GenerateVerifier(), oauth2.SetAuthURLParam("resource", n.origin+"/mcp/")
	location := n.sendRequest(http.MethodPost, config.AuthCodeURL("state", oauth2.S256ChallengeOption(verifier), resource),
		"key="+key, "Content-Type", "application/x-www-form-urlencoded").header.Get("Location")
	query, err := url.ParseQuery(strings.TrimPrefix(location, editorURI+"?"))
	if err != nil || !query.Has("code") {
		t.Fatalf("consent redirected to %q, expected %s with a code", location, editorURI)
	}
	token, err := config.Exchange(t.Context(), query.Get("code"), oauth2.VerifierOption(verifier), resource)
	if err != nil || token.ExpiresIn != 3600 {
		t.Fatalf("Exchange = %+v, %v; expected a token for an hour", token, err)
	}
	for _, origin := range []string{"https://claude.ai", "https://chatgpt.com"} {
		assertSuccess(t, "a call from "+origin, n.checkDomain(token.AccessToken, "kettlory.com", "Origin", origin))
	}
}

func TestAnonymousRegistrationsDoNotGrowStore(t *testing.T) {
	t.Parallel()
	dataDirectory := t.TempDir()
	n := newEnvironment(t).startNode(t, "--data", dataDirectory, "--trusted-proxy", "127.0.0.1")
	metadata := `{"redirect_uris":["` + strings.Repeat("https://host.example/"+strings.Repeat("x", 480)+`","`, 9) + `https://host.example/"]}`
	sizeBefore := measureDirectory(t, dataDirectory)

	for i := range 10_000 {
		clientIP := fmt.Sprintf("2001:db8:%x::1", i)
		assertStatusCode(t, "a registration", n.sendRequest(http.MethodPost, "/oauth/register", metadata, "X-Forwarded-For", clientIP), http.StatusCreated)
	}

	growth := measureDirectory(t, dataDirectory) - sizeBefore
	if t.Logf("the data directory grew by %d bytes", growth); growth >= 1_000_000 {
		t.Error("expected less than 1 MB")
	}
}

// measureDirectory returns the total size of the files in directory.
func measureDirectory(t *testing.T, directory string) (byteCount int64) {
	t.Helper()
	if err := filepath.Walk(directory, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			byteCount += info.Size()
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return byteCount
}

// The same session checks that stdio accepts distorted arguments.
func TestBundleStartsWithoutExecuteBit(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no execute bit")
	}
	type launchConfig struct {
		Command   string
		Args      []string
		Overrides map[string]struct{ Args []string } `json:"platform_overrides"`
	}
	var manifest struct {
		Server struct {
			Config launchConfig `json:"mcp_config"`
		}
	}
	if err := json.Unmarshal([]byte(readTestFile(t, getDeployPath("release/manifest.json"))), &manifest, json.MatchCaseInsensitiveNames(true)); err != nil {
		t.Fatal(err)
	}
	env, config := newEnvironment(t), manifest.Server.Config
	for platform, args := range map[string][]string{"darwin": config.Args, "linux": config.Overrides["linux"].Args} {
		bundleDirectory := filepath.Join(t.TempDir(), `Claude "Extensions" $HOME`)
		if err := os.MkdirAll(filepath.Join(bundleDirectory, "server", platform), 0o700); err != nil {
			t.Fatal(err)
		}
		writeTestFile(t, filepath.Join(bundleDirectory, "server", platform, "namebeta-mcp"), readTestFile(t, env.binary)) // mode 0600
		cmd := exec.CommandContext(t.Context(), config.Command)
		for _, arg := range args {
			cmd.Args = append(cmd.Args, strings.ReplaceAll(arg, "${__dirname}", bundleDirectory))
		}
		cmd.Env, cmd.Stderr = env.Env, os.Stderr
		stdin, _ := cmd.StdinPipe() // these fail only once the command has started
		stdout, _ := cmd.StdoutPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		responses := bufio.NewScanner(stdout)
		for _, request := range []string{initializeRequest,
			`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"check_availability","arguments":{"domains":"[\"kettlory.com\"]","fresh":null}}}`,
		} {
			fmt.Fprintln(stdin, request)
			responses.Scan()
		}
		if !strings.Contains(responses.Text(), "kettlory.com: available") {
			t.Errorf("%s: the response is %q, expected kettlory.com to be available", platform, responses.Text())
		}
		stdin.Close()
		if err := cmd.Wait(); err != nil {
			t.Errorf("%s: %v", platform, err)
		}
	}
}
