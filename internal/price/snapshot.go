package price

import (
	"context"
	"errors"
	"fmt"
	"time"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/price/money"
)

const (
	maxPriceAge = 30 * 24 * time.Hour
	maxRatesAge = 10 * 24 * time.Hour
)

// A snapshot is one validated, immutable download of a price list or of exchange rates.
type snapshot struct {
	FetchedAt     time.Time                 `json:"fetched"`
	AsOf          time.Time                 `json:"as_of"`
	ExpiresAt     time.Time                 `json:"expires"`
	Rows          map[string]Row            `json:"rows,omitempty"`
	RegistrarRows map[string][]RegistrarRow `json:"registrar_rows,omitempty"` // of a MultiLister, instead of Rows
	Rates         money.Rates               `json:"rates,omitempty"`
}

func (s *snapshot) countRows() int { return len(s.Rows) + len(s.RegistrarRows) + len(s.Rates) }

// A fetchFunc downloads and validates a snapshot.
type fetchFunc func(ctx context.Context) (*snapshot, error)

// errReaderPanic omits the panic's value, which may quote a response or a credential.
var errReaderPanic = errors.New("internal error in the price reader")

// fetchSafely converts a panic in fetch to an error, so that it fails one list and not the process.
func fetchSafely(ctx context.Context, fetch fetchFunc) (_ *snapshot, err error) {
	defer recoverPanic(&err)
	return fetch(ctx)
}

// recoverPanic, when deferred, converts a panic to *err. It drops the value, which may quote a response.
func recoverPanic(err *error) {
	if recover() != nil {
		*err = errReaderPanic
	}
}

// newListFetcher returns the fetchFunc of a source that has a Lister or a MultiLister.
func newListFetcher(source *Source, tlds *tld.Table) fetchFunc {
	return func(ctx context.Context) (*snapshot, error) {
		b := snapshotBuilder{tlds: tlds}
		if source.Lister != nil {
			rows, err := source.Lister.ListPrices(ctx)
			if err != nil {
				return nil, err
			}
			b.FetchedAt, b.Rows = getWallTime(), map[string]Row{}
			for key, row := range rows {
				if suffix, ok := b.validateRow(key, row); ok {
					b.Rows[suffix] = row
				}
			}
			return b.buildSnapshot()
		}
		rowsByKey, err := source.MultiLister.ListAllPrices(ctx)
		if err != nil {
			return nil, err
		}
		b.FetchedAt, b.RegistrarRows = getWallTime(), map[string][]RegistrarRow{}
		for key, rows := range rowsByKey {
			for _, row := range rows {
				if suffix, ok := b.validateRow(key, row.Row); ok {
					b.RegistrarRows[suffix] = append(b.RegistrarRows[suffix], row)
				}
			}
		}
		return b.buildSnapshot()
	}
}

// A snapshotBuilder validates the rows of one download.
type snapshotBuilder struct {
	snapshot
	tlds *tld.Table

	rowCount, validCount int
	newest               time.Time // the latest timestamp of a valid row
}

// validateRow counts row, and returns the ASCII suffix for key if the row is usable.
func (b *snapshotBuilder) validateRow(key string, row Row) (suffix string, ok bool) {
	b.rowCount++
	suffix, err := domain.ParseSuffix(key)
	// Some registrars also list Handshake TLDs, which are not in the DNS root.
	if _, exists := b.tlds.Lookup(suffix); err != nil || !exists || !row.hasPrices() {
		return "", false
	}
	b.validCount++
	if timestamp := row.getTimestamp(b.FetchedAt); timestamp.After(b.newest) {
		b.newest = timestamp
	}
	return suffix, true
}

func (b *snapshotBuilder) buildSnapshot() (*snapshot, error) {
	switch {
	case b.rowCount == 0:
		return nil, errors.New("price list is empty")
	case b.validCount*4 < b.rowCount:
		return nil, fmt.Errorf("unexpected list format: only %d of %d rows have prices", b.validCount, b.rowCount)
	case b.FetchedAt.Sub(b.newest) >= maxPriceAge:
		return nil, newExpiredError("list", b.newest)
	}
	b.AsOf, b.ExpiresAt = b.FetchedAt, b.newest.Add(maxPriceAge)
	return &b.snapshot, nil
}

func newRatesFetcher(exchange Exchange) fetchFunc {
	return func(ctx context.Context) (*snapshot, error) {
		rates, date, err := exchange.FetchRates(ctx)
		if err != nil {
			return nil, err
		}
		if time.Since(date) >= maxRatesAge {
			return nil, newExpiredError("list", date)
		}
		return &snapshot{FetchedAt: getWallTime(), AsOf: date, ExpiresAt: date.Add(maxRatesAge), Rates: rates}, nil
	}
}

// getWallTime omits the monotonic reading, which stops while the system is suspended.
func getWallTime() time.Time { return time.Now().Round(0) }

func newExpiredError(subject string, date time.Time) error {
	return fmt.Errorf("%s dated %s has expired", subject, date.UTC().Format(time.DateOnly))
}
