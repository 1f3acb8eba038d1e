package quota

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"strings"
	"sync"
	"time"

	"namebeta-mcp/internal/store"
)

// HistoryDays is the number of UTC days, ending today, for which usage is retained.
const HistoryDays = 30

const (
	historyFlushInterval = 10 * time.Second

	// historyTTL is how long the time of an account's last call is retained.
	historyTTL = 400 * 24 * time.Hour

	usageKeyPrefix = "usage:"
)

// A History holds each account's daily usage, as counts only. A call only marks its account in
// memory. [History.Run] then copies the account's day counter, which replicas share, so the history
// agrees with the quota and a repeated write cannot count a call twice.
type History struct {
	table    store.Table[historyRecord]
	counters store.Store

	mu      sync.Mutex
	pending map[accountDay]observation
}

type historyRecord struct {
	Days     map[string]int64 `json:"days"` // by date, as 2006-01-02
	LastUsed time.Time        `json:"last_used"`
}

type accountDay struct {
	account string
	endsAt  int64
}

// An observation is the day counter as a call left it. It applies once the counter has expired.
type observation struct{ used, calledAt int64 }

// NewHistory returns the history in records of the usage in counters.
func NewHistory(records, counters store.Store) *History {
	return &History{table: store.NewTable[historyRecord](records, "history"), counters: counters, pending: map[accountDay]observation{}}
}

// observeUsage notes a charge or a refund. It does nothing if h is nil.
func (h *History) observeUsage(account string, day window, calledAt int64) {
	if h == nil {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.pending[accountDay{account, day.endsAt}] = observation{day.used, calledAt}
}

// Run flushes periodically, and once more when ctx is done.
func (h *History) Run(ctx context.Context, logger *slog.Logger) {
	for ticks := time.Tick(historyFlushInterval); ctx.Err() == nil; {
		select {
		case <-ticks:
		case <-ctx.Done():
		}
		if err := h.flush(context.WithoutCancel(ctx)); err != nil {
			logger.Warn("cannot store the usage history", "err", err)
		}
	}
}

// flush stops at the first error, and leaves the remaining observations pending.
func (h *History) flush(ctx context.Context) error {
	h.mu.Lock()
	batch := maps.Clone(h.pending)
	h.mu.Unlock()
	for key, observed := range batch {
		if err := h.storeDay(ctx, key, observed); err != nil {
			return err
		}
		h.mu.Lock()
		if h.pending[key] == observed {
			delete(h.pending, key)
		}
		h.mu.Unlock()
	}
	return nil
}

func (h *History) storeDay(ctx context.Context, key accountDay, observed observation) error {
	entry, err := h.counters.Get(ctx, usageKeyPrefix+key.account)
	if err != nil {
		return err
	}
	counter, date := decodeUsage(entry).day, formatDate(time.UnixMilli(key.endsAt-dayMillis))
	oldestDate := formatDate(time.Now().UTC().AddDate(0, 0, -HistoryDays))
	return h.table.Update(ctx, key.account, func(row *store.Row[historyRecord]) error {
		if !row.Exists {
			row.Exists, row.Value.Days = true, map[string]int64{}
		}
		record := &row.Value
		record.Days[date] = max(record.Days[date], observed.used)
		if counter.endsAt == key.endsAt {
			record.Days[date] = counter.used
		}
		maps.DeleteFunc(record.Days, func(date string, _ int64) bool { return date <= oldestDate })
		record.LastUsed = selectLater(record.LastUsed, time.UnixMilli(observed.calledAt))
		row.Expires = record.LastUsed.Add(historyTTL)
		return nil
	})
}

// A Report is one account's recent usage, in units of the daily quota.
type Report struct {
	Days     [HistoryDays]DailyUsage // oldest first
	Today    int64
	Total    int64
	LastUsed time.Time // zero if unknown
}

// DailyUsage is the usage of the UTC day that starts at Date.
type DailyUsage struct {
	Date time.Time
	Used int64
}

// GetReport returns an account's usage. Today's comes from its counter, so it does not await a flush.
func (h *History) GetReport(ctx context.Context, account string) (Report, error) {
	row, historyErr := h.table.Get(ctx, account)
	entry, counterErr := h.counters.Get(ctx, usageKeyPrefix+account)
	if err := errors.Join(historyErr, counterErr); err != nil {
		return Report{}, fmt.Errorf("read usage of account %q: %w", account, err)
	}
	current, report := decodeUsage(entry), Report{LastUsed: row.Value.LastUsed}
	if current.minute.used > 0 { // The minute window starts at a call.
		report.LastUsed = selectLater(report.LastUsed, time.UnixMilli(current.minute.endsAt-minuteMillis))
	}
	today := time.Now().UTC().Truncate(24 * time.Hour)
	for i := range report.Days {
		date := today.AddDate(0, 0, i+1-HistoryDays)
		used := row.Value.Days[formatDate(date)]
		if current.day.endsAt == date.UnixMilli()+dayMillis {
			used = current.day.used
		}
		report.Days[i], report.Today, report.Total = DailyUsage{date, used}, used, report.Total+used
	}
	return report, nil
}

// ListAccounts returns the accounts that have any usage, in unspecified order and with duplicates.
func (h *History) ListAccounts(ctx context.Context) (accounts []string, err error) {
	historyErr := h.table.Scan(ctx, func(account string, _ historyRecord) error {
		accounts = append(accounts, account)
		return nil
	})
	counterErr := h.counters.Scan(ctx, usageKeyPrefix, func(key string, _ store.Entry) error {
		accounts = append(accounts, strings.TrimPrefix(key, usageKeyPrefix))
		return nil
	})
	return accounts, errors.Join(historyErr, counterErr)
}

// Delete removes an account's history and counters.
func (h *History) Delete(ctx context.Context, account string) error {
	return errors.Join(h.table.Delete(ctx, account),
		h.counters.Update(ctx, usageKeyPrefix+account, func(store.Entry) (store.Entry, error) { return store.Entry{}, nil }))
}

func formatDate(t time.Time) string { return t.UTC().Format(time.DateOnly) }

func selectLater(a, b time.Time) time.Time {
	if b.After(a) {
		return b.UTC()
	}
	return a
}
