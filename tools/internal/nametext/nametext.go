// Package nametext formats the name that a tool's text is about.
package nametext

import "fmt"

// maxQuotedLength is the number of characters of an input that a text quotes.
const maxQuotedLength = 80

// Format returns the ASCII name, followed by its Unicode form unless that is empty,
// and by input if it is neither of them.
func Format(input, ascii, unicode string) string {
	text := ascii
	if unicode != "" {
		text += " = " + unicode
	}
	if input != ascii && input != unicode {
		text += " (for " + QuoteInput(input) + ")"
	}
	return text
}

// QuoteInput returns input truncated, quoted and with control characters escaped.
func QuoteInput(input string) string { return fmt.Sprintf("%.*q", maxQuotedLength, input) }
