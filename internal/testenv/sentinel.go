package testenv

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

// MasterName is the name under which a [SentinelCluster] monitors its master.
const MasterName = "main"

// A SentinelCluster is a master, two replicas and three Sentinels. All accept only TLS with a
// client certificate.
type SentinelCluster struct {
	Servers, Sentinels []*Redis

	// PEMFile holds a self-signed certificate and its key, which serve as CA, server and client.
	PEMFile string
}

// StartSentinelCluster starts a cluster, and waits until it can fail over.
func StartSentinelCluster(t testing.TB) *SentinelCluster {
	t.Helper()
	c := &SentinelCluster{PEMFile: filepath.Join(t.TempDir(), "redis.pem")}
	config := writeCertificate(t, c.PEMFile)
	startServer := func(leadingArgs []string, args ...string) *Redis {
		r := newRedis(t)
		_, port, _ := net.SplitHostPort(r.Addr)
		r.tls, r.args = config, slices.Concat(leadingArgs, r.args, args, []string{
			"--port", "0", "--tls-port", port, "--tls-replication", "yes",
			"--tls-cert-file", c.PEMFile, "--tls-key-file", c.PEMFile, "--tls-ca-cert-file", c.PEMFile,
		})
		r.Restart()
		return r
	}
	c.Servers = append(c.Servers, startServer(nil, "--repl-diskless-sync-delay", "0"))
	host, port, _ := net.SplitHostPort(c.Servers[0].Addr)
	for range 2 {
		c.Servers = append(c.Servers, startServer(nil, "--repl-diskless-sync-delay", "0", "--replicaof", host, port))
	}
	// A Sentinel reads the master's list of replicas at its start, and then only every 10 seconds.
	WaitUntil(t, "both replicas are online", func() bool {
		return strings.Count(c.Servers[0].Client().Info(t.Context(), "replication").Val(), "state=online") == 2
	})
	for range 3 {
		path := filepath.Join(t.TempDir(), "sentinel.conf")
		text := fmt.Sprintf("sentinel monitor %[1]s %s %s 2\nsentinel down-after-milliseconds %[1]s 1000\nsentinel failover-timeout %[1]s 3000\n", MasterName, host, port)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		c.Sentinels = append(c.Sentinels, startServer([]string{path, "--sentinel"}))
	}
	for _, sentinel := range c.Sentinels {
		WaitUntil(t, "the Sentinels know each other and the replicas", func() bool {
			return strings.Contains(sentinel.Client().Info(t.Context(), "sentinel").Val(), "slaves=2,sentinels=3")
		})
	}
	return c
}

// URL returns the URL that names the Sentinels.
func (c *SentinelCluster) URL() string {
	return fmt.Sprintf("rediss://%s?master_name=%s&addr=%s&addr=%s", c.Sentinels[0].Addr, MasterName, c.Sentinels[1].Addr, c.Sentinels[2].Addr)
}

// GetMaster returns the server that the last Sentinel reports as the master, or nil.
func (c *SentinelCluster) GetMaster() *Redis {
	sentinel := c.Sentinels[len(c.Sentinels)-1]
	address, _ := sentinel.Client().Do(sentinel.t.Context(), "SENTINEL", "get-master-addr-by-name", MasterName).StringSlice()
	for _, server := range c.Servers {
		if server.Addr == strings.Join(address, ":") {
			return server
		}
	}
	return nil
}

// Client returns a client for a server that has no password.
func (r *Redis) Client() *goredis.Client {
	if r.client == nil {
		r.client = goredis.NewClient(&goredis.Options{Addr: r.Addr, TLSConfig: r.tls, Protocol: 2})
		r.t.Cleanup(func() { r.client.Close() })
	}
	return r.client
}

// writeCertificate writes a certificate for 127.0.0.1 and its key to path, and returns a
// client configuration that trusts and presents it.
func writeCertificate(t testing.TB, path string) *tls.Config {
	t.Helper()
	requireNoError := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	requireNoError(err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "redis"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true,
	}
	certificateDER, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	requireNoError(err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	requireNoError(err)
	text := slices.Concat(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificateDER}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}))
	requireNoError(os.WriteFile(path, text, 0o600))

	config := &tls.Config{ServerName: "127.0.0.1", RootCAs: x509.NewCertPool(), Certificates: []tls.Certificate{{Certificate: [][]byte{certificateDER}, PrivateKey: key}}}
	config.RootCAs.AppendCertsFromPEM(text)
	return config
}
