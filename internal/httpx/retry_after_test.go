package httpx_test

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"namebeta-mcp/internal/httpx"
)

func TestParseRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // the fake clock starts at 2000-01-01T00:00:00Z
		for value, expected := range map[string]time.Duration{
			"30":                            30 * time.Second,
			"3601":                          time.Hour,
			"99999999999999999999999":       time.Hour,
			"Sat, 01 Jan 2000 00:02:00 GMT": 2 * time.Minute,
			"Fri, 31 Dec 9999 00:00:00 GMT": time.Hour,
			"Fri, 31 Dec 1999 23:59:00 GMT": 0,
			"":                              0,
			"-1":                            0,
			"soon":                          0,
		} {
			if actual := httpx.ParseRetryAfter(http.Header{"Retry-After": {value}}, time.Hour); actual != expected {
				t.Errorf("ParseRetryAfter(%q) = %v, expected %v", value, actual, expected)
			}
		}
	})
}

func TestSetRetryAfterRoundsUp(t *testing.T) {
	for delay, expected := range map[time.Duration]string{time.Nanosecond: "1", time.Second: "1", 1001 * time.Millisecond: "2"} {
		header := http.Header{}
		httpx.SetRetryAfter(header, delay)
		if actual := header.Get("Retry-After"); actual != expected {
			t.Errorf("SetRetryAfter(%v) = %q, expected %q", delay, actual, expected)
		}
	}
}
