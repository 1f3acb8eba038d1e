package checkavailability

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/tools/internal/nametext"
)

// FormatRows returns one line per row. To save the model's tokens, the time and
// each suffix's price appear once, at the end.
func FormatRows(rows []Row) string {
	if len(rows) == 0 {
		return ""
	}
	newest := slices.MaxFunc(rows, func(a, b Row) int { return a.CheckedAt.Compare(b.CheckedAt) }).CheckedAt
	cutoff := newest.Add(-time.Minute)
	var b strings.Builder
	b.Grow(40*len(rows) + 160)
	for i := range rows {
		rows[i].writeLine(&b, cutoff)
	}
	writeListPrices(&b, rows)
	b.WriteString("Checked at " + newest.Format(time.RFC3339) + ".")
	return b.String()
}

// writeLine includes the row's time only if it is stale or before cutoff.
func (r *Row) writeLine(b *strings.Builder, cutoff time.Time) {
	if r.Status == availability.Invalid {
		fmt.Fprintf(b, "%s: invalid, %s\n", r.QuoteInput(), strings.Join(r.FormatNotes(), "; "))
		return
	}
	b.WriteString(nametext.Format(r.Input, r.Domain, r.Unicode))
	for _, part := range [...]string{": ", string(r.Status), " (", string(r.Source), ")"} {
		b.WriteString(part)
	}
	for _, note := range r.FormatNotes() {
		b.WriteString("; " + note)
	}
	if r.Price != nil && r.Price.Kind == price.KindQuote {
		b.WriteString("; quoted " + r.Price.String())
	}
	if r.Stale || r.CheckedAt.Before(cutoff) {
		b.WriteString("; as of " + r.CheckedAt.Format(time.RFC3339))
	}
	b.WriteByte('\n')
}

// QuoteInput returns the input, truncated, quoted and with control characters escaped.
func (r *Row) QuoteInput() string { return nametext.QuoteInput(r.Input) }

// FormatNotes describes the row's fields other than its status and amounts.
func (r *Row) FormatNotes() []string {
	var notes []string
	if r.Phase != "" {
		notes = append(notes, "phase: "+strings.ReplaceAll(string(r.Phase), "_", " "))
	}
	if r.Aftermarket != nil {
		notes = append(notes, r.Aftermarket.FormatNote())
	}
	notes = r.appendDetailNotes(notes)
	if r.Reason != "" {
		notes = append(notes, r.Reason.Explain())
	}
	if r.Suggestion != "" {
		notes = append(notes, "did you mean "+r.Suggestion+"?")
	}
	if r.Delegated != nil {
		notes = append(notes, "DNS did not find it, which is a good sign but not an answer")
	}
	if r.RetryAfterSeconds > 0 {
		notes = append(notes, "try again in "+strconv.Itoa(r.RetryAfterSeconds)+" s")
	} else if r.Status == availability.Unknown {
		notes = append(notes, "try again")
	}
	if r.Restriction != "" {
		notes = append(notes, "restricted: "+r.Restriction)
	}
	if r.Stale {
		notes = append(notes, "stale, being refreshed")
	}
	return r.appendPriceNotes(notes)
}
