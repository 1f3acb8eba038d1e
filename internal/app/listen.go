package app

import (
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"net/url"

	"namebeta-mcp/internal/config"
	"namebeta-mcp/internal/httpx"
	"namebeta-mcp/internal/mcpserver/httptransport"
)

// Listen opens the listener for address, and returns it with the transport
// options for that address. Their PublicURL is never nil.
func Listen(address config.Address, logger *slog.Logger) (net.Listener, httptransport.Options, error) {
	opts := httptransport.Options{PublicURL: address.PublicURL, Origins: address.AllowOrigins, Hosts: address.AllowHosts, Logger: logger}
	listener, err := listenTCP("--listen", address.Listen)
	if err != nil {
		return nil, opts, err
	}
	if opts.PublicURL == nil {
		opts.PublicURL = buildDefaultURL(address.Listen.Host, listener)
	}
	if u := opts.PublicURL; !httpx.IsSecureURL(u) {
		listener.Close()
		return nil, opts, UsageError{fmt.Errorf("the public URL %s would send tokens in the clear; terminate TLS in a proxy, and set --public-url to its https URL", u)}
	}
	return listener, opts, nil
}

// buildDefaultURL takes the port from listener, because the configured port may be 0.
func buildDefaultURL(host string, listener net.Listener) *url.URL {
	if ip, _ := netip.ParseAddr(host); host == "" || ip.IsUnspecified() {
		host = "localhost"
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return &url.URL{Scheme: "http", Host: net.JoinHostPort(host, port)}
}

func listenTCP(flagName string, address config.HostPort) (net.Listener, error) {
	listener, err := net.Listen("tcp", address.String())
	if err != nil {
		return nil, fmt.Errorf("%w; set %s to another address", err, flagName)
	}
	return listener, nil
}
