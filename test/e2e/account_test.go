package e2e

import (
	"encoding/json/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"namebeta-mcp/internal/testenv"
)

const testPlans = `
default = "guest"
[plans.guest]
per_day = 2
[plans.staff]
per_minute = "unlimited"
per_day = 12
[[groups]]
group = "engineering"
plan = "staff"
`

func TestProviderSignInAndAccountPageAcrossReplicas(t *testing.T) {
	t.Parallel()
	avoidUTCMidnight()
	env, storeFlag, plansFile := newEnvironment(t), "--redis="+testenv.StartRedis(t).URL(), filepath.Join(t.TempDir(), "plans.toml")
	writeTestFile(t, plansFile, testPlans)

	// Consecutive requests go to different replicas.
	var nodes []*node
	var requestCount atomic.Int64
	proxy := httptest.NewUnstartedServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: nodes[requestCount.Add(1)%3].addr})
	}})
	defer proxy.Close()
	origin := "http://" + proxy.Listener.Addr().String()
	// Another host name makes the provider's redirects cross-site, as they are in production.
	issuer := "http://" + strings.Replace(allocateAddress(t), "127.0.0.1", "localhost", 1)
	for range 3 {
		nodes = append(nodes, env.startNode(t, storeFlag, "--data", t.TempDir(), "--public-url", origin, "--plans", plansFile,
			"--login-issuer", issuer, "--login-client-id=domains", "--login-client-secret=client-secret", "--login-allow=corp.example",
			"--service-name=Corp Domains", "--contact=it@corp.example", "--terms-url=https://corp.example/terms", "--privacy-url=https://corp.example/privacy"))
	}
	proxy.Start()

	runBrowserScript(t, "account.mjs", origin, issuer, env.runCommand(t, "invite", "create", storeFlag, "grace"))

	for _, n := range nodes {
		n.stop(t)
	}
	var listing struct {
		Accounts []struct {
			Account     string `json:"account"`
			DisplayName string `json:"display_name"`
			Plan        string `json:"plan"`
			UsedToday   int    `json:"used_today"`
			Used30Days  int    `json:"used_30_days"`
			LastUsed    string `json:"last_used"`
		} `json:"accounts"`
	}
	output := env.runCommand(t, "account", "list", "--json", storeFlag)
	if err := json.Unmarshal([]byte(output), &listing); err != nil || len(listing.Accounts) != 3 {
		t.Fatalf("account list = %s, %v; expected the invited, the signed-in and the owner's account", output, err)
	}
	if a := listing.Accounts[0]; a.Account != "grace" || a.DisplayName != "Grace" || a.Plan != "guest" || a.Used30Days != 2 {
		t.Errorf("the invited account is %+v", a)
	}
	if a := listing.Accounts[1]; a.DisplayName != "Ada Lovelace" || a.Plan != "staff" || a.UsedToday != 4 || a.Used30Days != 4 || a.LastUsed == "" {
		t.Errorf("the signed-in account is %+v", a)
	}
	code, message := env.runFailingCommand(t, "key", "limit", storeFlag, "--per-day=0", "ada@corp.example")
	if code != 2 || !strings.Contains(message, listing.Accounts[1].Account) {
		t.Errorf("key limit of an e-mail address = exit %d, %q; expected exit 2 and the account's name", code, message)
	}
}

func TestOperatorSuspendsAndDeletesAccountOfRunningServer(t *testing.T) {
	t.Parallel()
	env, storeFlag := newEnvironment(t), "--data="+t.TempDir()
	key, n := env.createKey(t, storeFlag, "ada", "unlimited"), env.startNode(t, storeFlag)
	for _, step := range []struct {
		command string
		status  int
	}{{"suspend", http.StatusUnauthorized}, {"resume", http.StatusOK}, {"delete", http.StatusUnauthorized}} {
		env.runCommand(t, "account", step.command, storeFlag, "ada")
		testenv.WaitUntil(t, "account "+step.command+" takes effect", func() bool { return n.checkDomain(key, "kettlory.com").status == step.status })
	}
	n.stop(t)
	if listing := env.runCommand(t, "account", "list", storeFlag); strings.Contains(listing, "ada") {
		t.Errorf("account list still shows the account:\n%s", listing)
	}
}
