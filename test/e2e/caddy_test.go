package e2e

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"namebeta-mcp/internal/testenv"
)

// A reverseProxy is Caddy on loopback, running deploy/Caddyfile as it stands.
type reverseProxy struct {
	endpoint
	addr, host string
}

// newReverseProxy picks the address, which the servers must know before Caddy starts.
func newReverseProxy(t *testing.T) *reverseProxy {
	t.Helper()
	addr := allocateAddress(t)
	return &reverseProxy{addr: addr, host: strings.Replace(addr, "127.0.0.1", "localhost", 1)}
}

// getServerFlags are those of a server behind the proxy.
func (f *reverseProxy) getServerFlags() []string {
	return []string{"--public-url=https://" + f.host, "--trusted-proxy=127.0.0.1"}
}

func (f *reverseProxy) start(t *testing.T, nodes ...*node) {
	t.Helper()
	dir := t.TempDir()
	config := filepath.Join(dir, "Caddyfile")
	// These options keep Caddy on its one port, with a local certificate authority.
	writeTestFile(t, config, fmt.Sprintf(`{
	admin off
	auto_https disable_redirects
	default_bind 127.0.0.1
	local_certs
	skip_install_trust
	storage file_system %q
}
import %q
`, dir, getDeployPath("Caddyfile")))
	var upstreams []string
	for _, n := range nodes {
		upstreams = append(upstreams, n.addr)
	}
	cmd := exec.Command(testenv.FindProgram(t, "caddy"), "run", "--config", config)
	cmd.Env = []string{"HOME=" + dir, "DOMAIN=" + f.host, "UPSTREAMS=" + strings.Join(upstreams, " ")}
	caddy := startProcess(t, cmd)

	roots := x509.NewCertPool()
	testenv.WaitUntil(t, "Caddy has created its certificate authority", func() bool {
		if caddy.hasExited() {
			t.Fatalf("Caddy ended early: %v", caddy.err)
		}
		root, _ := os.ReadFile(filepath.Join(dir, "pki", "authorities", "local", "root.crt"))
		return roots.AppendCertsFromPEM(root)
	})
	f.endpoint = newEndpoint(t, "https://"+f.host, &http.Transport{
		TLSClientConfig:   &tls.Config{RootCAs: roots},
		ForceAttemptHTTP2: true,
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, f.addr)
		},
	})
	caddy.waitUntilReady(t, f.endpoint)
}

func TestCaddyServesOneNodeOverTLS(t *testing.T) {
	t.Parallel()
	env, f, data := newEnvironment(t), newReverseProxy(t), "--data="+t.TempDir()
	key := env.createKey(t, data, "ada", "unlimited")
	n := env.startNode(t, append(f.getServerFlags(), data)...)
	f.start(t, n)

	got := f.checkDomain(key, "kettlory.com")
	assertSuccess(t, "a call", got)
	if got.header.Get("Strict-Transport-Security") == "" {
		t.Error("the response has no Strict-Transport-Security")
	}
	got = f.checkDomain("", "kettlory.com")
	assertStatusCode(t, "a call with no token", got, http.StatusUnauthorized)
	if challenge := got.header.Get("WWW-Authenticate"); !strings.Contains(challenge, `resource_metadata="`+f.origin+"/") {
		t.Errorf("the challenge %q does not lead to %s", challenge, f.origin)
	}
	assertStatusCode(t, "/metrics", f.get("/metrics"), http.StatusNotFound)

	// Caddy replaces X-Forwarded-For, so a client cannot use that header to evade the invalid-token limit.
	for i := range 30 {
		got = f.checkDomain(key+strconv.Itoa(i), "kettlory.com", "X-Forwarded-For", "192.0.2."+strconv.Itoa(i))
	}
	assertStatusCode(t, "the thirtieth wrong key", got, http.StatusTooManyRequests)
	assertStatusCode(t, "a wrong key that the proxy forwards for another client",
		n.checkDomain(key+"x", "kettlory.com", "X-Forwarded-For", "192.0.2.200"), http.StatusUnauthorized)

	n.stop(t)
	assertStatusCode(t, "a call just after the server stopped", f.checkDomain(key, "kettlory.com"), http.StatusBadGateway)
	n.start(t)
	assertSuccess(t, "a call once it is back", f.checkDomain(key, "kettlory.com"))
}
