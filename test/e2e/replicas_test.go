package e2e

import (
	"encoding/json/v2"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/oauth2"

	"namebeta-mcp/internal/sandbox/simulator"
	"namebeta-mcp/internal/testenv"
)

// A replicaSet is three replicas on one Redis, behind Caddy.
type replicaSet struct {
	env   *environment
	redis *testenv.Redis
	proxy *reverseProxy
	nodes []*node
}

func startReplicaSet(t *testing.T, env *environment, flags ...string) *replicaSet {
	t.Helper()
	f := &replicaSet{env: env, redis: testenv.StartRedis(t), proxy: newReverseProxy(t)}
	for range 3 {
		f.nodes = append(f.nodes, env.startNode(t, slices.Concat(f.proxy.getServerFlags(), flags, []string{f.getStoreFlag(), "--data", t.TempDir()})...))
	}
	f.proxy.start(t, f.nodes...)
	return f
}

func (f *replicaSet) getStoreFlag() string { return "--redis=" + f.redis.URL() }

func (f *replicaSet) createKey(t *testing.T, account, perDay string) string {
	t.Helper()
	return f.env.createKey(t, f.getStoreFlag(), account, perDay)
}

// A loadGenerator repeats one call and counts its outcomes.
type loadGenerator struct {
	// stop waits for the calls in flight.
	stop func()

	mu       sync.Mutex
	outcomes map[string]int
}

func startLoad(t *testing.T, callers int, call func() httpResponse) *loadGenerator {
	load, done := &loadGenerator{outcomes: map[string]int{}}, make(chan struct{})
	var wg sync.WaitGroup
	for range callers {
		wg.Go(func() {
			for {
				outcome := call().describeOutcome()
				load.mu.Lock()
				load.outcomes[outcome]++
				load.mu.Unlock()
				select {
				case <-done:
					return
				case <-time.After(10 * time.Millisecond):
				}
			}
		})
	}
	load.stop = sync.OnceFunc(func() {
		close(done)
		wg.Wait()
	})
	t.Cleanup(load.stop)
	return load
}

// waitForOutcome waits for n more calls to have an outcome.
func (load *loadGenerator) waitForOutcome(t *testing.T, n int, outcome string) {
	t.Helper()
	count := func() int {
		load.mu.Lock()
		defer load.mu.Unlock()
		return load.outcomes[outcome]
	}
	target := count() + n
	testenv.WaitUntil(t, fmt.Sprintf("%d more calls are %s", n, outcome), func() bool { return count() >= target })
}

// assertOnlyOutcomes stops the traffic, and expects no outcome but these.
func (load *loadGenerator) assertOnlyOutcomes(t *testing.T, description string, allowed ...string) {
	t.Helper()
	load.stop()
	t.Logf("%s: %v", description, load.outcomes)
	unexpected := maps.Clone(load.outcomes)
	maps.DeleteFunc(unexpected, func(outcome string, _ int) bool { return slices.Contains(allowed, outcome) })
	if len(unexpected) > 0 {
		t.Errorf("%s: got %v, expected only %q", description, unexpected, allowed)
	}
}

func TestReplicasShareQuota(t *testing.T) {
	t.Parallel()
	avoidUTCMidnight()
	f := startReplicaSet(t, newEnvironment(t))

	assertQuotaIsExact(t, f.proxy.endpoint, f.createKey(t, "ada", "50"), 150, 50)

	owners := 0
	for i, n := range f.nodes {
		n.stop(t)
		if len(readLoggedStatuses(t, n)) == 0 {
			t.Errorf("replica %d got no call", i)
		}
		owners += strings.Count(n.readOutput(t), "owner.key")
	}
	if owners != 1 {
		t.Errorf("the replicas made %d owner keys, expected 1", owners)
	}
}

const redirectURI = "https://host.example/callback"

// A oauthResponse has the members that tests read from the authorization server's responses.
type oauthResponse struct {
	ClientID string `json:"client_id"`
	Access   string `json:"access_token"`
	Refresh  string `json:"refresh_token"`
}

func readOAuthResponse(t *testing.T, description string, got httpResponse, status int) (r oauthResponse) {
	t.Helper()
	assertStatusCode(t, description, got, status)
	if err := json.Unmarshal([]byte(got.body), &r); err != nil {
		t.Fatalf("%s: %v", description, err)
	}
	return r
}

// registerClient registers an OAuth client, and returns its id.
func registerClient(t *testing.T, n *node) string {
	t.Helper()
	return readOAuthResponse(t, "registration", n.sendRequest(http.MethodPost, "/oauth/register",
		`{"client_name":"Test host","token_endpoint_auth_method":"none","redirect_uris":["`+redirectURI+`"]}`,
		"Content-Type", "application/json"), http.StatusCreated).ClientID
}

func buildConsentPath(client, verifier string) string {
	config := oauth2.Config{ClientID: client, RedirectURL: redirectURI, Endpoint: oauth2.Endpoint{AuthURL: "/oauth/authorize"}}
	return config.AuthCodeURL("state", oauth2.S256ChallengeOption(verifier))
}

func TestEachOAuthStepOnAnotherReplica(t *testing.T) {
	t.Parallel()
	f := startReplicaSet(t, newEnvironment(t))
	key := f.createKey(t, "ada", "unlimited")
	step := 0
	next := func() *node { step++; return f.nodes[step%len(f.nodes)] }
	post := func(path string, form url.Values) httpResponse {
		return next().sendRequest(http.MethodPost, path, form.Encode(), "Content-Type", "application/x-www-form-urlencoded")
	}

	client, verifier := registerClient(t, next()), oauth2.GenerateVerifier()
	authorize := buildConsentPath(client, verifier)
	assertStatusCode(t, "the consent page", next().get(authorize), http.StatusOK)
	consent := post(authorize, url.Values{"decision": {"allow"}, "key": {key}})
	redirectURL, err := url.Parse(consent.header.Get("Location"))
	if err != nil || !redirectURL.Query().Has("code") {
		t.Fatalf("consent: got %v, sent to %v; expected a code", consent, redirectURL)
	}

	exchange := url.Values{
		"grant_type": {"authorization_code"}, "client_id": {client}, "redirect_uri": {redirectURI},
		"code": {redirectURL.Query().Get("code")}, "code_verifier": {verifier},
	}
	tokens := readOAuthResponse(t, "the exchange", post("/oauth/token", exchange), http.StatusOK)
	assertSuccess(t, "a call with the token", next().checkDomain(tokens.Access, "kettlory.com"))
	tokens = readOAuthResponse(t, "the refresh", post("/oauth/token", url.Values{
		"grant_type": {"refresh_token"}, "client_id": {client}, "refresh_token": {tokens.Refresh},
	}), http.StatusOK)
	assertSuccess(t, "a call with the new token", next().checkDomain(tokens.Access, "kettlory.com"))
	assertSuccess(t, "the same through the proxy", f.proxy.checkDomain(tokens.Access, "kettlory.com"))

	assertStatusCode(t, "the revocation", post("/oauth/revoke", url.Values{"client_id": {client}, "token": {tokens.Refresh}}), http.StatusOK)
	for _, n := range f.nodes {
		testenv.WaitUntil(t, "the token is rejected", func() bool { return n.checkDomain(tokens.Access, "kettlory.com").status == http.StatusUnauthorized })
		assertStatusCode(t, "the code again", post("/oauth/token", exchange), http.StatusBadRequest)
	}
}

func TestReplicasShareResultCache(t *testing.T) {
	t.Parallel()
	f := startReplicaSet(t, newEnvironment(t))
	key := f.createKey(t, "ada", "unlimited")

	// The available name is first, because its result waits for the canary query.
	for _, c := range [][2]string{{"kettlory.com", "available"}, {"held-shop.com", "taken"}} {
		domain, status := c[0], c[1]
		var queryCount int
		for i, n := range f.nodes {
			if got := n.checkDomain(key, domain); !strings.Contains(got.body, `"status":"`+status+`"`) {
				t.Fatalf("%s on replica %d: got %v, expected %s", domain, i, got, status)
			}
			if i == 0 {
				queryCount = f.env.Queries(simulator.RDAP)
			}
		}
		if more := f.env.Queries(simulator.RDAP) - queryCount; queryCount == 0 || more > 0 {
			t.Errorf("%s: the first replica made %d queries and the others %d more", domain, queryCount, more)
		}
	}
}

func TestReplicasShareRegistryRateLimit(t *testing.T) {
	t.Parallel()
	const burst = 9
	f := startReplicaSet(t, newRateLimitedEnvironment(t, burst, time.Hour))
	key := f.createKey(t, "ada", "unlimited")

	for i := range 4 * burst {
		assertStatusCode(t, "a call", f.proxy.checkDomain(key, fmt.Sprintf("held-shop-%d.com", i)), http.StatusOK)
	}
	if got := f.env.Queries(simulator.RDAP); got != burst {
		t.Errorf("the registry got %d queries, expected its one budget of %d", got, burst)
	}
}

func TestRollingRestartFailsNoCall(t *testing.T) {
	t.Parallel()
	f := startReplicaSet(t, newEnvironment(t), "--drain-delay=3s")
	key := f.createKey(t, "ada", "unlimited")
	fastLoad := startLoad(t, 4, func() httpResponse { return f.proxy.checkDomain(key, "taken-shop.com") })
	// These take seconds, so some are in flight whenever a replica stops.
	slowLoad := startLoad(t, 6, func() httpResponse {
		return f.proxy.callTool(key, "check_availability", `{"domains":["slow-shop.com"],"fresh":true}`)
	})

	fastLoad.waitForOutcome(t, 30, "answered")
	for _, n := range f.nodes {
		n.stop(t)
		n.start(t)
		testenv.WaitUntil(t, "the proxy uses the new process", func() bool { return strings.Contains(n.readOutput(t), "request_id") })
	}
	fastLoad.assertOnlyOutcomes(t, "quick calls", "answered")
	slowLoad.assertOnlyOutcomes(t, "slow calls", "answered")
}

func TestProxySkipsCrashedReplica(t *testing.T) {
	t.Parallel()
	f := startReplicaSet(t, newEnvironment(t))
	key := f.createKey(t, "ada", "unlimited")

	f.nodes[0].kill()
	// An old Caddy can't send a POST again, and fails some until its next health check.
	testenv.WaitUntil(t, "two whole rounds of calls are answered", func() bool {
		for range 2 * len(f.nodes) {
			if !f.proxy.checkDomain(key, "taken-shop.com").isToolSuccess() {
				return false
			}
		}
		return true
	})
}

func TestRedisIsKilledUnderLoad(t *testing.T) {
	t.Parallel()
	const outage = "503 with Retry-After"
	f := startReplicaSet(t, newEnvironment(t))
	check := func(token string) func() httpResponse {
		return func() httpResponse { return f.proxy.checkDomain(token, "taken-shop.com") }
	}
	cachedKey, revoked := f.createKey(t, "ada", "unlimited"), f.createKey(t, "bob", "unlimited")
	f.env.runCommand(t, "key", "revoke", f.getStoreFlag(), revoked)
	for _, n := range f.nodes {
		assertSuccess(t, "a first call", n.checkDomain(cachedKey, "taken-shop.com"))
	}
	// A real key of another store, which only a query to this store can reject.
	foreign := f.env.createKey(t, "--data="+t.TempDir(), "ada", "unlimited")
	cachedKeyLoad, revokedKeyLoad, unknownKeyLoad := startLoad(t, 3, check(cachedKey)), startLoad(t, 1, check(revoked)), startLoad(t, 1, check(foreign))
	unknownKeyLoad.waitForOutcome(t, 6, "401")

	newest := f.createKey(t, "cy", "unlimited")
	f.redis.Kill()
	uncachedKeyLoad := startLoad(t, 1, check(newest))
	// By then each replica has had to check the cached key again, and the proxy finds none ready.
	time.Sleep(4 * time.Second)
	cachedKeyLoad.waitForOutcome(t, 30, "answered")
	uncachedKeyLoad.waitForOutcome(t, 6, outage)
	uncachedKeyLoad.assertOnlyOutcomes(t, "a valid key that no replica has seen", outage)
	for _, n := range f.nodes {
		assertStatusCode(t, "/readyz", n.get("/readyz"), http.StatusServiceUnavailable)
		assertStatusCode(t, "/healthz", n.get("/healthz"), http.StatusOK)
	}

	f.redis.Restart()
	for _, n := range f.nodes {
		n.waitUntilReady(t, n.endpoint)
		assertSuccess(t, "the key made just before the crash", n.checkDomain(newest, "taken-shop.com"))
	}
	revokedKeyLoad.waitForOutcome(t, 6, "401")
	cachedKeyLoad.waitForOutcome(t, 30, "answered")
	cachedKeyLoad.assertOnlyOutcomes(t, "a cached key", "answered")
	revokedKeyLoad.assertOnlyOutcomes(t, "a revoked key", "401", outage)
	unknownKeyLoad.assertOnlyOutcomes(t, "an unknown key", "401", outage)
}

func TestNonDurableRedisIsRejected(t *testing.T) {
	t.Parallel()
	env := newEnvironment(t)
	for setting, value := range map[string]string{"appendonly": "no", "maxmemory-policy": "allkeys-lru"} {
		redis := testenv.StartRedis(t, "--"+setting, value)
		if _, out := env.runFailingCommand(t, "serve", "--listen=127.0.0.1:0", "--data", t.TempDir(), "--redis", redis.URL()); !strings.Contains(out, setting) {
			t.Errorf("with %s %s, the rejection %q does not name the setting", setting, value, out)
		}
	}
}
