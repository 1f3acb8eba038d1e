package redis

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

const (
	defaultTimeout = time.Second
	poolSize       = 32
	bufferBytes    = 4096 // Values are small.
	// noRetries applies to every command, because a swap whose response was lost may have been applied.
	noRetries = -1
)

// ErrBadURL means that [Open] could not parse its URL. It omits the cause, because the
// parser's errors quote the password.
var ErrBadURL = errors.New("the Redis URL is malformed; try redis://[user:password@]host:6379/0, rediss:// for TLS, " +
	"or redis://sentinel:26379?master_name=NAME&addr=sentinel2:26379 for Sentinel, and percent-encode the password")

// disableClientLogging stops go-redis writing to standard error; it also returns each failure as an error.
var disableClientLogging = sync.OnceFunc(logging.Disable)

// TLSFiles are the PEM files for a rediss:// URL.
type TLSFiles struct {
	// CA holds the authorities that sign the servers' certificates. Empty means the system's.
	CA string
	// Certificate and Key authenticate the client. An empty Key means that Certificate holds both.
	Certificate, Key string
}

// newClient returns a client for rawURL, and its Sentinels if the URL has a master_name.
func newClient(rawURL string, files TLSFiles) (*goredis.Client, *sentinelGroup, error) {
	disableClientLogging()
	u, err := url.Parse(rawURL)
	// An unescaped # in a password would turn the part before it into the address.
	if err != nil || strings.Contains(rawURL, "#") {
		return nil, nil, ErrBadURL
	}
	if u.Query().Get("master_name") != "" {
		return newFailoverClient(rawURL, files)
	}
	conf, err := goredis.ParseURL(rawURL)
	if err != nil {
		return nil, nil, ErrBadURL
	}
	if err := files.configureTLS(conf.TLSConfig); err != nil {
		return nil, nil, err
	}
	conf.MaxRetries, conf.DialerRetries, conf.Protocol = noRetries, 1, 2
	conf.ReadBufferSize, conf.WriteBufferSize, conf.PoolSize = bufferBytes, bufferBytes, cmp.Or(conf.PoolSize, poolSize)
	setDefaultTimeouts(&conf.DialTimeout, &conf.ReadTimeout, &conf.PoolTimeout)
	return goredis.NewClient(conf), nil, nil
}

func newFailoverClient(rawURL string, files TLSFiles) (*goredis.Client, *sentinelGroup, error) {
	conf, err := goredis.ParseFailoverURL(rawURL)
	// A replica may not yet have a revocation, so every read goes to the master.
	if err != nil || conf.ReplicaOnly || conf.RouteByLatency || conf.RouteRandomly {
		return nil, nil, ErrBadURL
	}
	if err := files.configureTLS(conf.TLSConfig); err != nil {
		return nil, nil, err
	}
	if conf.TLSConfig != nil {
		conf.TLSConfig.ServerName = "" // Verify each server by its own address, not the first Sentinel's.
	}
	conf.MaxRetries, conf.DialerRetries, conf.Protocol = noRetries, 1, 2
	conf.ReadBufferSize, conf.WriteBufferSize, conf.PoolSize = bufferBytes, bufferBytes, cmp.Or(conf.PoolSize, poolSize)
	setDefaultTimeouts(&conf.DialTimeout, &conf.ReadTimeout, &conf.PoolTimeout)
	return goredis.NewFailoverClient(conf), newSentinelGroup(conf), nil
}

func setDefaultTimeouts(timeouts ...*time.Duration) {
	for _, timeout := range timeouts {
		*timeout = cmp.Or(*timeout, defaultTimeout)
	}
}

// configureTLS loads the files into config, which is nil for a URL without TLS.
func (f TLSFiles) configureTLS(config *tls.Config) error {
	if config == nil && f != (TLSFiles{}) {
		return errors.New("TLS files are set for Redis, but its URL does not start with rediss://")
	}
	if f.CA != "" {
		certificates, err := os.ReadFile(f.CA)
		if err != nil {
			return fmt.Errorf("reading Redis's CA file: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(certificates) {
			return fmt.Errorf("reading Redis's CA file: %s holds no PEM certificate", f.CA)
		}
	}
	if f.Certificate != "" || f.Key != "" {
		certificate, err := tls.LoadX509KeyPair(f.Certificate, cmp.Or(f.Key, f.Certificate))
		if err != nil {
			return fmt.Errorf("reading the client certificate %q for Redis: %w", f.Certificate, err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return nil
}
