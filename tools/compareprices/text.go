package compareprices

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/tools/internal/nametext"
	"namebeta-mcp/tools/internal/pricing"
)

// maxDetailedOffers is the number of offers that the text describes in full. The others get a table row only.
const maxDetailedOffers = 3

func formatText(output Output) string {
	var b strings.Builder
	writeStatus(&b, output)
	switch {
	case len(output.Offers) > 0:
		writeTable(&b, output)
		writeSummary(&b, output)
		writeSources(&b, output)
	case slices.ContainsFunc(output.Missing, func(missing pricing.Missing) bool { return missing.Retryable }):
		b.WriteString("No source that responded has a price for it. A retry may find one.\n")
	case len(output.Missing) > 0:
		b.WriteString("No source has a price for it.\n")
	default:
		b.WriteString("No price source is enabled.\n")
	}
	if len(output.Missing) > 0 {
		b.WriteString("\nMissing:\n")
	}
	for _, missing := range output.Missing {
		fmt.Fprintf(&b, "- %s: %s\n", missing.Source, missing.Reason)
	}
	return strings.TrimSuffix(b.String(), "\n")
}

func writeStatus(b *strings.Builder, output Output) {
	name := nametext.Format(output.Input, output.Domain, output.Unicode)
	switch output.Status {
	case availability.Taken:
		fmt.Fprintf(b, "%s is taken: only its holder can renew or transfer it.\n", name)
	case availability.Available:
		fmt.Fprintf(b, "%s is available.\n", name)
	case availability.Unknown:
		fmt.Fprintf(b, "Whether %s is available is unknown: %s.\n", name, output.Reason.Explain())
	default:
		fmt.Fprintf(b, "%s is %s: %s.\n", name, output.Status, output.Reason.Explain())
	}
	if output.Suggestion != "" {
		fmt.Fprintf(b, "Did you mean %s?\n", output.Suggestion)
	}
	fmt.Fprintf(b, "Checked at %s", output.CheckedAt.Format(time.RFC3339))
	if output.Stale {
		b.WriteString("; stale, being refreshed")
	}
	b.WriteString(".\n")
	if output.Aftermarket != nil {
		fmt.Fprintf(b, "Aftermarket: %s\n", output.Aftermarket.FormatNote())
	}
	if output.Restriction != "" {
		fmt.Fprintf(b, "Restriction: %s\n", output.Restriction)
	}
	switch output.Pricing {
	case Premium:
		b.WriteString("It is a premium name, so list prices don't apply.\n")
	case NotForSale:
		b.WriteString("A registrar reports it as not for sale, so list prices don't apply.\n")
	}
}

// writeTable omits the first year if the basis is renewal, because the holder cannot get that price.
func writeTable(b *strings.Builder, output Output) {
	table := tabwriter.NewWriter(b, 0, 0, 2, ' ', 0)
	writeRow := func(registrar, register, otherCells string) {
		if output.Basis == price.BasisRegister {
			registrar += "\t" + register
		}
		fmt.Fprintf(table, "%s\t%s\n", registrar, otherCells)
	}
	b.WriteString("\n")
	writeRow("In "+string(output.Currency), "First year", "Renewal\tTransfer\tTotal for "+pricing.FormatYears(output.Years))
	for _, offer := range output.Offers {
		transfer, total := "-", offer.Total.String()
		if !offer.Transfer.IsZero() {
			transfer = offer.Transfer.String()
		}
		if notes := listOfferNotes(offer, output); len(notes) > 0 {
			total += " (" + strings.Join(notes, ", ") + ")"
		}
		writeRow(offer.Registrar, offer.Register.String(), offer.Renew.String()+"\t"+transfer+"\t"+total)
	}
	_ = table.Flush() // writes to a Builder cannot fail
}

func listOfferNotes(offer Offer, output Output) (notes []string) {
	if offer.MinYears > 1 {
		notes = append(notes, "minimum term "+pricing.FormatYears(offer.MinYears))
	}
	if offer.Kind == price.KindQuote {
		notes = append(notes, "quote")
	}
	if offer.Tax == price.TaxIncluded {
		notes = append(notes, "tax included")
	}
	if offer.SteepRenewal && output.Basis == price.BasisRegister {
		notes = append(notes, "steep renewal")
	}
	if offer.Indirect {
		notes = append(notes, "second-hand")
	}
	return notes
}

func writeSummary(b *strings.Builder, output Output) {
	b.WriteString("\n")
	switch best := output.Offers[0]; {
	case output.Status == availability.Reserved:
		b.WriteString("These prices are for other names under its suffix: this name can't be registered.\n")
		return
	case output.Basis == price.BasisRenew:
		fmt.Fprintf(b, "Cheapest to keep: %s, %s %s for %s of renewals.\n", best.Registrar, best.Total, output.Currency, pricing.FormatYears(output.Years))
	default:
		writeRegistrationSummary(b, output)
	}
	switch hasListPrice := slices.ContainsFunc(output.Offers, func(offer Offer) bool { return offer.Kind == price.KindList }); {
	case !hasListPrice || output.Pricing != Unknown:
	case output.Reason.IsLikelyPremium():
		b.WriteString("These are list prices, so a lower bound: this name is likely to cost more, if it is sold.\n")
	default:
		b.WriteString("These are list prices: a premium name would cost more.\n")
	}
}

func writeRegistrationSummary(b *strings.Builder, output Output) {
	lowestTotal := output.Offers[0]
	lowestRegister := slices.MinFunc(output.Offers, func(x, y Offer) int { return x.Register.Compare(y.Register) })
	lowestRenew := slices.MinFunc(output.Offers, func(x, y Offer) int { return x.Renew.Compare(y.Renew) })
	fmt.Fprintf(b, "Cheapest to keep: %s, %s %s for %s.\n", lowestTotal.Registrar, lowestTotal.Total, output.Currency,
		pricing.FormatYears(max(output.Years, lowestTotal.MinYears)))
	fmt.Fprintf(b, "Cheapest first year: %s, %s %s.\n", lowestRegister.Registrar, lowestRegister.Register, output.Currency)
	if lowestRegister.SteepRenewal {
		fmt.Fprintf(b, "Warning: %s then renews at %s.\n", lowestRegister.Registrar, lowestRegister.Renew)
	}
	if lowestRenew.Registrar != lowestTotal.Registrar {
		fmt.Fprintf(b, "Lowest renewal: %s, %s %s a year.\n", lowestRenew.Registrar, lowestRenew.Renew, output.Currency)
	}
}

var (
	feeNotes = map[price.Fee]string{
		price.FeeIncluded: ", ICANN fee included", price.FeeAdded: ", ICANN fee added",
		price.FeeExcluded: ", ICANN fee extra", price.FeeUnknown: ", ICANN fee unknown",
	}
	taxNotes = map[price.Tax]string{price.TaxExcluded: ", before tax", price.TaxIncluded: ", tax included", price.TaxUnknown: ", tax unknown"}
)

func writeSources(b *strings.Builder, output Output) {
	b.WriteString("\n")
	attributions := make([]string, len(output.Offers))
	for i, offer := range output.Offers {
		if attributions[i] = offer.Attribution; i < maxDetailedOffers {
			writeOfferDetails(b, offer)
		}
	}
	if len(output.Offers) > maxDetailedOffers {
		b.WriteString("All amounts are before tax where the tax is known.\n")
	}
	if output.RatesAsOf != "" {
		fmt.Fprintf(b, "Converted at the ECB's rates of %s.\n", output.RatesAsOf)
	}
	for _, note := range pricing.FormatSourceNotes(attributions, false) {
		b.WriteString(note + "\n")
	}
}

func writeOfferDetails(b *strings.Builder, offer Offer) {
	kind, original := "list price", offer.Original
	if offer.Kind == price.KindQuote {
		kind = string(offer.Pricing) + " quote"
	}
	b.WriteString("- " + offer.Registrar)
	if offer.URL != "" {
		b.WriteString(": " + offer.URL)
	}
	fmt.Fprintf(b, "\n  %s from %s, %s", kind, offer.Source, offer.AsOf.Format(time.DateOnly))
	if offer.Promotion {
		b.WriteString(", on promotion")
	}
	b.WriteString(taxNotes[offer.Tax] + feeNotes[offer.ICANNFee])
	if original.Register != offer.Register || original.Renew != offer.Renew {
		fmt.Fprintf(b, "; listed as %s then %s %s", original.Register, original.Renew, original.Currency)
	}
	if !original.Setup.IsZero() {
		fmt.Fprintf(b, " plus %s to set up", original.Setup)
	}
	if !original.VATPercent.IsZero() {
		fmt.Fprintf(b, " with %s%% VAT", original.VATPercent)
	}
	b.WriteString("\n")
}
