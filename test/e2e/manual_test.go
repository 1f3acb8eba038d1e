package e2e

import (
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/miekg/dns"

	"namebeta-mcp/internal/testenv"
)

func readManual(t *testing.T, page string) string {
	return readTestFile(t, filepath.Join(testenv.FindRoot(), page))
}

func TestREADMEOpensWithRealOutput(t *testing.T) {
	example := regexp.MustCompile("(?s)```console\n\\$ go run ./cmd/namebeta-mcp (.*?)\n(.*?)\n```").FindStringSubmatch(readManual(t, "README.md"))
	if example == nil {
		t.Fatal("the README has no example")
	}
	// The simulators go by prefix, so this resolver stands in for the one real name.
	packets, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer packets.Close()
	go dns.ActivateAndServe(nil, packets, dns.HandlerFunc(func(env dns.ResponseWriter, query *dns.Msg) { //nolint:errcheck // it ends with the test
		message := new(dns.Msg).SetReply(query)
		if ns, _ := dns.NewRR("google.com. NS ns.example.net."); query.Question[0].Name == ns.Header().Name {
			message.Answer = []dns.RR{ns}
		}
		_ = env.WriteMsg(message)
	}))

	got := newEnvironment(t).runCommand(t, append(strings.Fields(example[1]), "--resolver", packets.LocalAddr().String())...)

	if got != example[2] {
		t.Errorf("the README shows\n%s\nbut the command prints\n%s", example[2], got)
	}
}

func TestREADMECommandsExist(t *testing.T) {
	env := newEnvironment(t)
	for _, m := range regexp.MustCompile("`[^`\n]*namebeta-mcp ([a-z]+)").FindAllStringSubmatch(readManual(t, "README.md"), -1) {
		if help := env.runCommand(t, m[1], "--help"); !strings.Contains(help, "namebeta-mcp "+m[1]) {
			t.Errorf("the README names the command %s, whose help is\n%s", m[1], help)
		}
	}
}

func TestManualLinksResolve(t *testing.T) {
	pages, _ := filepath.Glob(filepath.Join(testenv.FindRoot(), "docs", "*.md"))
	rootPages, _ := filepath.Glob(filepath.Join(testenv.FindRoot(), "*.md"))
	link, punctuation := regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`), regexp.MustCompile("[^a-z0-9 \n#_-]")
	for _, page := range slices.Concat(pages, rootPages) {
		for _, m := range link.FindAllStringSubmatch(readTestFile(t, page), -1) {
			target := page
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(page), m[1])
			}
			_, err := os.Stat(target)
			if err == nil && m[2] != "" {
				headings := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(readTestFile(t, target)), ""), " ", "-")
				if !strings.Contains(headings, "#-"+m[2]+"\n") {
					err = os.ErrNotExist
				}
			}
			if err != nil {
				t.Errorf("%s: %s does not resolve", filepath.Base(page), m[0])
			}
		}
	}
}
