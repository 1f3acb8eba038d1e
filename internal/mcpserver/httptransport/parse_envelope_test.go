package httptransport_test

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"testing"
	"time"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/httpserver"
)

func TestIncompleteBodyTimesOut(t *testing.T) {
	f := startFixture(t, fixtureOptions{httpServer: httpserver.Options{ReadTimeout: time.Second}})
	conn, err := net.Dial("tcp", f.addr)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	fmt.Fprintf(conn, "POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n"+
		"Accept: application/json, text/event-stream\r\nContent-Type: application/json\r\nContent-Length: 99\r\n\r\n{", f.key)

	res, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer res.Body.Close()
	if actual := readResponse(t, res); actual.status != http.StatusRequestTimeout || actual.reason() != nberrors.BodyTooSlow {
		t.Errorf("response = %d %s, expected 408 with body_too_slow", actual.status, actual.text)
	}
}
