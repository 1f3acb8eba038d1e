package quota_test

import (
	"context"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"namebeta-mcp/internal/store"
	"namebeta-mcp/internal/store/storetest"
	"namebeta-mcp/quota"
)

func TestHistoryCountsEachChargeOnceAcrossReplicasAndDays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // The clock starts at midnight UTC.
		records, counters := new(store.Memory), new(store.Memory)
		// charge makes a call on a replica that stores its history only when stop is called.
		charge := func(cost int) (reservation *quota.Reservation, stop func()) {
			history := quota.NewHistory(records, counters)
			reservation, err := quota.NewLimiter(records, counters, quota.Options{History: history}).ReserveQuota(context.Background(), "ada", cost)
			storetest.RequireNoError(t, err)
			return reservation, func() {
				ctx, cancel := context.WithTimeout(t.Context(), time.Second)
				defer cancel()
				history.Run(ctx, slog.New(slog.DiscardHandler))
			}
		}
		assertReport := func(description string, today, total int64) quota.Report {
			t.Helper()
			report, err := quota.NewHistory(records, counters).GetReport(t.Context(), "ada")
			if err != nil || report.Today != today || report.Total != total {
				t.Errorf("%s: today %d, total %d, %v; expected %d and %d", description, report.Today, report.Total, err, today, total)
			}
			return report
		}

		_, stopFirst := charge(3)
		refunded, stopSecond := charge(5)
		refunded.Refund(t.Context())
		assertReport("before any flush", 3, 3)
		stopSecond()
		stopFirst()

		time.Sleep(24*time.Hour - 3*time.Second)
		_, stopLast := charge(1)
		lastUsed := time.Now()
		time.Sleep(time.Hour)
		stopLast()
		if report := assertReport("a flush after midnight", 0, 4); !report.LastUsed.Equal(lastUsed) || report.Days[28].Used != 4 {
			t.Errorf("LastUsed = %v and yesterday = %d, expected %v and 4", report.LastUsed, report.Days[28].Used, lastUsed)
		}
		time.Sleep(28 * 24 * time.Hour)
		assertReport("on day 30", 0, 4)
		time.Sleep(24 * time.Hour)
		assertReport("on day 31", 0, 0)
	})
}
