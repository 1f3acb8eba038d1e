package pricing

import (
	"fmt"
	"strings"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/price"
)

// Missing is the JSON form of price.MissingSource.
type Missing struct {
	Source    string `json:"source"`
	Reason    string `json:"reason"`
	Retryable bool   `json:"retryable" jsonschema:"The request to the source failed, so a retry may include it"`
}

// ConvertMissing returns the JSON form of sources.
func ConvertMissing(sources []price.MissingSource) []Missing {
	missing := make([]Missing, len(sources))
	for i, source := range sources {
		missing[i] = Missing(source)
	}
	return missing
}

// NewOutageError returns the retryable error of a call for which every source failed.
func NewOutageError(sources []price.MissingSource) error {
	var message strings.Builder
	message.WriteString("No price source answered.")
	for _, source := range sources {
		fmt.Fprintf(&message, " %s: %s.", source.Source, source.Reason)
	}
	return nberrors.New(nberrors.PricesUnavailable, message.String()+" Try again shortly.")
}
