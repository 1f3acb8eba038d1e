package simulator

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestLatencyChargesHandshakeOncePerConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		connection := ModelLatency.startHandshake(t.Context(), nil)
		for _, c := range []struct {
			query           Query
			sleep, expected time.Duration
		}{
			{Query{DNS, "kettle.com"}, 0, 35 * time.Millisecond},
			{Query{DNS, "taken-kettle.com"}, 0, 65 * time.Millisecond},
			{Query{WHOIS, "kettle.io"}, 0, 180 * time.Millisecond},
			{Query{RDAP, "kettle.com"}, 0, 260 * time.Millisecond},
			{Query{RDAP, "kettle.com"}, 35 * time.Millisecond, 225 * time.Millisecond},
			{Query{RDAP, "kettle.com"}, time.Second, 100 * time.Millisecond},
		} {
			time.Sleep(c.sleep)
			if delay := ModelLatency.computeDelay(connection, c.query); delay != c.expected {
				t.Errorf("computeDelay(%v) after %v more = %v, expected %v", c.query, c.sleep, delay, c.expected)
			}
		}
	})
}
