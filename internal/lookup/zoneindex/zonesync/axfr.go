package zonesync

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/miekg/dns"
)

// OpenServers maps each suffix whose registry offers its zone to the public to its AXFR server.
var OpenServers = map[string]string{
	"se": "zonedata.iis.se:53",
	"nu": "zonedata.iis.se:53",
	"ee": "zone.internet.ee:53",
}

// startTransfer starts an AXFR (RFC 5936), and returns the zone as text, with the transfer's start time.
func startTransfer(ctx context.Context, server, suffix string) (io.ReadCloser, time.Time, error) {
	startTime := time.Now()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", server)
	if err != nil {
		return nil, time.Time{}, err
	}
	context.AfterFunc(ctx, func() { conn.Close() })
	transfer := dns.Transfer{Conn: &dns.Conn{Conn: conn}, ReadTimeout: idleTimeout}
	envelopes, err := transfer.In(new(dns.Msg).SetAxfr(dns.Fqdn(suffix)), server)
	if err != nil {
		return nil, time.Time{}, fmt.Errorf("AXFR from %s: %w", server, err)
	}
	first := <-envelopes
	if first.Error != nil {
		return nil, time.Time{}, fmt.Errorf("AXFR from %s: %w", server, first.Error)
	}
	reader, writer := io.Pipe()
	go func() {
		err := writeEnvelope(writer, first)
		for envelope := range envelopes { // the transfer's goroutine ends only if the channel is drained
			if err == nil {
				err = writeEnvelope(writer, envelope)
			}
		}
		writer.CloseWithError(err)
	}()
	return reader, startTime, nil
}

// writeEnvelope omits the records that no index uses, such as signatures.
func writeEnvelope(writer io.Writer, envelope *dns.Envelope) error {
	var text []byte
	for _, record := range envelope.RR {
		if recordType := record.Header().Rrtype; recordType == dns.TypeSOA || recordType == dns.TypeNS {
			text = fmt.Appendln(text, record)
		}
	}
	_, err := writer.Write(text)
	return errors.Join(envelope.Error, err)
}
