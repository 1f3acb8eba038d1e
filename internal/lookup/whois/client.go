// Package whois queries a registry on TCP port 43 (RFC 3912). Responses have no standard
// format, so they are classified by their field labels and phrases.
package whois

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"golang.org/x/text/encoding/htmlindex"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/lookup"
)

// maxResponseBytes is about 20 times the size of the longest recorded response.
const maxResponseBytes = 256 << 10

// dialTimeout ends a connection attempt that a firewall drops, after two SYN retransmissions.
const dialTimeout = 3500 * time.Millisecond

// A Client makes WHOIS queries. It is safe for concurrent use.
type Client struct{}

// New returns a client.
func New() *Client { return &Client{} }

// Lookup queries the WHOIS server of entry for name. Every error is a [*lookup.Error].
func (*Client) Lookup(ctx context.Context, name domain.Name, entry *tld.Entry) (lookup.Response, error) {
	charset, err := htmlindex.Get(cmp.Or(entry.WHOISCharset, "utf-8"))
	if err != nil {
		return lookup.Response{}, lookup.NewUnreadableError("charset %q: %w", entry.WHOISCharset, err)
	}
	query := strings.ReplaceAll(cmp.Or(entry.WHOISQuery, "{name}"), "{name}", name.ASCII())
	raw, err := exchange(ctx, addDefaultPort(entry.WHOIS), query)
	if err != nil {
		// A server that rejects a client often sends the reason, then resets the connection.
		if serverErr := lookup.ParseServerError(splitSentences(string(raw))); serverErr != nil {
			return lookup.Response{}, serverErr
		}
		return lookup.Response{}, lookup.AsError(err)
	}
	text, err := charset.NewDecoder().Bytes(raw)
	if err != nil {
		return lookup.Response{}, lookup.NewUnreadableError("decode the response: %w", err)
	}
	return parseResponse(string(text), name.TLD())
}

func addDefaultPort(server string) string {
	if _, _, err := net.SplitHostPort(server); err == nil {
		return server
	}
	return net.JoinHostPort(server, "43")
}

// exchange sends query and reads until EOF, the only indication that a response is complete.
// On a read error it also returns the partial response.
func exchange(ctx context.Context, address, query string) ([]byte, error) {
	if strings.ContainsAny(query, "\r\n") {
		return nil, &lookup.Error{Kind: lookup.Refused, Cause: errors.New("query contains a line break")}
	}
	conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", lookup.ErrConnect, err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()

	if _, err := io.WriteString(conn, query+"\r\n"); err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	response, err := io.ReadAll(io.LimitReader(conn, maxResponseBytes+1))
	if err != nil {
		return response, cmp.Or(ctx.Err(), err)
	}
	if len(response) > maxResponseBytes {
		return nil, lookup.NewUnreadableError("response exceeds %d bytes", maxResponseBytes)
	}
	return response, nil
}
