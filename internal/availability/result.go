package availability

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	nberrors "namebeta-mcp/errors"
	"namebeta-mcp/internal/lookup"
	"namebeta-mcp/internal/lookup/aftermarket"
	"namebeta-mcp/internal/price"
)

// A Status says whether a name can be registered.
type Status string

// The statuses.
const (
	Available   Status = "available"   // the name's registry reports that it is unregistered
	Taken       Status = "taken"       // delegated in DNS, or registered at the registry
	Reserved    Status = "reserved"    // not open to public registration
	Unconfirmed Status = "unconfirmed" // no registration was found, and no source can confirm availability
	Unknown     Status = "unknown"     // the lookup failed
	Invalid     Status = "invalid"     // not a domain name
)

// Statuses lists every status, in the sort order of search results.
var Statuses = []Status{Available, Unconfirmed, Unknown, Reserved, Taken, Invalid}

// JSONSchema lists the statuses in every tool's output schema.
func (Status) JSONSchema() *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, status := range Statuses {
		schema.Enum = append(schema.Enum, string(status))
	}
	return schema
}

// Rules is the Source of a result that required no lookup.
const Rules lookup.Protocol = "rules"

// A Result is a status with its source and time. Its JSON is the shared cache's stored format.
type Result struct {
	Status      Status          `json:"status"`
	Source      lookup.Protocol `json:"source"`
	CheckedAt   time.Time       `json:"checked_at"`
	Reason      Reason          `json:"reason,omitzero"`
	Phase       lookup.Phase    `json:"phase,omitzero"`
	Restriction string          `json:"restriction,omitzero"`
	Suggestion  string          `json:"suggestion,omitzero"` // the likely name, if the suffix is a mistake
	Record      *lookup.Record  `json:"record,omitzero"`     // set if a registry reported the name as registered
	Delegated   *bool           `json:"delegated,omitzero"`  // false if DNS did not find an Unknown or Unconfirmed name; otherwise nil

	Aftermarket aftermarket.Class     `json:"aftermarket,omitzero"` // of a Taken name, from its name servers
	Quote       *price.RegistrarQuote `json:"quote,omitzero"`       // set if a registrar classified the name

	// HasDetails is true for a Taken name if CheckOptions.Details is set. Reason then says why Record is nil or incomplete.
	HasDetails bool                 `json:"has_details,omitzero"`
	Listing    *aftermarket.Listing `json:"listing,omitzero"` // Aftermarket with the name's _for-sale records

	Stale       bool          `json:"-"` // a Taken result older than Options.TakenTTL, which is being refreshed
	FailedHosts []string      `json:"-"` // the upstreams that failed
	RetryAfter  time.Duration `json:"-"` // zero if unknown
}

// JoinFailures returns one retryable error if every result is [Unknown], and otherwise nil.
func JoinFailures(results ...Result) error {
	var causes []string
	var retryAfter time.Duration
	for _, result := range results {
		if result.Status != Unknown {
			return nil
		}
		if cause := fmt.Sprintf("%s (%s)", strings.Join(result.FailedHosts, " or "), result.Reason.Explain()); !slices.Contains(causes, cause) {
			causes = append(causes, cause)
		}
		retryAfter = minNonZeroDuration(retryAfter, result.RetryAfter)
	}
	if len(causes) == 0 {
		return nil
	}
	err := nberrors.New(nberrors.LookupFailed, "No response from "+strings.Join(causes, "; ")+". Availability is not known.")
	if !slices.ContainsFunc(results, func(r Result) bool { return r.Delegated == nil }) {
		err.Message += " DNS found none of the names, which is a good sign but not an answer."
	}
	if err.RetryAfter = retryAfter; retryAfter > 0 {
		err.Message += fmt.Sprintf(" Please try again in %d s.", err.RetryAfterSeconds())
	} else {
		err.Message += " Please try again."
	}
	return err
}

// minNonZeroDuration returns the smaller of a and b, ignoring a zero value.
func minNonZeroDuration(a, b time.Duration) time.Duration {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}
