package auth

import (
	"net"
	"net/http"
	"net/netip"
	"slices"

	"github.com/realclientip/realclientip-go"
)

// A ClientIPResolver determines a request's client IP address. The zero value trusts no proxy.
type ClientIPResolver struct {
	trustedProxies []netip.Prefix
	strategy       realclientip.RightmostTrustedRangeStrategy
}

// NewClientIPResolver returns a resolver that accepts X-Forwarded-For only from trustedProxies.
func NewClientIPResolver(trustedProxies []netip.Prefix) ClientIPResolver {
	ranges := make([]net.IPNet, len(trustedProxies))
	for i, prefix := range trustedProxies {
		ranges[i] = net.IPNet{IP: prefix.Masked().Addr().AsSlice(), Mask: net.CIDRMask(prefix.Bits(), prefix.Addr().BitLen())}
	}
	// The only error is for an unsupported header name.
	forwarded, _ := realclientip.NewRightmostTrustedRangeStrategy("X-Forwarded-For", ranges)
	return ClientIPResolver{trustedProxies: trustedProxies, strategy: forwarded}
}

// GetClientIP returns the rightmost address in the forwarding chain that is not a trusted proxy.
// The client can forge any address to its left.
func (c ClientIPResolver) GetClientIP(r *http.Request) netip.Addr {
	remoteAddr, _ := netip.ParseAddrPort(r.RemoteAddr)
	peer := normalizeAddr(remoteAddr.Addr())
	if !slices.ContainsFunc(c.trustedProxies, func(prefix netip.Prefix) bool { return prefix.Contains(peer) }) {
		return peer
	}
	if client, err := netip.ParseAddr(c.strategy.ClientIP(r.Header, r.RemoteAddr)); err == nil {
		return normalizeAddr(client)
	}
	return peer
}

func normalizeAddr(addr netip.Addr) netip.Addr { return addr.Unmap().WithZone("") }
