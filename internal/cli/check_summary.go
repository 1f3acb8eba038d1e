package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/cli/terminal"
	"namebeta-mcp/internal/price/money"
	"namebeta-mcp/tools/checkavailability"
)

// A checkSummary aggregates the rows of check.
type checkSummary struct {
	rowCount, printedCount, failedCount, noExpiryCount int
	statusCounts                                       map[availability.Status]int

	// pricedRows has one row for each distinct set of price notes.
	pricedRows []checkavailability.Row
	priceNotes map[priceNoteKey]bool

	renewals map[string]*renewalTotal // by current registrar, in lower case
}

type priceNoteKey struct {
	attribution                     string
	hasPrice, hasRenewal, isLoading bool
}

// A renewalTotal is the yearly cost of the names at one registrar.
type renewalTotal struct {
	registrar                string
	nameCount, unpricedCount int
	cost                     money.Amount
}

func newCheckSummary() checkSummary {
	return checkSummary{statusCounts: map[availability.Status]int{}, priceNotes: map[priceNoteKey]bool{}, renewals: map[string]*renewalTotal{}}
}

func (s *checkSummary) addRow(row *checkavailability.Row, isPrinted bool) {
	s.rowCount++
	s.statusCounts[row.Status]++
	if result := (availability.Result{Status: row.Status, Reason: row.Reason}); result.HasFailed() {
		s.failedCount++
	}
	if !isPrinted {
		if row.Registration != nil && row.Registration.Expires.IsZero() {
			s.noExpiryCount++
		}
		return
	}
	s.printedCount++
	key := priceNoteKey{hasPrice: row.Price != nil, isLoading: row.PricesLoading}
	if key.hasPrice {
		key.attribution = row.Price.Attribution
	} else if key.hasRenewal = row.Registration != nil && row.Registration.RenewalPrice != nil; key.hasRenewal {
		key.attribution = row.Registration.RenewalPrice.Attribution
	}
	if key != (priceNoteKey{}) && !s.priceNotes[key] {
		s.priceNotes[key], s.pricedRows = true, append(s.pricedRows, *row)
	}
}

func (s *checkSummary) addRenewal(registration *checkavailability.Registration) {
	key := strings.ToLower(registration.Registrar)
	if s.renewals[key] == nil {
		s.renewals[key] = &renewalTotal{registrar: cmp.Or(registration.Registrar, "(not known)")}
	}
	increment := renewalTotal{nameCount: 1, unpricedCount: 1}
	if registration.RenewalPrice != nil {
		increment.cost, increment.unpricedCount = registration.RenewalPrice.Renew, 0
	}
	s.renewals[key].add(&increment)
}

func (t *renewalTotal) add(other *renewalTotal) {
	t.nameCount += other.nameCount
	t.unpricedCount += other.unpricedCount
	if !other.cost.IsZero() {
		t.cost = other.cost.Add(t.cost) // t.cost has no currency while it is zero
	}
}

// writeRenewals prints the yearly renewal cost by current registrar, if any row had details.
func (s *checkSummary) writeRenewals(w io.Writer) error {
	if len(s.renewals) == 0 {
		return nil
	}
	totals := slices.SortedFunc(maps.Values(s.renewals), func(a, b *renewalTotal) int {
		return cmp.Or(b.cost.Compare(a.cost), strings.Compare(a.registrar, b.registrar))
	})
	sum := &renewalTotal{registrar: "Total"}
	for _, total := range totals {
		sum.add(total)
	}
	table := terminal.Table{Columns: []terminal.Column{
		{Title: "CURRENT REGISTRAR"}, {Title: "NAMES", AlignRight: true}, {Title: "RENEWAL", AlignRight: true}, {Title: "NOTES"},
	}}
	for _, total := range append(totals, sum) {
		var cost, note string
		if !total.cost.IsZero() {
			cost = total.cost.String() + " " + string(total.cost.Currency())
		}
		if total.unpricedCount > 0 {
			note = fmt.Sprintf("excludes %d with no price", total.unpricedCount)
		}
		table.Rows = append(table.Rows, []terminal.Cell{{Text: total.registrar}, {Text: strconv.Itoa(total.nameCount)}, {Text: cost}, {Text: note}})
	}
	if err := terminal.WriteLines(w, "", "Yearly renewal cost, at the lowest list price of any registrar. The current registrar may charge more."); err != nil {
		return err
	}
	return table.Write(w)
}

func formatNameCount(count int) string {
	if count == 1 {
		return "1 name"
	}
	return strconv.Itoa(count) + " names"
}

// formatCounts returns a line such as "40 names: 31 available, 9 taken."
func (s *checkSummary) formatCounts() string {
	var parts []string
	for _, status := range availability.Statuses {
		if count := s.statusCounts[status]; count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count, status))
		}
	}
	text := fmt.Sprintf("%s: %s.", formatNameCount(s.rowCount), strings.Join(parts, ", "))
	if s.printedCount < s.rowCount {
		text += fmt.Sprintf(" The filter selected %d.", s.printedCount)
	}
	return text
}
