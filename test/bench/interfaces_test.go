package bench

import (
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"namebeta-mcp/internal/sandbox/simulator/simulatortest"
	"namebeta-mcp/internal/testenv"
	"namebeta-mcp/tools/checkavailability"
	"namebeta-mcp/tools/lookupdns"
	"namebeta-mcp/tools/lookupwhois"
	"namebeta-mcp/tools/searchdomains"
)

// The simulators respond at once and every name is new, so these measure our own
// work, with the simulators' and the client's.

func BenchmarkTools(b *testing.B) {
	env := newBenchEnvironment(b, simulatortest.Options{})
	connectHTTP := func(b *testing.B, store ...string) *mcp.ClientSession {
		key := env.createKey(b, store...)
		session, _ := startServer(b, env.newCommand(b, append([]string{"serve"}, store...)...)).connect(b, key)
		return session
	}
	for _, transport := range []struct {
		name    string
		connect func(*testing.B) *mcp.ClientSession
	}{
		{"stdio", func(b *testing.B) *mcp.ClientSession {
			return connectClient(b, &mcp.CommandTransport{Command: env.newCommand(b, "stdio")})
		}},
		{"sqlite", func(b *testing.B) *mcp.ClientSession { return connectHTTP(b) }},
		{"redis", func(b *testing.B) *mcp.ClientSession { return connectHTTP(b, "--redis", testenv.StartRedis(b).URL()) }},
	} {
		b.Run(transport.name, func(b *testing.B) {
			session := transport.connect(b)
			measure := func(name, tool string, arguments func() any) {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						if err := callTool(b, session, tool, arguments()); err != nil {
							b.Fatal(err)
						}
					}
				})
			}
			measure("check-2", "check_availability", func() any { return checkavailability.Input{Domains: generateNames(2)} })
			measure("check-20", "check_availability", func() any { return checkavailability.Input{Domains: generateNames(20)} })
			measure("search", "search_domains", func() any { return searchdomains.Input{Name: generateNames(2)[1]} })
			measure("whois", "lookup_whois", func() any { return lookupwhois.Input{Domain: generateNames(1)[0]} })
			measure("dns", "lookup_dns", func() any { return lookupdns.Input{Domain: generateNames(1)[0]} })
		})
	}
}

func BenchmarkCommands(b *testing.B) {
	env := newBenchEnvironment(b, simulatortest.Options{})
	for _, c := range []struct {
		name string
		args []string
	}{
		{"version", []string{"version"}},
		{"check-2", append([]string{"check"}, generateNames(2)...)},
		{"check-20", append([]string{"check"}, generateNames(20)...)},
		{"check-200", append([]string{"check"}, generateNames(200)...)},
		{"check-2000", append([]string{"check"}, generateNames(2000)...)},
		{"search", []string{"search", "kettle"}},
		{"whois", []string{"whois", "taken-kettle.com"}},
		{"dns", []string{"dns", "taken-kettle.com"}},
		{"key-create", []string{"key", "create", "bench"}},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				env.runCommand(b, c.args...)
			}
		})
	}
}

// BenchmarkStdioStart runs from the start of the process to its list of tools.
func BenchmarkStdioStart(b *testing.B) {
	env := newBenchEnvironment(b, simulatortest.Options{})
	for b.Loop() {
		session := connectClient(b, &mcp.CommandTransport{Command: env.newCommand(b, "stdio")})
		if list, err := session.ListTools(b.Context(), nil); err != nil || len(list.Tools) == 0 {
			b.Fatalf("tools/list = %v, %v", list, err)
		}
		b.StopTimer()
		session.Close()
		b.StartTimer()
	}
}
