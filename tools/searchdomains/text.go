package searchdomains

import (
	"fmt"
	"strings"

	"namebeta-mcp/tools/checkavailability"
)

func formatText(out Output) string {
	return strings.TrimSpace(checkavailability.FormatRows(out.Results) + "\n" + strings.Join(out.FormatNotes(), "\n"))
}

// FormatNotes describes the fields other than Results.
func (out *Output) FormatNotes() []string {
	notes := []string{fmt.Sprintf("Showing %d of %d candidates screened.", len(out.Results), out.Checked)}
	addCount := func(format string, count int) {
		if count > 0 {
			notes = append(notes, fmt.Sprintf(format, count))
		}
	}
	addNames := func(title string, names []string, count int) {
		if list := strings.Join(names, ", "); count > len(names) {
			notes = append(notes, fmt.Sprintf("%s: %s and %d more.", title, list, count-len(names)))
		} else if count > 0 {
			notes = append(notes, title+": "+list+".")
		}
	}
	addCount("Taken or reserved: %d.", out.Unavailable)
	addCount("Not in DNS, but not confirmed by a registry: %d. Search them again with a higher limit or fewer names.", out.NotConfirmed)
	addNames("These lookups failed, so try them again", out.Failed, out.FailedCount)
	addNames("Unconfirmed, so ask a registrar", out.Unconfirmed, out.UnconfirmedCount)
	addCount("Left out for their price: %d.", out.OverPrice)
	addNames("Available, but with no known price", out.Unpriced, out.UnpricedCount)
	addCount("Not screened, as more than one search can hold: %d.", out.NotScreened)
	for _, skipped := range out.Skipped {
		notes = append(notes, fmt.Sprintf("Skipped %.40q: %s.", skipped.TLD, skipped.Reason.Explain()))
	}
	if len(out.Invalid) > 0 {
		notes = append(notes, fmt.Sprintf("Skipped as invalid: %q.", out.Invalid))
	}
	return notes
}
