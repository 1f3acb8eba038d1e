package simulator

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"strings"
	"time"
)

const maxWHOISQueryBytes = 1024

const whoisRecord = `Domain Name: %s
Creation Date: ` + Created + `
Registry Expiry Date: ` + Expires + `
Registrar: ` + Registrar + `
Domain Status: %s
Name Server: %s
Name Server: %s
DNSSEC: unsigned
`

func (s *Server) startWHOIS() error {
	listener, err := net.Listen("tcp", anyPort)
	if err != nil {
		return err
	}
	s.WHOISAddr = listener.Addr().String()
	s.serveUntilClosed(func() error {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return err
			}
			s.wg.Go(func() { s.serveWHOIS(conn) })
		}
	}, listener.Close)
	return nil
}

func (s *Server) serveWHOIS(conn net.Conn) {
	defer conn.Close()
	ctx, cancel := context.WithCancel(s.closed)
	defer cancel()
	context.AfterFunc(ctx, func() { conn.Close() })

	_ = conn.SetReadDeadline(time.Now().Add(hangTimeout)) // a closed connection fails the read too
	line, err := bufio.NewReader(io.LimitReader(conn, maxWHOISQueryBytes)).ReadString('\n')
	if err != nil {
		return
	}
	// A client sends nothing more, so this read ends when it disconnects.
	s.wg.Go(func() {
		_, _ = io.Copy(io.Discard, conn)
		cancel()
	})

	name := normalizeHost(strings.TrimSpace(line))
	response := buildWHOISResponse(name)
	switch s.applyFault(ctx, Query{WHOIS, name}, dnsVariant{}) {
	case FaultDrop:
		return
	case FaultTruncate:
		response = response[:len(response)/2]
	case FaultCorrupt:
		response = corruptPayload
	case FaultThrottle:
		response = "Too many queries. Please wait " + retryAfterSeconds + " second.\n"
	case FaultOutage:
		response = "The service is temporarily unavailable.\n"
	case FaultInfiniteBody:
		writeUntilClosed(conn)
		return
	}
	_, _ = io.WriteString(conn, strings.ReplaceAll(response, "\n", "\r\n")) // the client may have disconnected
}

func buildWHOISResponse(name string) string {
	record := func(status string) string {
		return fmt.Sprintf(whoisRecord, strings.ToUpper(name), status, nameServers[0], nameServers[1])
	}
	switch prefix, _ := matchPrefix(name); prefix {
	case Taken:
		return record("clientTransferProhibited")
	case Held:
		return record("serverHold")
	case Reserved:
		return "This name is reserved by the registry.\n"
	}
	return fmt.Sprintf("No match for %q.\n", strings.ToUpper(name))
}
