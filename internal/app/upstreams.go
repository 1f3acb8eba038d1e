package app

import (
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"os"
	"slices"
	"time"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/config"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/lookup/dns"
	"namebeta-mcp/internal/lookup/whois"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/feed"
	"namebeta-mcp/internal/price/pricefile"
	"namebeta-mcp/internal/store"
)

// Upstreams are the external systems that [Services] query.
type Upstreams struct {
	TLDs          *tld.Table
	DNS           dns.Options
	Transport     *http.Transport // for RDAP and IANA's files
	WHOIS         availability.Registry
	PriceSources  []price.Source
	Catalog       price.Options
	ZoneDirectory string // empty means no zone index

	// Budgets holds the state of their rate limits, for every process that shares this address. Nil means this process only.
	Budgets store.Store
}

func newUpstreams(cfg *config.Config) (Upstreams, error) {
	rules, err := readTLDRules(cfg.Lookups.TLDRulesPath)
	if err != nil {
		return Upstreams{}, fmt.Errorf("--tld-rules: %w", err)
	}
	u := Upstreams{
		TLDs:      tld.NewTable(tld.Options{Overrides: rules}),
		Transport: NewTransport(),
		WHOIS:     whois.New(),
		Catalog:   price.Options{CacheDirectory: cfg.Storage.CacheDir(), RegistrarChecks: cfg.Lookups.RegistrarChecks},
	}
	u.ZoneDirectory = cfg.ZoneDir()
	u.Transport.Proxy = http.ProxyFromEnvironment
	for _, resolver := range cfg.Lookups.Resolvers {
		u.DNS.Resolvers = append(u.DNS.Resolvers, resolver.String())
	}
	prices := cfg.Prices
	prices.Vercel = prices.Vercel || slices.Contains(cfg.Lookups.RegistrarChecks, "vercel") // it needs no credential
	if u.PriceSources, u.Catalog.Exchange, err = feed.NewSources(feed.NewClient(u.Transport, UserAgent()), prices); err != nil {
		return Upstreams{}, err
	}
	if prices.FilePath != "" {
		priceFile, err := pricefile.Read(prices.FilePath, u.TLDs)
		if err != nil {
			return Upstreams{}, fmt.Errorf("--price-file: %w", err)
		}
		u.PriceSources = append(u.PriceSources, priceFile)
	}
	return u, validateRegistrarChecks(cfg.Lookups.RegistrarChecks, u.PriceSources)
}

// NewTransport returns a transport for upstream requests that uses no proxy.
func NewTransport() *http.Transport {
	return &http.Transport{
		DialContext:            (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		TLSClientConfig:        &tls.Config{ClientSessionCache: tls.NewLRUClientSessionCache(0)},
		TLSHandshakeTimeout:    10 * time.Second,
		IdleConnTimeout:        90 * time.Second,
		MaxResponseHeaderBytes: 64 << 10,
		ForceAttemptHTTP2:      true,
		// Pings detect a connection that a network change has silently broken.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 15 * time.Second, PingTimeout: 5 * time.Second},
	}
}

// readTLDRules returns nil if path is empty.
func readTLDRules(path string) (*tld.Rules, error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	rules, err := tld.ParseRules(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return rules, nil
}
