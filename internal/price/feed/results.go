package feed

import (
	"context"
	"time"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/price"
)

const maxPageCount = 200

// fetchPages calls fetchPage with page numbers from 1 until it returns false,
// waiting for delay between calls to respect the source's rate limit. One failed
// page fails the list, because a partial list is indistinguishable from a complete one.
func fetchPages(ctx context.Context, delay time.Duration, fetchPage func(page int, rows map[string]price.Row) (hasMore bool, err error)) (map[string]price.Row, error) {
	rows := map[string]price.Row{}
	for page := 1; page <= maxPageCount && len(rows) <= maxRowCount; page++ {
		hasMore, err := fetchPage(page, rows)
		if err != nil {
			return nil, err
		}
		if !hasMore {
			return rows, nil
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return nil, errTooLarge
}

// domainsBody is the body of a quote request at several registrars.
type domainsBody struct {
	Domains []string `json:"domains"`
}

// findByName returns the item for name. getName may return ASCII or Unicode.
func findByName[T any](items []T, name domain.Name, getName func(T) string) (_ T, found bool) {
	for _, item := range items {
		if ascii, err := domain.ParseHost(getName(item)); err == nil && ascii == name.ASCII() {
			return item, true
		}
	}
	return *new(T), false
}

// findShortestTerm returns the eligible term with the fewest years, at least one, or the zero value.
func findShortestTerm[T any](terms []T, getYears func(T) int, isEligible func(T) bool) (shortest T) {
	for _, term := range terms {
		if years := getYears(term); isEligible(term) && years > 0 && (getYears(shortest) == 0 || years < getYears(shortest)) {
			shortest = term
		}
	}
	return shortest
}

// getTier returns the tier of a name that is for sale.
func getTier(isPremium bool) price.Tier {
	if isPremium {
		return price.TierPremium
	}
	return price.TierStandard
}
