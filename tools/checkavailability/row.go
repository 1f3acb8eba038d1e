package checkavailability

import (
	"math"
	"time"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/lookup"
	"namebeta-mcp/internal/lookup/aftermarket"
	"namebeta-mcp/internal/price"
)

// A Row is the result for one input.
type Row struct {
	Input             string               `json:"input"`
	Domain            string               `json:"domain" jsonschema:"The ASCII name that was checked. Empty if the input is invalid."`
	Unicode           string               `json:"unicode,omitempty" jsonschema:"The Unicode form of an internationalized name."`
	Status            availability.Status  `json:"status"`
	Source            lookup.Protocol      `json:"source" jsonschema:"zone, dns, rdap, whois or registrar; rules for an invalid input."`
	CheckedAt         time.Time            `json:"checked_at"`
	Reason            availability.Reason  `json:"reason,omitempty" jsonschema:"Why the name is neither available nor taken."`
	Suggestion        string               `json:"suggestion,omitempty" jsonschema:"The name that was probably meant, if the suffix is a mistake."`
	Phase             lookup.Phase         `json:"phase,omitempty" jsonschema:"For a taken name: hold, redemption or pending_delete."`
	Delegated         *bool                `json:"delegated,omitzero" jsonschema:"False if DNS did not find an unknown or unconfirmed name: a good sign, not an answer."`
	RetryAfterSeconds int                  `json:"retry_after_seconds,omitzero"`
	Stale             bool                 `json:"stale,omitzero" jsonschema:"An expired result, served while it is refreshed."`
	Restriction       string               `json:"restriction,omitempty" jsonschema:"Who may register under this suffix."`
	Aftermarket       *aftermarket.Listing `json:"aftermarket,omitempty" jsonschema:"For a taken name, inferred from DNS."`
	Registration      *Registration        `json:"registration,omitempty" jsonschema:"With details, for a taken name. If reason is set, the record is missing or incomplete."`
	Price             *Price               `json:"price,omitempty" jsonschema:"The offer that costs least over three years, before tax where that is known."`
	Premium           bool                 `json:"premium,omitzero" jsonschema:"A registrar reports the name as premium, so list prices don't apply."`
	PricesLoading     bool                 `json:"prices_loading,omitzero" jsonschema:"Some price lists are still loading, so a later call may find a lower price."`

	// PriceMatch distinguishes a Price that is nil because of the caller's limits.
	PriceMatch price.Match `json:"-"`
}

func newRow(input string, name domain.Name, result availability.Result) Row {
	row := Row{
		Input:             input,
		Domain:            name.ASCII(),
		Status:            result.Status,
		Source:            result.Source,
		CheckedAt:         result.CheckedAt.UTC().Truncate(time.Second),
		Reason:            result.Reason,
		Suggestion:        result.Suggestion,
		Phase:             result.Phase,
		Delegated:         result.Delegated,
		RetryAfterSeconds: int(math.Ceil(result.RetryAfter.Seconds())),
		Stale:             result.Stale,
		Restriction:       result.Restriction,
		Aftermarket:       result.Aftermarket.BuildListing(name),
	}
	if unicode := name.Unicode(); unicode != row.Domain {
		row.Unicode = unicode
	}
	return row
}
