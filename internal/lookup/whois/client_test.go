package whois

import (
	"bufio"
	"context"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/lookup"
)

// lookupWithServer looks up küche.de at a server that reads the query and calls respond.
func lookupWithServer(ctx context.Context, t *testing.T, entry tld.Entry, respond func(conn *net.TCPConn, query string)) (lookup.Response, error) {
	t.Helper()
	l, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	go func() {
		conn, err := l.AcceptTCP()
		if err != nil {
			return
		}
		defer conn.Close()
		query, _ := bufio.NewReader(conn).ReadString('\n')
		respond(conn, query)
	}()
	name, err := domain.Parse("küche.de")
	if err != nil {
		t.Fatal(err)
	}
	entry.WHOIS = l.Addr().String()
	return New().Lookup(ctx, name, &entry)
}

func assertErrorKind(t *testing.T, err error, expected lookup.ErrorKind) {
	t.Helper()
	if err == nil || lookup.AsError(err).Kind != expected || strings.Contains(err.Error(), "kche") {
		t.Errorf("Lookup failed with %v, expected %s without the queried name", err, expected)
	}
}

func TestLookupUsesEntryQueryAndCharset(t *testing.T) {
	tests := []struct {
		entry            tld.Entry
		query, registrar string
	}{
		{tld.Entry{}, "xn--kche-0ra.de\r\n", "Küche AG"},
		{tld.Entry{WHOISQuery: "-T dn,ace {name}", WHOISCharset: "ISO-8859-1"}, "-T dn,ace xn--kche-0ra.de\r\n", "K\xfcche AG"},
	}
	for _, tt := range tests {
		got, err := lookupWithServer(t.Context(), t, tt.entry, func(conn *net.TCPConn, query string) {
			if query == tt.query {
				_, _ = io.WriteString(conn, "Registrar: "+tt.registrar+"\r\n")
			}
		})
		if err != nil || got.Record.Registrar != "Küche AG" {
			t.Errorf("Lookup by %q = %+v, %v; expected the registrar Küche AG", tt.query, got, err)
		}
	}
}

func TestLookupFailsOnIncompleteResponse(t *testing.T) {
	const notFound = "No entries found\r\n"
	t.Run("infinite response", func(t *testing.T) {
		_, err := lookupWithServer(t.Context(), t, tld.Entry{}, func(conn *net.TCPConn, _ string) {
			for err := error(nil); err == nil; {
				_, err = io.WriteString(conn, strings.Repeat(notFound, 1000))
			}
		})
		assertErrorKind(t, err, lookup.Unreadable)
	})
	for title, partialResponse := range map[string]string{"no response": "", "no EOF": notFound} {
		t.Run(title, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
			defer cancel()
			_, err := lookupWithServer(ctx, t, tld.Entry{}, func(conn *net.TCPConn, _ string) {
				_, _ = io.WriteString(conn, partialResponse)
				_, _ = io.Copy(io.Discard, conn)
			})
			assertErrorKind(t, err, lookup.Timeout)
		})
	}
	t.Run("reset", func(t *testing.T) {
		_, err := lookupWithServer(t.Context(), t, tld.Entry{}, func(conn *net.TCPConn, _ string) {
			_, _ = io.WriteString(conn, notFound)
			_ = conn.SetLinger(0)
		})
		assertErrorKind(t, err, lookup.Unreachable)
	})
}

func TestLookupWithInvalidEntrySendsNoQuery(t *testing.T) {
	for expected, entry := range map[lookup.ErrorKind]tld.Entry{
		lookup.Refused:    {WHOISQuery: "{name}\r\nhelp"},
		lookup.Unreadable: {WHOISCharset: "morse"},
	} {
		_, err := lookupWithServer(t.Context(), t, entry, func(*net.TCPConn, string) { t.Error("the server received a query") })
		assertErrorKind(t, err, expected)
	}
}

func TestPortDefaultsTo43(t *testing.T) {
	for server, expected := range map[string]string{"whois.example.net": "whois.example.net:43", "[::1]:4343": "[::1]:4343"} {
		if got := addDefaultPort(server); got != expected {
			t.Errorf("addDefaultPort(%q) = %q, expected %q", server, got, expected)
		}
	}
}
