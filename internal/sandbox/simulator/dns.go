package simulator

import (
	"net"
	"slices"
	"strings"

	"github.com/miekg/dns"
)

// zoneServer serves every TLD. Its address keeps direct queries on loopback.
const zoneServer = "zones.sandbox.invalid"

const (
	recordTTL     = 3600
	dnsHeaderSize = 12

	// maxListenAttempts allows for an unused TCP port whose UDP port is in use.
	maxListenAttempts = 20
)

func (s *Server) startDNS() error {
	stream, packets, err := listenTCPAndUDP()
	if err != nil {
		return err
	}
	s.DNSAddr = stream.Addr().String()
	_, s.ZonePort, _ = net.SplitHostPort(s.DNSAddr)
	for _, server := range []*dns.Server{{Listener: stream}, {PacketConn: packets}} {
		// The library cannot shut down a server before it has started.
		started := make(chan struct{})
		server.Handler, server.NotifyStartedFunc = dns.HandlerFunc(s.serveDNS), func() { close(started) }
		s.serveUntilClosed(server.ActivateAndServe, server.Shutdown)
		<-started
	}
	return nil
}

func listenTCPAndUDP() (stream net.Listener, packets net.PacketConn, err error) {
	for range maxListenAttempts {
		if stream, err = net.Listen("tcp", anyPort); err != nil {
			break
		}
		if packets, err = net.ListenPacket("udp", stream.Addr().String()); err == nil {
			break
		}
		stream.Close()
	}
	return stream, packets, err
}

// serveDNS can assume one question, because the library rejects other queries.
func (s *Server) serveDNS(w dns.ResponseWriter, query *dns.Msg) {
	q := query.Question[0]
	response := new(dns.Msg).SetReply(query)
	response.RecursionAvailable, response.Compress = true, true
	corruptMessage := func(wire []byte) []byte { return wire }

	switch s.applyFault(s.closed, Query{DNS, normalizeHost(q.Name)}, dnsVariant{q.Qtype, query.RecursionDesired}) {
	case FaultDrop, FaultInfiniteBody:
		w.Close()
		return
	case FaultThrottle:
		response.Rcode = dns.RcodeRefused
	case FaultOutage:
		response.Rcode = dns.RcodeServerFailure
	case FaultCorrupt:
		// Keep the header, whose ID makes the client accept the response.
		corruptMessage = func(wire []byte) []byte { return append(wire[:dnsHeaderSize], "\xff\xff"+corruptPayload...) }
	case FaultTruncate:
		if response.Truncated = w.LocalAddr().Network() == "udp"; !response.Truncated {
			corruptMessage = func(wire []byte) []byte { return wire[:len(wire)/2] }
		}
	default:
		fillAnswer(response, q)
	}
	if wire, err := response.Pack(); err == nil {
		_, _ = w.Write(corruptMessage(wire)) // the client may have disconnected
	}
}

func fillAnswer(response *dns.Msg, q dns.Question) {
	host := normalizeHost(q.Name)
	records := listRecords(host)
	if len(records) == 0 {
		response.Rcode = dns.RcodeNameError
		return
	}
	if alias, ok := records[0].(*dns.CNAME); ok && q.Qtype != dns.TypeCNAME {
		response.Answer, records = []dns.RR{alias}, listRecords(normalizeHost(alias.Target))
	}
	records = slices.DeleteFunc(records, func(rr dns.RR) bool { return rr.Header().Rrtype != q.Qtype })
	if prefix, domain := matchPrefix(host); !response.RecursionDesired && prefix == Taken && host == domain && q.Qtype == dns.TypeNS {
		response.Ns = records // a TLD's server gives a referral, not an answer
		return
	}
	response.Answer = append(response.Answer, records...)
}

// listRecords returns every record of host. Addresses are from the documentation ranges (RFC 5737,
// RFC 3849).
func listRecords(host string) []dns.RR {
	header := func(rrtype uint16) dns.RR_Header {
		return dns.RR_Header{Name: host + ".", Rrtype: rrtype, Class: dns.ClassINET, Ttl: recordTTL}
	}
	a := func(address string) dns.RR { return &dns.A{Hdr: header(dns.TypeA), A: net.ParseIP(address)} }
	ns := func(server string) dns.RR { return &dns.NS{Hdr: header(dns.TypeNS), Ns: server + "."} }

	switch prefix, domain := matchPrefix(host); {
	case host == zoneServer:
		return []dns.RR{a("127.0.0.1")}
	case host != "" && !strings.Contains(host, "."):
		return []dns.RR{ns(zoneServer)}
	case prefix != Taken:
	case host == "www."+domain:
		return []dns.RR{&dns.CNAME{Hdr: header(dns.TypeCNAME), Target: domain + "."}}
	case host == "mail."+domain:
		return []dns.RR{a("192.0.2.25")}
	case host == domain:
		return []dns.RR{
			ns(nameServers[0]), ns(nameServers[1]), a("192.0.2.1"),
			&dns.AAAA{Hdr: header(dns.TypeAAAA), AAAA: net.ParseIP("2001:db8::1")},
			&dns.MX{Hdr: header(dns.TypeMX), Preference: 10, Mx: "mail." + domain + "."},
			&dns.TXT{Hdr: header(dns.TypeTXT), Txt: []string{"v=spf1 mx -all"}},
			&dns.CAA{Hdr: header(dns.TypeCAA), Tag: "issue", Value: "ca.example"},
			&dns.SOA{
				Hdr: header(dns.TypeSOA), Ns: nameServers[0] + ".", Mbox: "hostmaster." + domain + ".",
				Serial: 1, Refresh: 7200, Retry: 900, Expire: 1209600, Minttl: 300,
			},
		}
	}
	return nil
}
