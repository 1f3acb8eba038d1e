package e2e

import (
	"encoding/json/v2"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/miekg/dns"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"namebeta-mcp/internal/sandbox/simulator"
)

// formatWideSearch returns the arguments of a search of 1,000 candidates, nine in ten of them taken.
func formatWideSearch() string {
	names := make([]string, 100)
	for i := range names {
		if names[i] = fmt.Sprintf(`"taken-kettlory%d"`, i); i%10 == 9 {
			names[i] = fmt.Sprintf(`"kettlory%d"`, i)
		}
	}
	return `{"names":[` + strings.Join(names, ",") + `],"tlds":["com","net","org","io","ai","co","app","dev","me","xyz"],"limit":20}`
}

func TestWideSearchOnStdioReportsProgressAndLimitsRegistryQueries(t *testing.T) {
	env := newEnvironment(t)
	cmd := env.newCommand(t, "stdio")
	cmd.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"search_domains","arguments":` + formatWideSearch() +
		`,"_meta":{"progressToken":"p","io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}` + "\n")
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	var message struct {
		Params mcp.ProgressNotificationParams `json:"params"`
		Result struct {
			Content []struct{ Text string }
			Output  struct {
				Checked      int
				NotConfirmed int `json:"not_confirmed"`
			} `json:"structuredContent"`
		}
	}
	var steps []float64
	for line := range strings.Lines(string(output)) {
		if err := json.Unmarshal([]byte(line), &message, json.MatchCaseInsensitiveNames(true)); err != nil {
			t.Fatal(err)
		}
		if message.Result.Content == nil {
			steps = append(steps, message.Params.Progress)
		}
	}
	if len(steps) != 30 || !slices.IsSorted(steps) || message.Params.Progress != message.Params.Total || message.Params.ProgressToken != "p" {
		t.Fatalf("progress = %v, ending with %+v; expected 10 steps of screening and 20 of confirmation\n%.500s", steps, message.Params, output)
	}
	text, out := message.Result.Content[0].Text, message.Result.Output
	if strings.Count(text, ": available") != 20 || len(text) >= 6000 || out.Checked != 1000 || out.NotConfirmed != 80 {
		t.Errorf("result = %+v, with the text\n%s", out, text)
	}
	if queryCount := env.Queries(simulator.RDAP); queryCount > 45 {
		t.Errorf("%d registry queries, expected at most 45", queryCount)
	}
}

func TestSearchCostDependsOnItsCandidates(t *testing.T) {
	avoidUTCMidnight()
	env, data := newEnvironment(t), "--data="+t.TempDir()
	key := env.createKey(t, data, "founder", "19")
	n := env.startNode(t, data)
	assertSuccess(t, "1,000 candidates, for 13", n.callTool(key, "search_domains", formatWideSearch()))

	// A host's distortion of the arguments does not change the cost.
	distorted := strings.Replace(formatWideSearch(), `"limit":20`, `"limit":"20","name":null`, 1)
	if actual := n.callTool(key, "search_domains", distorted); actual.status != http.StatusTooManyRequests || !strings.Contains(actual.body, "counts as 13") {
		t.Errorf("a second wide search = %v, expected 429", actual)
	}
	for range 2 {
		assertSuccess(t, "24 candidates, for 3", n.callTool(key, "search_domains", `{"name":"kettlory"}`))
	}
	assertStatusCode(t, "a call after 19", n.checkDomain(key, "kettlory.com"), http.StatusTooManyRequests)
}

func TestSearchCommandPassesItsFlags(t *testing.T) {
	output := newEnvironment(t).runCommand(t, "search", "--json", "--names=müller,taken-pot", "--tlds=de", "--label-prefixes=", "--label-suffixes=hq", "--limit=3")
	var out struct {
		Results []struct{ Input string }
		Checked int
	}
	if err := json.Unmarshal([]byte(output), &out, json.MatchCaseInsensitiveNames(true)); err != nil {
		t.Fatal(err)
	}
	if actual, expected := fmt.Sprint(out), "{[{müller.de} {mueller.de} {müllerhq.de}] 6}"; actual != expected {
		t.Errorf("search = %s, expected %s", actual, expected)
	}
}

func TestPromptsAndCompletion(t *testing.T) {
	env, data := newEnvironment(t), "--data="+t.TempDir()
	key := env.createKey(t, data, "founder", "0") // only tool calls count
	n := env.startNode(t, data)
	const invalidParams, ref = `"code":-32602`, `"ref":{"type":"ref/prompt","name":"name_product"}`
	for _, c := range []struct{ method, name, params, expected string }{
		{"prompts/list", "", `"x":1`, `"name":"audit_portfolio"`},
		{"prompts/list", "", `"cursor":"x"`, invalidParams},
		{"prompts/get", "name_product", `"arguments":{"product":"a 100% kettle","tlds":"io"}`, `Product: a 100% kettle\nSuffixes, to pass as tlds: io\n`},
		{"prompts/get", "audit_portfolio", `"arguments":{"domains":"a.com b.io"}`, `Domains: a.com b.io\n\n1.`},
		{"prompts/get", "audit_portfolio", `"arguments":{"domains":" "}`, "requires the argument domains"},
		{"prompts/get", "name_product", `"x":1`, invalidParams},
		{"prompts/get", "name_product", `"arguments":{"product":1}`, invalidParams},
		{"prompts/get", "unknown", `"x":1`, invalidParams},
		{"completion/complete", "", ref + `,"argument":{"name":"tlds","value":"com, @T"}`, `"values":["com, @tech"]`},
		{"completion/complete", "", ref + `,"argument":{"name":"tlds","value":".co"}`, `"values":["com","co",`},
		{"completion/complete", "", ref + `,"argument":{"name":"tlds","value":""}`, `"hasMore":true`},
		{"completion/complete", "", ref + `,"argument":{"name":"product","value":"a"}`, `"values":[]`},
		{"completion/complete", "", `"ref":{"type":"ref/prompt","name":"unknown"},"argument":{"name":"tlds","value":""}`, invalidParams},
		{"completion/complete", "", `"ref":{"type":"other"}`, invalidParams},
		{"completion/complete", "", `"x":1`, invalidParams},
	} {
		for _, version := range []string{"2025-11-25", "2026-07-28"} {
			params := c.params
			headers := []string{"Authorization", "Bearer " + key, "Content-Type", "application/json", "Accept", "application/json, text/event-stream", "MCP-Protocol-Version", version, "Mcp-Method", c.method}
			if c.name != "" {
				params, headers = params+fmt.Sprintf(`,"name":%q`, c.name), append(headers, "Mcp-Name", c.name)
			}
			if version == "2026-07-28" {
				params += `,"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
			}
			actual := n.sendRequest(http.MethodPost, "/mcp", fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":{%s}}`, c.method, params), headers...)
			if !strings.Contains(actual.body, c.expected) {
				t.Errorf("%s {%s} = %.300v, expected %s", c.method, params, actual, c.expected)
			}
		}
	}
}

func TestOnlyServeWithholdsPrivateAddresses(t *testing.T) {
	packets, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer packets.Close()
	go func() {
		_ = dns.ActivateAndServe(nil, packets, dns.HandlerFunc(func(w dns.ResponseWriter, query *dns.Msg) {
			response := new(dns.Msg).SetReply(query)
			response.Answer = []dns.RR{&dns.A{Hdr: dns.RR_Header{Name: query.Question[0].Name, Rrtype: dns.TypeA, Class: dns.ClassINET}, A: net.IPv4(10, 1, 2, 3)}}
			_ = w.WriteMsg(response)
		}))
	}()
	env, data, resolver := newEnvironment(t), "--data="+t.TempDir(), "--resolver="+packets.LocalAddr().String()
	key := env.createKey(t, data, "guest", "10")

	hosted := env.startNode(t, data, resolver).callTool(key, "lookup_dns", `{"domain":"db.example.com"}`)
	if strings.Contains(hosted.body, "10.1.2.3") || !strings.Contains(hosted.body, `"withheld":1`) {
		t.Errorf("lookup_dns on serve = %v, expected one withheld address", hosted)
	}
	if local := env.runCommand(t, "dns", resolver, "db.example.com"); !strings.Contains(local, "10.1.2.3") {
		t.Errorf("the dns command printed %q, expected the address", local)
	}
}
