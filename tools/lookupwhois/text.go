package lookupwhois

import (
	"cmp"
	"strings"
	"time"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/lookup"
	"namebeta-mcp/tools/internal/nametext"
)

func formatText(out Output) string {
	lines := []string{nametext.Format(out.Input, out.Domain, out.Unicode) + ": " + string(out.Status)}
	addLine := func(label, value string) {
		if value != "" {
			lines = append(lines, label+": "+value)
		}
	}
	switch {
	case out.Status != availability.Taken:
		addLine("Reason", out.Reason.Explain())
	case out.HasRecord():
		addLine("Dates may be missing", out.Reason.Explain())
	default:
		addLine("No record", cmp.Or(out.Reason.Explain(), "the name is in DNS, but its registry publishes nothing"))
	}
	addLine("Likely name", out.Suggestion)
	addLine("Restriction", out.Restriction)
	addLine("Phase", strings.ReplaceAll(string(out.Phase), "_", " "))
	addLine("Registrar", out.Registrar)
	addLine("Created", formatTimestamp(out.Created))
	addLine("Updated", formatTimestamp(out.Updated))
	if out.IsExpired() {
		addLine("Expired", formatTimestamp(out.Expires)+" (the date has passed, but the name is still registered)")
	} else {
		addLine("Expires", formatTimestamp(out.Expires))
	}
	addLine("Drop window", out.DropWindow.String())
	addLine("Aftermarket", out.Aftermarket.FormatNote())
	addLine("Statuses", strings.Join(out.Statuses, "; "))
	addLine("Name servers", strings.Join(out.NameServers, ", "))
	if out.DNSSEC != nil {
		addLine("DNSSEC", map[bool]string{true: "signed", false: "unsigned"}[*out.DNSSEC])
	}
	source := string(out.Source) + ", checked at " + formatTimestamp(out.CheckedAt)
	if out.AgeSeconds > 0 {
		source += " (cached " + (time.Duration(out.AgeSeconds) * time.Second).String() + " ago; set fresh to look again)"
	}
	addLine("Source", source)
	return strings.Join(lines, "\n")
}

// HasRecord reports whether the result came from the registry.
func (out *Output) HasRecord() bool { return out.Source == lookup.RDAP || out.Source == lookup.WHOIS }

func formatTimestamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339)
}
