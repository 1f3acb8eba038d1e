package e2e

import (
	"database/sql"
	"encoding/binary"
	"encoding/json/v2"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"namebeta-mcp/internal/sandbox/simulator/simulatortest"
	"namebeta-mcp/internal/store/sqlite"
	"namebeta-mcp/internal/store/storetest"
	"namebeta-mcp/internal/testenv"
)

// A releasedStore describes a fixture in testdata/released, which `serve` and `key`
// of commit 7e761b4 wrote. Key belongs to the account alice, which may make 25 calls
// a minute and 5 a day, and has made 3. She has authorized a registered client,
// which has refreshed its token once. The signing key has been rotated once.
type releasedStore struct {
	RecordedAt   time.Time `json:"recorded_at"`
	OwnerKey     string    `json:"owner_key"`
	Key          string    `json:"key"`
	RevokedKey   string    `json:"revoked_key"`
	ClientID     string    `json:"client_id"`
	ClientSecret string    `json:"client_secret"`
	RefreshToken string    `json:"refresh_token"`
	SigningKeyID string    `json:"signing_key_id"`

	// timeShift is the whole number of days from RecordedAt to today. Loading adds
	// it to the expiry times and usage windows, so the fixture never expires.
	timeShift time.Duration
}

func TestReleasedSQLiteStoreOpensWhole(t *testing.T) {
	executable := testenv.BuildBinary(t)
	fixture, directory := readReleasedStore(t, "sqlite.json"), t.TempDir()
	db, err := sql.Open("sqlite", filepath.Join(directory, sqlite.FileName))
	storetest.RequireNoError(t, err)
	_, err = db.Exec(readReleasedFile(t, "sqlite.sql"))
	storetest.RequireNoError(t, err)
	for _, table := range []string{"records", "counters"} {
		_, err = db.Exec("UPDATE "+table+" SET expires = expires + ?", fixture.timeShift.Microseconds())
		storetest.RequireNoError(t, err)
	}
	var usage []byte
	storetest.RequireNoError(t, db.QueryRow("SELECT value FROM counters WHERE key = 'usage:alice'").Scan(&usage))
	fixture.shiftUsageWindows(usage)
	_, err = db.Exec("UPDATE counters SET value = ? WHERE key = 'usage:alice'", usage)
	storetest.RequireNoError(t, err)
	storetest.RequireNoError(t, db.Close())

	fixture.assertServed(t, startReleasedServer(t, executable, "--data", directory))
}

func TestReleasedRedisStoreOpensWhole(t *testing.T) {
	redisServer, executable := testenv.StartRedis(t), testenv.BuildBinary(t)
	fixture := readReleasedStore(t, "redis.json")
	client := goredis.NewClient(&goredis.Options{Addr: redisServer.Addr})
	defer client.Close()
	for line := range strings.Lines(readReleasedFile(t, "redis.txt")) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		var key string
		var value []byte
		_, err := fmt.Sscanf(line, "%q %q", &key, &value)
		storetest.RequireNoError(t, err)
		if key != "namebeta:format" { // Every other value starts with its expiry.
			shiftReleasedTimestamp(value, fixture.timeShift.Microseconds())
		}
		if key == "namebeta:counter:usage:alice" {
			fixture.shiftUsageWindows(value[8:])
		}
		storetest.RequireNoError(t, client.Set(t.Context(), key, value, 0).Err())
	}

	fixture.assertServed(t, startReleasedServer(t, executable, "--data", t.TempDir(), "--redis", redisServer.URL()))
}

func (f releasedStore) assertServed(t *testing.T, server releasedServer) {
	server.assertCallStatus(t, "the owner's key", f.OwnerKey, http.StatusOK)
	server.assertCallStatus(t, "the revoked key", f.RevokedKey, http.StatusUnauthorized)

	header := server.assertCallStatus(t, "call 4 of 5, with the key", f.Key, http.StatusOK)
	if actual, expected := header.Get("RateLimit-Policy"), `"minute";q=25;w=60, "day";q=5;w=86400`; actual != expected {
		t.Errorf("RateLimit-Policy = %s, expected %s", actual, expected)
	}
	if actual, expected := header.Get("RateLimit"), `"day";r=1;`; !strings.Contains(actual, expected) {
		t.Errorf("RateLimit = %s, expected it to contain %s", actual, expected)
	}

	if status, body := server.refreshToken(t, f.ClientID, "incorrect", f.RefreshToken); status != http.StatusUnauthorized {
		t.Errorf("refresh with an incorrect client secret = %d %s, expected 401", status, body)
	}
	status, body := server.refreshToken(t, f.ClientID, f.ClientSecret, f.RefreshToken)
	var tokens struct {
		AccessToken string `json:"access_token"`
	}
	if err := json.Unmarshal([]byte(body), &tokens); status != http.StatusOK || err != nil {
		t.Fatalf("refresh = %d %s, expected new tokens", status, body)
	}
	server.assertCallStatus(t, "call 5 of 5, with the access token", tokens.AccessToken, http.StatusOK)
	server.assertCallStatus(t, "call 6 of 5", f.Key, http.StatusTooManyRequests)

	_, _, body = server.sendRequest(t, http.MethodGet, "/oauth/jwks", "", nil)
	if keyID := regexp.MustCompile(`"kid":\s*"(\w+)"`).FindStringSubmatch(body); keyID == nil || keyID[1] != f.SigningKeyID {
		t.Errorf("JWKS = %s, expected the stored key %s first", body, f.SigningKeyID)
	}
}

func readReleasedStore(t *testing.T, name string) releasedStore {
	const day = 24 * time.Hour
	// Daily usage resets at midnight UTC, which must not fall within the test.
	if remaining := time.Until(time.Now().Truncate(day).Add(day)); remaining < time.Minute {
		time.Sleep(remaining)
	}
	var fixture releasedStore
	storetest.RequireNoError(t, json.Unmarshal([]byte(readReleasedFile(t, name)), &fixture))
	fixture.timeShift = time.Now().Truncate(day).Sub(fixture.RecordedAt.Truncate(day))
	return fixture
}

func readReleasedFile(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join("testdata", "released", name))
	storetest.RequireNoError(t, err)
	return string(text)
}

// shiftUsageWindows shifts a usage value, which is four integers: the end, in Unix
// milliseconds, and the count of the minute window, then those of the day window.
func (f releasedStore) shiftUsageWindows(usage []byte) {
	shiftReleasedTimestamp(usage[0:], f.timeShift.Milliseconds())
	shiftReleasedTimestamp(usage[16:], f.timeShift.Milliseconds())
}

// shiftReleasedTimestamp adds offset to the big-endian integer at the start of
// value, unless it is zero, which means never.
func shiftReleasedTimestamp(value []byte, offset int64) {
	if timestamp := int64(binary.BigEndian.Uint64(value)); timestamp != 0 {
		binary.BigEndian.PutUint64(value, uint64(timestamp+offset))
	}
}

// A releasedServer is the current binary, serving a [releasedStore].
type releasedServer struct{ origin string }

func startReleasedServer(t *testing.T, executable string, storeFlags ...string) releasedServer {
	environment := simulatortest.Start(t, simulatortest.Options{})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	storetest.RequireNoError(t, err)
	storetest.RequireNoError(t, listener.Close())
	address := listener.Addr().String()

	cmd := exec.CommandContext(t.Context(), executable, append([]string{"serve", "--listen", address}, storeFlags...)...)
	cmd.Env, cmd.Stderr = environment.Env, t.Output()
	storetest.RequireNoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // It reports the kill that canceling t.Context causes.

	server := releasedServer{origin: "http://" + address}
	testenv.WaitUntil(t, "the server is ready", func() bool {
		response, err := http.Get(server.origin + "/readyz")
		if err != nil {
			return false
		}
		defer response.Body.Close()
		return response.StatusCode == http.StatusOK
	})
	return server
}

func (s releasedServer) assertCallStatus(t *testing.T, description, token string, expected int) http.Header {
	t.Helper()
	status, header, body := s.sendRequest(t, http.MethodPost, "/mcp",
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"check_availability","arguments":{"domains":["taken-shop.com"]}}}`,
		http.Header{
			"Authorization": {"Bearer " + token},
			"Content-Type":  {"application/json"},
			"Accept":        {"application/json, text/event-stream"},
		})
	if status != expected || status == http.StatusOK && !strings.Contains(body, "taken-shop.com: taken") {
		t.Fatalf("%s = %d %s, expected status %d", description, status, body, expected)
	}
	return header
}

func (s releasedServer) refreshToken(t *testing.T, clientID, clientSecret, token string) (status int, body string) {
	form := url.Values{"grant_type": {"refresh_token"}, "client_id": {clientID}, "client_secret": {clientSecret}, "refresh_token": {token}}
	status, _, body = s.sendRequest(t, http.MethodPost, "/oauth/token", form.Encode(), http.Header{"Content-Type": {"application/x-www-form-urlencoded"}})
	return status, body
}

func (s releasedServer) sendRequest(t *testing.T, method, path, body string, header http.Header) (int, http.Header, string) {
	request, err := http.NewRequestWithContext(t.Context(), method, s.origin+path, strings.NewReader(body))
	storetest.RequireNoError(t, err)
	maps.Copy(request.Header, header)
	response, err := http.DefaultClient.Do(request)
	storetest.RequireNoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	storetest.RequireNoError(t, err)
	return response.StatusCode, response.Header, string(text)
}
