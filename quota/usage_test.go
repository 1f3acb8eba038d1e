package quota

import (
	"bytes"
	"testing"

	"namebeta-mcp/internal/store"
)

// For any stored value, an allowed call's usage survives encoding, and no window ends later than
// its length allows.
func FuzzStoredUsage(f *testing.F) {
	const now = 20_000*dayMillis + 5*minuteMillis
	f.Add(usage{window{now + 1, 59}, window{20_001 * dayMillis, 997}}.encodeEntry().Value)
	f.Add(usage{window{now + dayMillis, 60}, window{now + 9*dayMillis, 1000}}.encodeEntry().Value)
	f.Add(bytes.Repeat([]byte{0xff}, encodedUsageBytes))
	f.Add([]byte("short"))
	f.Fuzz(func(t *testing.T, value []byte) {
		d := decodeUsage(store.Entry{Value: value}).chargeCall(Limits{PerMinute: 60, PerDay: 1000}, 3, now)
		u := d.usage
		if u.minute.endsAt <= now || u.minute.endsAt > now+2*minuteMillis || u.day.endsAt <= now || u.day.endsAt > now+dayMillis+minuteMillis {
			t.Errorf("%x gives the windows %+v", value, u)
		}
		if stored := decodeUsage(u.encodeEntry()); d.isAllowed() && u.minute.used > 0 && u.day.used > 0 && stored != u {
			t.Errorf("%+v is stored as %+v", u, stored)
		}
	})
}
